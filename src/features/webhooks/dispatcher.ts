// Sends webhooks. Every replica runs a dispatcher, and a lease on the webhook's node lets only one send each message.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { Unavailable } from '../../base/errors.js';
import type { Reader } from '../../query/reader/reader.js';
import type { HeadWatcher } from '../../store/journal/head-watcher.js';
import type { Cypher } from '../../store/neo4j/database.js';
import { webhookNamed } from './commands.js';
import { nextMessage, testMessage } from './messages.js';
import { type Attempt, send } from './send.js';
import { claim, listWebhooks, logAttempt, release, renew, type Webhook } from './store.js';

const FIRST_WAIT_SECONDS = 1;
const LONGEST_WAIT_SECONDS = 900;
/** How often to try again while another replica is sending, or after an error. */
const POLL_MILLISECONDS = 1000;
const GONE = 410;

/** The wait doubles with each failure. Jitter keeps many webhooks of one receiver from retrying at once. */
export function waitAfter(failures: number, askedSeconds: number = 0): number {
  const seconds = Math.max(FIRST_WAIT_SECONDS * 2 ** (failures - 1), askedSeconds);
  return Math.round(Math.min(seconds, LONGEST_WAIT_SECONDS) * 1000 * (1 + Math.random() / 10));
}

interface Host {
  database: Cypher;
  heads: HeadWatcher;
  reader(): Reader;
  readLocked<T>(read: (reader: Reader) => Promise<T>): Promise<T>;
}

export class Dispatcher {
  /** Aborted when a webhook is created, deleted or replayed, which ends all loops and their waits. */
  private loops = new AbortController();
  private hooked: number | undefined;
  private readonly running = new Set<Promise<void>>();
  private readonly stopListening: () => void;
  private readonly cypher: Cypher;
  private readonly heads: HeadWatcher;

  constructor(
    private readonly host: Host,
    private readonly log: Logger,
    readonly allowsPrivate: boolean,
  ) {
    ({ database: this.cypher, heads: this.heads } = host);
    this.stopListening = this.heads.onMove(() => this.follow());
    this.follow();
  }

  /** Sends a test message with no changes at once, without taking the lease. */
  async test(name: string): Promise<Attempt> {
    const webhook = await webhookNamed(this.cypher, name);
    const message = testMessage({ ...webhook, origin: this.heads.head.origin });
    const attempt = await send(webhook.settings, message, this.allowsPrivate);
    await logAttempt(this.cypher, name, attempt);
    return attempt;
  }

  /** Stops sending, and waits for the attempts that are under way. */
  async close(): Promise<void> {
    this.stopListening();
    this.loops.abort();
    while (this.running.size > 0) await Promise.all(this.running);
  }

  private follow(): void {
    const { hooked } = this.heads.head;
    if (hooked === this.hooked) return;
    this.hooked = hooked;
    this.loops.abort();
    this.loops = new AbortController();
    const { signal } = this.loops;
    this.repeat(signal, async () => {
      // Reading under the lock ensures that the commit which moved the head is visible as a whole.
      const webhooks = await this.host.readLocked(({ cypher }) => listWebhooks(cypher));
      for (const { name } of webhooks) this.repeat(signal, () => this.advance(name, signal));
      return false;
    });
  }

  /** Repeats a step in the background until it returns false or the signal aborts. */
  private repeat(signal: AbortSignal, step: () => Promise<boolean>): void {
    const recover = async (error: unknown): Promise<boolean> => {
      if (!signal.aborted && !(error instanceof Unavailable)) this.log.error(error);
      return sleep(POLL_MILLISECONDS, true, { signal }).catch(() => false);
    };
    const loop = (async (): Promise<void> => {
      while (!signal.aborted && (await step().catch(recover)));
    })().finally(() => this.running.delete(loop));
    this.running.add(loop);
  }

  private async advance(name: string, signal: AbortSignal): Promise<boolean> {
    const [seen] = await listWebhooks(this.cypher, name);
    if (!seen || seen.stopped) return false;
    await this.heads.waitForChangeAfter(seen.cursor, signal);
    const wait = Math.max(seen.dueAt - seen.now, Math.min(seen.heldUntil - seen.now, POLL_MILLISECONDS));
    if (wait > 0) return sleep(wait, true, { signal });
    const holder = randomUUID();
    const webhook = await claim(this.cypher, name, holder);
    if (!webhook) return true;
    await this.deliver(webhook, holder).catch(async (error: unknown) => {
      await release(this.cypher, webhook, holder, {}, POLL_MILLISECONDS);
      throw error;
    });
    return true;
  }

  private async deliver(webhook: Webhook, holder: string): Promise<void> {
    const { cypher } = this;
    const { origin, changes } = this.heads.head;
    const upTo = Math.max(changes, webhook.cursor);
    const { message, reached } = await nextMessage(this.host.reader(), { ...webhook, origin }, upTo);
    if (!message) return release(cypher, webhook, holder, { cursor: reached }, 0);
    // The lease may have expired during a long read of the feed, and a rebuild may have removed the assets.
    if (this.heads.head.rebuild || !(await renew(cypher, webhook.name, holder))) {
      return release(cypher, webhook, holder, {}, 0);
    }
    const attempt = await send(webhook.settings, message, this.allowsPrivate);
    await logAttempt(cypher, webhook.name, attempt);
    if (attempt.delivered) return release(cypher, webhook, holder, { cursor: reached, failures: 0 }, 0);
    const failures = webhook.failures + 1;
    const wait = waitAfter(failures, attempt.retryAfterSeconds);
    return release(cypher, webhook, holder, { failures, stopped: attempt.status === GONE }, wait);
  }
}
