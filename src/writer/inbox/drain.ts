// Applies the pending facts that no writer has in its queue: those that came during a rebuild, did not fit in the queue,
// failed, or were left by a server that stopped.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import { sha256 } from '../../base/digest.js';
import { InvalidInput, messageOf, Unavailable } from '../../base/errors.js';
import type { Micros } from '../../base/parse-time.js';
import { count } from '../../base/text.js';
import { now } from '../../base/time.js';
import type { Reread } from '../../model/facts/reports.js';
import { oldestBatches, type PendingFact, removeBatches } from '../../store/inbox.js';
import type { HeadWatcher } from '../../store/journal/head-watcher.js';
import type { Cypher } from '../../store/neo4j/database.js';
import { setAside } from '../../store/set-aside.js';
import { applyEach, type Failure, reasonToSetAside } from '../apply-each.js';
import type { Writer } from '../writer.js';
import type { Inbox } from './index.js';
import { type Pending, TRUSTED_MILLISECONDS } from './pending.js';

const POLL_MILLISECONDS = 250;
/** A batch is left alone while its sender may still be waiting, or another server would make it look like a repeat. */
const LEFT_ALONE: Micros = 2000 * TRUSTED_MILLISECONDS;
/** Set-aside facts are listed under this, which no Kafka topic can be called. */
const TOPIC = '(inbox)';

interface Dependencies {
  cypher: Cypher;
  writer: Writer;
  heads: HeadWatcher;
  pending: Pending;
  inbox: Inbox;
  reread: Reread;
  log: Logger;
}

/** The whole payload is kept, since its sender was told that it is safe. */
async function setAsideWhole({ cypher, log }: Dependencies, failures: readonly Failure<PendingFact>[]): Promise<void> {
  const rows = failures.map(({ item: { text, receivedAt }, error }) => {
    const place = { key: sha256(text), topic: TOPIC, partition: 0, offset: String(receivedAt) };
    return { ...place, reason: reasonToSetAside(error), bytes: Buffer.byteLength(text), text };
  });
  await setAside(cypher, rows);
  for (const { error } of failures) if (!(error instanceof InvalidInput)) log.error(error);
  log.warn(`Set aside ${count(failures.length, 'pending fact')}. \`headwater kafka set-aside\` says why.`);
}

/** Returns false if there was nothing to do. */
async function drainSome(dependencies: Dependencies, signal: AbortSignal): Promise<boolean> {
  const { cypher, writer, heads, pending, inbox, reread, log } = dependencies;
  // This look also keeps what reads know of the inbox fresh.
  if ((await pending.totals(undefined, POLL_MILLISECONDS / 2)).length === 0 || heads.head.rebuild) return false;
  const { ids, facts } = await oldestBatches(cypher, now() - LEFT_ALONE, [...inbox.queued.keys()]);
  if (ids.length === 0) return false;
  await applyEach(
    facts,
    {
      apply: async ({ kind, text, warnings, ...received }) =>
        writer.receive({ ...received, observation: { ...reread(kind, JSON.parse(text)), warnings } }),
      checkStore: () => writer.readLocked(async () => undefined),
      onOutage: (cause) =>
        cause
          ? log.warn(`Pending facts wait for the store. ${messageOf(cause)}`)
          : log.info('The store takes pending facts again.'),
      setAside: (failures) => setAsideWhole(dependencies, failures),
    },
    signal,
  );
  await removeBatches(cypher, ids);
  return true;
}

export async function drainInbox(dependencies: Dependencies, signal: AbortSignal): Promise<void> {
  let lastFault: string | undefined;
  while (!signal.aborted) {
    try {
      if (await drainSome(dependencies, signal)) continue;
      lastFault = undefined;
    } catch (error) {
      const isNews = messageOf(error) !== lastFault && !(error instanceof Unavailable);
      if (isNews && !signal.aborted) dependencies.log.error(error, 'Could not apply pending facts.');
      lastFault = messageOf(error);
    }
    await sleep(POLL_MILLISECONDS, undefined, { signal }).catch(() => undefined);
  }
}
