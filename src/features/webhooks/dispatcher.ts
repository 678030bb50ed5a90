// Every replica runs one of these. A claim on the webhook's node lets just one of them send each message.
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
import { claim, listWebhooks, logAttempt, renew, settle, type Webhook } from './store.js';

const FIRST_WAIT_SECONDS = 1;
const LONGEST_WAIT_SECONDS = 900;
/** How often to look while another replica is sending, or after a fault. */
const POLL_MILLISECONDS = 1000;
const GONE = 410;

/** Doubles with each failure, with a little chance in it so that many webhooks of one receiver do not come back at once. */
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
  /** Ends when the webhooks change, and with it all waiting. */
  private era = new AbortController();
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

  /** Sends a message with no changes, out of turn. */
  async test(name: string): Promise<Attempt> {
    const webhook = await webhookNamed(this.cypher, name);
    const attempt = await send(
      webhook.settings,
      testMessage({ ...webhook, origin: this.heads.head.origin }),
      this.allowsPrivate,
    );
    await logAttempt(this.cypher, name, attempt);
    return attempt;
  }

  /** Lets the attempts that are under way end. */
  async close(): Promise<void> {
    this.stopListening();
    this.era.abort();
    while (this.running.size > 0) await Promise.all(this.running);
  }

  private follow(): void {
    const { hooked } = this.heads.head;
    if (hooked === this.hooked) return;
    this.hooked = hooked;
    this.era.abort();
    this.era = new AbortController();
    const { signal } = this.era;
    this.keepAt(signal, async () => {
      // The lock shows all of the commit whose head was seen.
      const webhooks = await this.host.readLocked(({ cypher }) => listWebhooks(cypher));
      for (const { name } of webhooks) this.keepAt(signal, () => this.advance(name, signal));
      return false;
    });
  }

  /** Takes steps until one returns false or the era ends. */
  private keepAt(signal: AbortSignal, step: () => Promise<boolean>): void {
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
    await this.heads.beyond(seen.cursor, signal);
    const wait = Math.max(seen.dueAt - seen.now, Math.min(seen.heldUntil - seen.now, POLL_MILLISECONDS));
    if (wait > 0) return sleep(wait, true, { signal });
    const holder = randomUUID();
    const webhook = await claim(this.cypher, name, holder);
    if (!webhook) return true;
    await this.deliver(webhook, holder).catch(async (error: unknown) => {
      await settle(this.cypher, webhook, holder, {}, POLL_MILLISECONDS);
      throw error;
    });
    return true;
  }

  private async deliver(webhook: Webhook, holder: string): Promise<void> {
    const { cypher } = this;
    const { origin, changes } = this.heads.head;
    const upTo = Math.max(changes, webhook.cursor);
    const { message, reached } = await nextMessage(this.host.reader(), { ...webhook, origin }, upTo);
    if (!message) return settle(cypher, webhook, holder, { cursor: reached }, 0);
    // Looking through a long feed may have used up the claim, and a rebuild may have taken the assets away.
    if (this.heads.head.rebuild || !(await renew(cypher, webhook.name, holder))) {
      return settle(cypher, webhook, holder, {}, 0);
    }
    const attempt = await send(webhook.settings, message, this.allowsPrivate);
    await logAttempt(cypher, webhook.name, attempt);
    if (attempt.delivered) return settle(cypher, webhook, holder, { cursor: reached, failures: 0 }, 0);
    const failures = webhook.failures + 1;
    const wait = waitAfter(failures, attempt.retryAfterSeconds);
    return settle(cypher, webhook, holder, { failures, stopped: attempt.status === GONE }, wait);
  }
}
