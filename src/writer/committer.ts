import { unique } from '../common/collections.js';
import { Unavailable } from '../errors.js';
import type { Report } from '../facts/reports.js';
import { recordKeysOf, runKeysOf } from '../intake/job-events.js';
import { type Head, lockHead, namingOf, type Sought } from '../journal/head.js';
import type { Database } from '../neo4j/database.js';
import { Cache } from '../store/cache.js';
import { Commit } from './commit.js';

export const REBUILDING = 'Headwater is rebuilding its graph from the journal.';

const CACHE_CAPACITY = 40_000_000;

export interface CommitOptions {
  /** The keys of the facts that the work may add. */
  keys?: string[];
  /** What they report, so that what they need can be read ahead. */
  reports?: readonly Report[];
  dryRun?: boolean;
  duringRebuild?: boolean;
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
  /** The token of the head that the cache describes. */
  private token: string | undefined;
  /** As of the last commit. If it is out of date, the wrong documents are read ahead, and no more. */
  private naming = namingOf({});

  constructor(
    private readonly database: Database,
    private readonly onCommit: (head: Head) => void,
  ) {}

  async commit<T>(
    { keys = [], reports = [], dryRun, duringRebuild }: CommitOptions,
    work: (commit: Commit) => Promise<T>,
  ): Promise<T> {
    try {
      const { result, head } = await this.database.transaction(async (transaction) => {
        const sought = { facts: keys, ...this.uncached(reports) };
        const locked = await lockHead(transaction, sought);
        const found = locked.head;
        if (found.rebuild && !duringRebuild) throw new Unavailable(REBUILDING);
        // A new one and not a cleared one: work that failed halfway may still be writing to the old.
        if (this.token === undefined || found.token !== this.token) this.cache = new Cache(CACHE_CAPACITY);
        // From here the cache runs ahead of the store, until the commit is known to have held.
        this.token = undefined;
        const commit = new Commit(transaction, this.cache, sought, locked);
        const outcome = await work(commit);
        if (dryRun) throw new Rollback(outcome);
        await commit.close();
        return { result: outcome, head: commit.head };
      });
      this.token = head.token;
      this.naming = namingOf(head);
      this.onCommit(head);
      return result;
    } catch (error) {
      if (error instanceof Rollback) return error.result as T;
      throw error;
    }
  }

  private uncached(reports: readonly Report[]): Omit<Sought, 'facts'> {
    const events = reports.filter((report) => report.type === 'job');
    const lacking = (keysOf: typeof runKeysOf): string[] =>
      unique(events.flatMap((event) => keysOf(this.naming, event))).filter((key) => !this.cache.get(key));
    return { runs: lacking(runKeysOf), records: lacking(recordKeysOf) };
  }
}
