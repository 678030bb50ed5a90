import { setTimeout as sleep } from 'node:timers/promises';
import { Unavailable } from '../errors.js';
import { namingOf } from '../journal/head.js';
import type { HeadWatcher } from '../journal/head-watcher.js';
import type { Cypher } from '../neo4j/database.js';
import type { Change } from './entries.js';
import { type FeedFilter, readFeed } from './read.js';

const RETRY_MILLISECONDS = 1000;

export interface Following {
  after: number;
  /** Asked anew for each stretch, since the dataset that it names may gain names. */
  filter(): Promise<FeedFilter>;
  /** Awaited before each lot of changes is handed out. */
  prepare(changes: readonly Change[]): Promise<void>;
}

async function* follow(
  cypher: Cypher,
  heads: HeadWatcher,
  following: Following,
  signal: AbortSignal,
): AsyncGenerator<Change> {
  let { after } = following;
  while (!signal.aborted) {
    try {
      const head = await heads.beyond(after, signal);
      for await (const changes of readFeed(cypher, namingOf(head), await following.filter(), {
        after,
        upTo: head.changes,
      })) {
        await heads.beyond(after, signal);
        await following.prepare(changes);
        yield* changes;
        after = (changes.at(-1) as Change).sequence;
      }
      after = head.changes;
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof Unavailable)) throw error;
      await sleep(RETRY_MILLISECONDS);
    }
  }
}

/**
 * Every matching change after a cursor, for ever. It reads only when asked for the next, so the store is a slow
 * subscriber's buffer.
 */
export function followFeed(cypher: Cypher, heads: HeadWatcher, following: Following): AsyncIterableIterator<Change> {
  const ending = new AbortController();
  const changes = follow(cypher, heads, following, ending.signal);
  return {
    next: () => changes.next(),
    // A generator would hear of the end only after its next change.
    return: () => {
      ending.abort();
      return changes.return(undefined);
    },
    [Symbol.asyncIterator]() {
      return this;
    },
  };
}
