import { difference } from '../base/collections.js';
import { Unavailable, Refusal, TimedOut } from '../base/errors.js';
import type { Observation, Readers } from '../model/facts/reports.js';
import { Cache, TransactionCache } from '../store/documents/cache.js';
import type { Isolation } from '../store/isolation.js';
import { type Head, lockHead, namingOf, type Prefetched, type PrefetchKeys, prefetch } from '../store/journal/head.js';
import type { Database } from '../store/neo4j/database.js';
import { Pipeline } from '../store/neo4j/pipeline.js';
import { Commit } from './commit.js';
import { APPEND, checkPreconditions, OptimisticTransaction } from './optimistic-transaction.js';
import { keysToPrefetch, PrefetchHistory } from './prefetch.js';

export const REBUILDING = 'Headwater is rebuilding its graph from the journal.';

const NOTHING: Prefetched = { known: [], contents: [], runs: [], records: [] };

const CACHE_CAPACITY = 64_000_000;
/** After a conflict, so many commits take the lock first, since the other writer is likely to go on writing. */
const LOCK_FIRST_COMMITS = 5;

export interface CommitOptions {
  /** The keys of the facts that the work may add. */
  keys?: string[];
  /** Set if the work only applies these. It is then tried optimistically, and may have to run a second time. */
  observations?: readonly Observation[];
  /** The longest that it may hold the lock. */
  seconds?: number;
  dryRun?: boolean;
  duringRebuild?: boolean;
}

type Work<T> = (commit: Commit) => Promise<T>;

interface Done<T> {
  result: T;
  commit: Commit;
}

/** Thrown to undo a dry run. */
class Rollback<T> extends Error {
  constructor(readonly result: T) {
    super('rolled back');
  }
}

/** Runs commits, and keeps the cache true to the store. The caller runs one at a time. */
export class Committer {
  private cache = new Cache(CACHE_CAPACITY);
  /** The head that the cache describes. */
  private head: Head | undefined;
  private lockFirstCommits = 0;
  private readonly prefetches = new PrefetchHistory();
  /** Called with the duration of each commit. */
  onTimed: (seconds: number) => void = () => undefined;

  constructor(
    private readonly database: Database,
    private readonly readers: Readers,
    private readonly isolation: Isolation,
    private readonly onCommit: (head: Head) => void,
  ) {}

  async commit<T>(options: CommitOptions, work: Work<T>): Promise<T> {
    const began = performance.now();
    try {
      const { result, commit } = (await this.tryOptimistically(options, work)) ?? (await this.underLock(options, work));
      this.onTimed((performance.now() - began) / 1000);
      this.onCommit(commit.head);
      return result;
    } catch (error) {
      if (error instanceof Rollback) return error.result as T;
      const { seconds = Number.POSITIVE_INFINITY } = options;
      // Neo4j reports the end of a transaction in several ways, depending on what it was doing.
      if (performance.now() - began < 1000 * seconds || error instanceof Refusal) throw error;
      throw new TimedOut(
        `It took longer than the limit of ${seconds} s, during which no other write can be applied. Ask for less at once.`,
        { cause: error },
      );
    }
  }

  private wanted({ keys = [], observations = [] }: CommitOptions): PrefetchKeys {
    return {
      facts: keys,
      ...keysToPrefetch(observations, namingOf(this.head ?? {}), new TransactionCache(this.cache)),
    };
  }

  /**
   * Commits without taking the lock first. On any error it returns nothing and the caller tries again under the lock,
   * since reads without the lock may have seen half of another server's commit.
   */
  private async tryOptimistically<T>(options: CommitOptions, work: Work<T>): Promise<Done<T> | undefined> {
    const [{ observations }, { head, cache }] = [options, this];
    if (!observations || !head?.token || head.rebuild || this.lockFirstCommits-- > 0) return undefined;
    const wanted = this.wanted(options);
    const skipsPrefetch = this.prefetches.canSkip(observations, namingOf(head), wanted);
    const view = new TransactionCache(cache);
    let transaction: OptimisticTransaction | undefined;
    let letReadersGo: (() => void) | undefined;
    try {
      const found = skipsPrefetch ? NOTHING : await prefetch(this.database, wanted);
      if (!skipsPrefetch) this.prefetches.recordPrefetch(wanted, found);
      const { runs: newRuns, records: newRecords } = skipsPrefetch ? wanted : { runs: [], records: [] };
      const newFacts = difference(wanted.facts, found.known);
      transaction = new OptimisticTransaction(this.database, { token: head.token, newFacts, newRuns, newRecords });
      const commit = new Commit(transaction, view, this.readers, head, wanted, found);
      const result = await work(commit);
      await transaction.commit(commit.close(), async (writes, hasLock) => {
        letReadersGo = await this.isolation.admit(writes, hasLock);
      });
      view.publish();
      this.head = commit.head;
      return { result, commit };
    } catch {
      this.lockFirstCommits = LOCK_FIRST_COMMITS;
      this.prefetches.recordConflict();
      return undefined;
    } finally {
      letReadersGo?.();
      await transaction?.close().catch(() => undefined);
    }
  }

  private async underLock<T>(options: CommitOptions, work: Work<T>): Promise<Done<T>> {
    let letReadersGo: (() => void) | undefined;
    const committed = this.database.transaction(
      async (waiting) => {
        // The driver may be trying again, after a commit that failed.
        letReadersGo?.();
        const transaction = new Pipeline(waiting);
        const wanted = this.wanted(options);
        const { head, ...found } = await lockHead(transaction, wanted);
        if (head.rebuild && !options.duringRebuild) throw new Unavailable(REBUILDING);
        if (head.token === undefined || head.token !== this.head?.token) {
          this.cache = new Cache(CACHE_CAPACITY);
          if (this.head?.token) this.lockFirstCommits = LOCK_FIRST_COMMITS;
          this.head = head;
        }
        const commit = new Commit(transaction, new TransactionCache(this.cache), this.readers, head, wanted, found);
        const result = await work(commit);
        if (options.dryRun) throw new Rollback(result);
        const premises = { token: head.token ?? '', newFacts: [], newRuns: [], newRecords: [] };
        await checkPreconditions(transaction.run(APPEND, { ...commit.close(), ...premises }));
        letReadersGo = await this.isolation.admit('anything');
        return { result, commit };
      },
      options.seconds && Math.ceil(1000 * options.seconds),
    );
    const done = await committed.finally(() => letReadersGo?.());
    done.commit.cache.publish();
    this.head = done.commit.head;
    return done;
  }
}
