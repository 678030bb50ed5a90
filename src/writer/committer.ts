import { Unavailable } from '../errors.js';
import { type Head, lockHead } from '../journal/head.js';
import type { Database } from '../neo4j/database.js';
import { Cache } from '../store/cache.js';
import { Commit } from './commit.js';

export const REBUILDING = 'Headwater is rebuilding its graph from the journal.';

export interface CommitOptions {
  /** The keys of the facts that the work may add. */
  keys?: readonly string[];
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
  private cache = new Cache();
  /** The token of the head that the cache describes. */
  private token: string | undefined;

  constructor(
    private readonly database: Database,
    private readonly onCommit: (head: Head) => void,
  ) {}

  async commit<T>(
    { keys = [], dryRun, duringRebuild }: CommitOptions,
    work: (commit: Commit) => Promise<T>,
  ): Promise<T> {
    try {
      const { result, head } = await this.database.transaction(async (transaction) => {
        const { head: found, known } = await lockHead(transaction, keys);
        if (found.rebuild && !duringRebuild) throw new Unavailable(REBUILDING);
        // A new one and not a cleared one: work that failed halfway may still be writing to the old.
        if (this.token === undefined || found.token !== this.token) this.cache = new Cache();
        // From here the cache runs ahead of the store, until the commit is known to have held.
        this.token = undefined;
        const commit = new Commit(transaction, this.cache, found, new Set(known));
        const outcome = await work(commit);
        if (dryRun) throw new Rollback(outcome);
        await commit.close();
        return { result: outcome, head: commit.head };
      });
      this.token = head.token;
      this.onCommit(head);
      return result;
    } catch (error) {
      if (error instanceof Rollback) return error.result as T;
      throw error;
    }
  }
}
