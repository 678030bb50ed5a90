import { setTimeout as sleep } from 'node:timers/promises';
import { mapAll } from '../../base/collections.js';
import { Unavailable } from '../../base/errors.js';
import { collect, endable } from '../../base/iterators.js';
import type { Change } from '../../model/feed/entries.js';
import { CHUNK_SIZE } from '../../store/feed/chunks.js';
import type { HeadWatcher } from '../../store/journal/head-watcher.js';
import type { Reader } from '../reader/reader.js';
import { assetOfChange, type ChangeFilter, feedFilterOf } from './audit.js';
import { type FeedRange, matcher, NO_FILTER, readCommits, readFeed, withCommitEnds } from './read.js';

const RETRY_MILLISECONDS = 1000;

/** A change, with a reader that sees the store no earlier than that change. */
export interface Delivery {
  change: Change;
  reader: Reader;
}

interface Batch {
  changes: readonly Change[];
  reader: Reader;
}

/** Serves subscriptions. Each reads only when asked for its next change, so a slow one needs no buffer. */
export class Followers {
  /** The last short range that was read. All subscribers that keep up ask for the same range. */
  private shared: { range: FeedRange; batch: Promise<Batch> } | undefined;

  /** For each subscription, the last change that it has dealt with. */
  readonly positions = new Map<AbortSignal, number>();

  constructor(
    private readonly heads: HeadWatcher,
    private readonly newReader: () => Reader,
  ) {}

  /** Yields every matching change after the given one, without end. */
  follow(filter: ChangeFilter, after: number): AsyncIterableIterator<Delivery> {
    const ending = new AbortController();
    const deliveries = this.deliver(filter, after, ending.signal);
    return endable(
      () => deliveries.next(),
      () => {
        ending.abort();
        this.positions.delete(ending.signal);
        return deliveries.return(undefined);
      },
    );
  }

  private async *deliver(filter: ChangeFilter, start: number, signal: AbortSignal): AsyncGenerator<Delivery> {
    for (let after = start; !signal.aborted; ) {
      try {
        this.positions.set(signal, after);
        const { changes: upTo } = await this.heads.waitForChangeAfter(after, signal);
        for await (const { changes, reader } of this.batches(filter, { after, upTo })) {
          await this.heads.waitForChangeAfter(after, signal);
          // Changes are resolved one after another, so their assets are read together beforehand.
          await mapAll(changes, async (change) => assetOfChange(reader, change));
          for (const change of changes) yield { change, reader };
          after = changes.at(-1)?.sequence ?? after;
          if (!signal.aborted) this.positions.set(signal, after);
        }
        after = upTo;
      } catch (error) {
        if (signal.aborted) return;
        this.shared = undefined;
        if (!(error instanceof Unavailable)) {
          this.positions.delete(signal);
          throw error;
        }
        await sleep(RETRY_MILLISECONDS);
      }
    }
  }

  /** The filter is worked out anew for each range, since the dataset that it names may gain names. */
  private async *batches(filter: ChangeFilter, range: FeedRange): AsyncGenerator<Batch> {
    if (range.upTo - range.after <= CHUNK_SIZE) {
      const { changes, reader } = await this.share(range);
      const matches = matcher(await feedFilterOf(reader, filter), reader.naming);
      yield { changes: withCommitEnds(changes.filter(matches)), reader };
      return;
    }
    const reader = this.newReader();
    const commits = readCommits(reader.cypher, reader.naming, await feedFilterOf(reader, filter), range);
    for await (const changes of commits) yield { changes, reader: this.newReader() };
  }

  private share(range: FeedRange): Promise<Batch> {
    if (this.shared?.range.after === range.after && this.shared.range.upTo === range.upTo) {
      return this.shared.batch;
    }
    const read = async (reader: Reader): Promise<Batch> => {
      const batches = await collect(readFeed(reader.cypher, reader.naming, NO_FILTER, range));
      return { changes: batches.flat(), reader };
    };
    this.shared = { range, batch: read(this.newReader()) };
    return this.shared.batch;
  }
}
