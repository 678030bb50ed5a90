import { mapAll, required } from '../../base/collections.js';
import { FIRST_STAMP, type Stamp } from '../../base/stamp.js';
import { EARLIEST, type Micros } from '../../base/time.js';
import type { Records } from './records.js';

export interface Entry {
  stamp: Stamp;
}

/** A page, whose entries are at or after `stamp`, and before the next page's. */
interface PageRef extends Entry {
  id: number;
  /** The latest time until which any of the page's entries holds, for logs whose entries hold for a period. */
  reach?: Micros;
}

/** The record that every append rewrites, so it is kept small. */
export interface LogHead<E extends Entry> {
  recent: E[];
  /** Present once older entries have moved to `pages`. They are all before `floor`. */
  sealed?: Sealed;
}

interface Sealed {
  floor: Stamp;
  pages: number;
  directory: LogHead<PageRef>;
}

export interface LogOptions<E> {
  /** How many entries the head may hold. A page may hold twice as many. */
  mostRecent?: number;
  /** How many stay in the head when the others move to a page. */
  keptRecent?: number;
  reachOf?: (entry: E) => Micros;
}

function place<E extends Entry>(entries: E[], stamp: Stamp, entry: E | undefined): E | undefined {
  const index = entries.findLastIndex((other) => other.stamp < stamp) + 1;
  const replaced = entries[index]?.stamp === stamp ? 1 : 0;
  return entries.splice(index, replaced, ...(entry ? [entry] : []))[0];
}

/**
 * A list of entries in order of stamp, stored in pages. The directory of pages is a log too. So an append reads only
 * the head and writes each page once, however long the history is.
 */
export class Log<E extends Entry> {
  private readonly mostRecent: number;
  private readonly keptRecent: number;
  private readonly reachOf: (entry: E) => Micros;
  private pageLog: Log<PageRef> | undefined;

  constructor(
    private readonly records: Records,
    private readonly key: string,
    private readonly head: LogHead<E>,
    { mostRecent = 10, keptRecent = 3, reachOf = () => EARLIEST }: LogOptions<E> = {},
  ) {
    this.mostRecent = mostRecent;
    this.keptRecent = keptRecent;
    this.reachOf = reachOf;
  }

  get recent(): readonly E[] {
    return this.head.recent;
  }

  /** Puts an entry at a stamp, or removes the one there. Returns what it replaced. */
  set(stamp: Stamp, entry: E | undefined): Promise<E | undefined> {
    this.records.put(this.key, this.head);
    return this.write(stamp, entry);
  }

  async at(stamp: Stamp): Promise<E | undefined> {
    const entries = this.isRecent(stamp) ? this.head.recent : await this.page(await this.refAt(stamp));
    return entries.findLast((entry) => entry.stamp === stamp);
  }

  /** Entries at or after a stamp, oldest first. */
  async *from(stamp: Stamp): AsyncGenerator<E> {
    if (!this.isRecent(stamp)) {
      for await (const page of this.pages(this.directory.from((await this.refAt(stamp)).stamp))) {
        yield* page.filter((entry) => entry.stamp >= stamp);
      }
    }
    yield* this.head.recent.filter((entry) => entry.stamp >= stamp);
  }

  /** Entries at or before a stamp, newest first. */
  async *backFrom(stamp: Stamp): AsyncGenerator<E> {
    yield* this.head.recent.filter((entry) => entry.stamp <= stamp).reverse();
    if (!this.head.sealed) return;
    for await (const page of this.pages(this.directory.backFrom(stamp))) {
      yield* page.filter((entry) => entry.stamp <= stamp).reverse();
    }
  }

  /** The oldest entry that holds until this time or later. */
  async firstReaching(time: Micros): Promise<E | undefined> {
    const ref = this.head.sealed && (await this.directory.firstReaching(time));
    return (ref ? await this.page(ref) : this.head.recent).find((entry) => this.reachOf(entry) >= time);
  }

  /** Does not save the head, since the head of a directory is stored inside the head of its log. */
  private async write(stamp: Stamp, entry: E | undefined): Promise<E | undefined> {
    if (this.isRecent(stamp)) {
      const replaced = place(this.head.recent, stamp, entry);
      if (this.head.recent.length > this.mostRecent) await this.seal();
      return replaced;
    }
    const ref = await this.refAt(stamp);
    const entries = await this.page(ref);
    const replaced = place(entries, stamp, entry);
    if (entries.length > 2 * this.mostRecent) {
      const later = entries.splice(this.mostRecent);
      await this.addPage((later[0] as E).stamp, later);
    }
    await this.savePage(ref, entries);
    return replaced;
  }

  private isRecent(stamp: Stamp): boolean {
    return stamp >= (this.head.sealed?.floor ?? FIRST_STAMP);
  }

  private get sealed(): Sealed {
    return required(this.head.sealed, 'a page directory');
  }

  private get directory(): Log<PageRef> {
    this.pageLog ??= new Log(this.records, `${this.key}/pages`, this.sealed.directory, {
      mostRecent: 8,
      keptRecent: 1,
      reachOf: ({ reach = EARLIEST }) => reach,
    });
    return this.pageLog;
  }

  private async refAt(stamp: Stamp): Promise<PageRef> {
    const nearest = await this.directory.backFrom(stamp).next();
    return required(nearest.done ? undefined : nearest.value, 'a first page');
  }

  private async page({ id }: PageRef): Promise<E[]> {
    return required(await this.records.get<E[]>(`${this.key}/${id}`), 'a page');
  }

  /** Twice as many are read each time, since most callers want one page and some want all. */
  private async *pages(refs: AsyncIterable<PageRef>): AsyncGenerator<E[]> {
    const due: PageRef[] = [];
    const read = (): Promise<E[][]> => mapAll(due.splice(0), (ref) => this.page(ref));
    let wanted = 1;
    for await (const ref of refs) {
      if (due.push(ref) < wanted) continue;
      wanted *= 2;
      yield* await read();
    }
    yield* await read();
  }

  private seal(): Promise<void> {
    const { head } = this;
    const entries = head.recent.splice(0, head.recent.length - this.keptRecent);
    head.sealed ??= { floor: FIRST_STAMP, pages: 0, directory: { recent: [] } };
    const { floor } = head.sealed;
    head.sealed.floor = (head.recent[0] as E).stamp;
    return this.addPage(floor, entries);
  }

  private addPage(stamp: Stamp, entries: E[]): Promise<void> {
    return this.savePage({ stamp, id: this.sealed.pages++ }, entries);
  }

  private async savePage({ stamp, id }: PageRef, entries: E[]): Promise<void> {
    const reach = entries.reduce((most, entry) => Math.max(most, this.reachOf(entry)), EARLIEST);
    this.records.put(`${this.key}/${id}`, entries);
    await this.directory.write(stamp, { stamp, id, reach: reach === EARLIEST ? undefined : reach });
  }
}
