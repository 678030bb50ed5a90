// Takes events and snapshots from producers, who give up after a few seconds. A fact goes to the writer at once. If it is
// not applied in time, it is also stored in the inbox, and acknowledged as pending. Applying it twice does no harm,
// since the second time it is a repeat.
import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { getOrAdd, type NonEmpty } from '../../base/collections.js';
import { Unavailable } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { now } from '../../base/time.js';
import { fillTemplate } from '../../model/facts/content.js';
import type { Observation } from '../../model/facts/reports.js';
import { addBatch, type PendingFact, removeBatches } from '../../store/inbox.js';
import { prefetch } from '../../store/journal/head.js';
import type { HeadWatcher } from '../../store/journal/head-watcher.js';
import type { Cypher } from '../../store/neo4j/database.js';
import { formerFingerprintsOf, type Received } from '../commit.js';
import type { Writer } from '../writer.js';
import { type Pending, TRUSTED_MILLISECONDS } from './pending.js';

/** How long a producer waits for its fact to be applied, unless it asks to wait longer. */
const APPLY_SECONDS = 1;
const BATCH_BYTES = 4_000_000;

export interface InboxSettings {
  applySeconds?: number;
  maxPendingBytes?: number;
}

export interface Receipt {
  duplicate: boolean;
  /** The fact is stored, and will be applied. Whether it is a repeat is not known yet. */
  pending?: true;
}

/** Whether the writer found the fact to be a repeat. Undefined if it could not apply the fact for now. */
type Applied = Promise<boolean | undefined>;

interface Batch {
  facts: PendingFact[];
  bytes: number;
  applied: Applied[];
  stored: Promise<void>;
}

/** The promise's value, or undefined if that takes longer than a time. */
function within<T>(promise: Promise<T>, milliseconds: number): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), milliseconds);
    promise.finally(() => clearTimeout(timer)).then(resolve, reject);
  });
}

function pendingFactOf(received: Received): PendingFact {
  const { observation, actor, receivedAt } = received;
  const { kind, payload, warnings } = observation;
  const parts = new Map(payload.parts.map(({ digest, text }) => [digest, text]));
  const text = fillTemplate(payload.template, (digest) => parts.get(digest) as string);
  return { kind, actor, receivedAt, text, warnings, formerFingerprints: formerFingerprintsOf(received) };
}

export class Inbox {
  /** By actor, the batch that is still taking facts. */
  private readonly open = new Map<string, Batch>();
  /** By id, the stored batches whose facts this server's writer still has in its queue. */
  readonly queued = new Map<string, Promise<void>>();

  constructor(
    private readonly cypher: Cypher,
    private readonly writer: Writer,
    private readonly heads: HeadWatcher,
    private readonly pending: Pending,
    private readonly settings: InboxSettings,
  ) {}

  /** `seconds` is how long the sender is willing to wait. When this returns, the fact cannot be lost. */
  async accept(observation: Observation, actor: string, seconds?: number): Promise<Receipt> {
    const wait = Math.min(seconds ?? this.settings.applySeconds ?? APPLY_SECONDS, LIMITS.pendingWaitSeconds);
    const received = { observation, actor, receivedAt: now() };
    const applied = this.apply(received);
    // Work that has run for long is unlikely to end soon, so by default its time counts towards the wait.
    const waited = (seconds ?? this.settings.applySeconds) === undefined ? this.writer.busyMilliseconds : 0;
    let duplicate = await within(applied, Math.max(1000 * wait - TRUSTED_MILLISECONDS - waited, 0));
    if (duplicate !== undefined) return { duplicate };
    if (await this.wasJournalledWithSecrets(observation)) return { duplicate: true };
    // From here on a failure is not the sender's concern: the drain tries the stored copy again.
    const later = applied.catch(() => undefined);
    await this.store(pendingFactOf(received), later);
    const success = new Promise<boolean>(
      (resolve) => void later.then((outcome) => outcome !== undefined && resolve(outcome)),
    );
    duplicate = await within(success, TRUSTED_MILLISECONDS);
    return duplicate === undefined ? { duplicate: false, pending: true } : { duplicate };
  }

  /** Call it once the writer has stopped. */
  async close(): Promise<void> {
    await Promise.all(this.queued.values());
  }

  private async apply(received: Received): Applied {
    // A rebuild can take so long that the writer's queue would fill the heap.
    if (this.heads.head.rebuild) return undefined;
    try {
      return await this.writer.receive(received);
    } catch (error) {
      if (error instanceof Unavailable) return undefined;
      throw error;
    }
  }

  /** Format 1 may hold the event under the digest of a text with secrets. That digest must not be stored, so it is looked up now. */
  private async wasJournalledWithSecrets({ former }: Observation): Promise<boolean> {
    if (!former) return false;
    const wanted = { facts: [former.payload.digest], contents: [], runs: [], records: [] };
    return (await prefetch(this.cypher, wanted)).known.length > 0;
  }

  /** The facts of one turn of the event loop are stored together. */
  private store(fact: PendingFact, applied: Applied): Promise<void> {
    const batch = getOrAdd(this.open, fact.actor, () => {
      const fresh: Batch = {
        facts: [],
        bytes: 0,
        applied: [],
        stored: nextTurn().then(() => this.flush(fact.actor, fresh)),
      };
      return fresh;
    });
    batch.facts.push(fact);
    batch.applied.push(applied);
    batch.bytes += fact.text.length;
    if (batch.bytes > BATCH_BYTES) this.open.delete(fact.actor);
    return batch.stored;
  }

  private async flush(actor: string, batch: Batch): Promise<void> {
    if (this.open.get(actor) === batch) this.open.delete(actor);
    if ((await this.pending.summary()).bytes >= (this.settings.maxPendingBytes ?? LIMITS.pendingBytes)) {
      throw new Unavailable('Too many events are waiting to be written.');
    }
    const id = randomUUID();
    await addBatch(this.cypher, id, batch.facts.splice(0) as NonEmpty<PendingFact>);
    this.queued.set(id, this.removeOnceApplied(id, batch.applied));
  }

  /** This spares reading the batch back. If it fails in any way, the batch is left to the drain. */
  private async removeOnceApplied(id: string, applied: readonly Applied[]): Promise<void> {
    if (!(await Promise.all(applied)).includes(undefined)) {
      await removeBatches(this.cypher, [id]).catch(() => undefined);
    }
    this.queued.delete(id);
  }
}
