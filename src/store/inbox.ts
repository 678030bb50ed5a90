// The inbox holds facts that were acknowledged before the writer could apply them. They are stored in batches, each
// as one compressed text, since a large property is slow to write.
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { flatMapAll, type NonEmpty } from '../base/collections.js';
import type { Micros } from '../base/parse-time.js';
import { now } from '../base/time.js';
import type { Observation } from '../model/facts/reports.js';
import type { Cypher } from './neo4j/database.js';
import { statement } from './neo4j/statements.js';

export interface PendingFact {
  kind: Observation['kind'];
  actor: string;
  receivedAt: Micros;
  /** The canonical payload, as the journal will hold it. It is authorised, and its secrets are gone. */
  text: string;
  warnings: string[];
  formerFingerprints: [from: string, to: string][];
}

/** What one actor has pending. The times are those at which batches were stored. */
export interface PendingTotal {
  actor: string;
  facts: number;
  bytes: number;
  oldest: Micros;
  newest: Micros;
}

const ADD = statement('store/inbox/add');
const TOTALS = statement<PendingTotal>('store/inbox/totals');
const OLDEST = statement<{ id: string; bytes: number }>('store/inbox/oldest');
const LOAD = statement<{ gzip: string }>('store/inbox/load');
const REMOVE = statement('store/inbox/remove');

const BATCHES_AT_ONCE = 1000;
const BYTES_AT_ONCE = 8_000_000;

/** The facts must all be of one actor. */
export async function addBatch(cypher: Cypher, id: string, facts: NonEmpty<PendingFact>): Promise<void> {
  const zipped = await promisify(gzip)(JSON.stringify(facts), { level: 1 });
  const bytes = facts.reduce((sum, { text }) => sum + text.length, 0);
  const batch = {
    id,
    actor: facts[0].actor,
    storedAt: now(),
    facts: facts.length,
    bytes,
    gzip: zipped.toString('base64'),
  };
  await cypher.run(ADD, { batch });
}

export function pendingTotals(cypher: Cypher): Promise<PendingTotal[]> {
  return cypher.run(TOTALS);
}

/** The oldest batches, as many as are worth one commit or a few. */
export async function oldestBatches(
  cypher: Cypher,
  before: Micros,
  except: string[],
): Promise<{ ids: string[]; facts: PendingFact[] }> {
  const ids: string[] = [];
  let total = 0;
  for (const { id, bytes } of await cypher.run(OLDEST, { before, except, limit: BATCHES_AT_ONCE })) {
    if (total < BYTES_AT_ONCE) ids.push(id);
    total += bytes;
  }
  const facts = await flatMapAll(ids.length > 0 ? await cypher.run(LOAD, { ids }) : [], async (row) => {
    const text = await promisify(gunzip)(Buffer.from(row.gzip, 'base64'));
    return JSON.parse(text.toString()) as PendingFact[];
  });
  return { ids, facts };
}

export async function removeBatches(cypher: Cypher, ids: string[]): Promise<void> {
  await cypher.run(REMOVE, { ids });
}
