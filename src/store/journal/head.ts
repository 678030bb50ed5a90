import { required } from '../../base/collections.js';
import type { Micros } from '../../base/time.js';
import { Naming, type NamingRules, NO_RULES } from '../../model/identity/naming.js';
import type { Cypher } from '../neo4j/database.js';
import { statement } from '../neo4j/statements.js';

/** The one node that every commit locks and moves. */
export interface Head {
  /** The position of the newest fact. */
  facts: number;
  /** Names the journal in checkpoints. */
  origin: string;
  /** The right edge of the Merkle tree. */
  frontier: string;
  /** The number of the newest change. `settled` is what that was before the newest commit. */
  changes: number;
  settled: number;
  /** The time of the newest commit. It only ever rises. */
  clock: Micros;
  /** A token that is new with every commit. A server that finds its own here knows that no other has written. */
  token?: string;
  /** The naming rules, as JSON. */
  naming?: string;
  /** True if no lineage is taken from SQL. */
  ignoresSql?: boolean;
  /** The time of the newest commit that left a run waiting for its parse. */
  unparsed?: Micros;
  /** The positions of the facts that last changed the naming rules, the API keys and the webhooks, and last erased. */
  named?: number;
  keyed?: number;
  hooked?: number;
  erased?: number;
  /** The position of the last erasure of a text. `erased` also moves with each pruning. */
  textErased?: number;
  /** The position up to which events have been pruned. */
  pruned?: number;
  /** The progress of a rebuild, as JSON. */
  rebuild?: string | null;
  /** The graph or the feed is as an older format left it, and the upgrade has yet to begin. */
  outdated?: true | null;
}

/** Keys to look for at the start of a commit. */
export type PrefetchKeys = Record<'facts' | 'contents' | 'runs' | 'records', string[]>;

export interface Prefetched {
  /** Those of the facts that are in the journal. */
  known: string[];
  contents: string[];
  runs: [key: string, json: string][];
  records: [key: string, json: string][];
}

/** What an optimistic commit assumes, which `guard.cypher` checks. */
export type Preconditions = { token: string; newFacts: string[]; newRuns: string[]; newRecords: string[] };

const LOCK = statement<Prefetched & { head: Head }>('store/journal/lock-head', 'store/journal/look-up');
const PREFETCH = statement<Prefetched>('store/journal/peek-head', 'store/journal/look-up');
const READ = statement<{ head: Head }>('store/journal/read-head');

/** Waits for the write lock. */
export async function lockHead(transaction: Cypher, wanted: PrefetchKeys): Promise<Prefetched & { head: Head }> {
  return required((await transaction.run(LOCK, wanted))[0], 'its head');
}

/** As `lockHead` without the lock, for an optimistic commit, which checks later that the head has not moved. */
export async function prefetch(cypher: Cypher, wanted: PrefetchKeys): Promise<Prefetched> {
  return required((await cypher.run(PREFETCH, wanted))[0], 'its head');
}

export async function readHead(cypher: Cypher): Promise<Head> {
  return required((await cypher.run(READ))[0], 'its head').head;
}

let last: { text: string | undefined; naming: Naming } | undefined;

export function namingOf({ naming: text }: Pick<Head, 'naming'>): Naming {
  if (!last || last.text !== text) {
    last = { text, naming: new Naming(text ? (JSON.parse(text) as NamingRules) : NO_RULES) };
  }
  return last.naming;
}
