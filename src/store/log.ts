import { required } from '../common/collections.js';
import { FIRST_STAMP, type Stamp } from '../common/stamp.js';
import { EARLIEST, type Micros } from '../common/time.js';
import type { Records } from './records.js';

export interface Entry {
  stamp: Stamp;
}

/** The record that every append rewrites, so it is kept small. */
export interface LogHead<E extends Entry> {
  recent: E[];
  /** Present once older entries have moved to pages: all are before `floor`, and the newest are on page `last`. */
  sealed?: { floor: Stamp; reach: Micros; last: number };
}

interface PageRef {
  id: number;
  floor: Stamp;
  /** The latest time that any of its entries bears on. */
  reach: Micros;
}

export interface LogOptions<E> {
  /** How many entries the head may hold. A page holds three times as many at least. */
  mostRecent?: number;
  reachOf?: (entry: E) => Micros;
}

const KEPT_RECENT = 3;

function place<E extends Entry>(entries: E[], stamp: Stamp, entry: E | undefined): E | undefined {
  const index = entries.findLastIndex((other) => other.stamp < stamp) + 1;
  const replaced = entries[index]?.stamp === stamp ? 1 : 0;
  return entries.splice(index, replaced, ...(entry ? [entry] : []))[0];
}

/** Entries in order of stamp, in pages, so that a change costs the same however long the history is. */
export class Log<E extends Entry> {
  private readonly mostRecent: number;
  private readonly reachOf: (entry: E) => Micros;

  constructor(
    private readonly records: Records,
    private readonly key: string,
    private readonly head: LogHead<E>,
    { mostRecent = 10, reachOf = () => EARLIEST }: LogOptions<E> = {},
  ) {
    this.mostRecent = mostRecent;
    this.reachOf = reachOf;
  }

  get recent(): readonly E[] {
    return this.head.recent;
  }

  /** Puts an entry at a stamp, or removes the one there. Returns what it replaced. */
  async set(stamp: Stamp, entry: E | undefined): Promise<E | undefined> {
    this.records.put(this.key, this.head);
    if (this.isRecent(stamp)) {
      const replaced = place(this.head.recent, stamp, entry);
      if (this.head.recent.length > this.mostRecent) this.records.defer(this.key, () => this.seal());
      return replaced;
    }
    const directory = await this.directory();
    const ref = required(
      directory.findLast(({ floor }) => floor <= stamp),
      'a first page',
    );
    const entries = await this.page(ref);
    const replaced = place(entries, stamp, entry);
    this.savePage(directory, ref, entries);
    return replaced;
  }

  async at(stamp: Stamp): Promise<E | undefined> {
    const ref = this.isRecent(stamp) ? undefined : (await this.directory()).findLast(({ floor }) => floor <= stamp);
    return (ref ? await this.page(ref) : this.head.recent).findLast((entry) => entry.stamp === stamp);
  }

  /** Entries at or after a stamp, oldest first. */
  async *from(stamp: Stamp): AsyncGenerator<E> {
    if (!this.isRecent(stamp)) {
      const directory = await this.directory();
      for (const ref of directory.slice(directory.findLastIndex(({ floor }) => floor <= stamp))) {
        yield* (await this.page(ref)).filter((entry) => entry.stamp >= stamp);
      }
    }
    yield* this.head.recent.filter((entry) => entry.stamp >= stamp);
  }

  /** Entries at or before a stamp, newest first. */
  async *backFrom(stamp: Stamp): AsyncGenerator<E> {
    yield* this.head.recent.filter((entry) => entry.stamp <= stamp).reverse();
    if (!this.head.sealed) return;
    for (const ref of (await this.directory()).filter(({ floor }) => floor <= stamp).reverse()) {
      yield* (await this.page(ref)).filter((entry) => entry.stamp <= stamp).reverse();
    }
  }

  /** The oldest entry that still bears on a time. */
  async firstReaching(time: Micros): Promise<E | undefined> {
    const reaches = (entry: E): boolean => this.reachOf(entry) >= time;
    const inPages = this.head.sealed && this.head.sealed.reach >= time;
    const ref = inPages ? (await this.directory()).find(({ reach }) => reach >= time) : undefined;
    return (ref ? await this.page(ref) : this.head.recent).find(reaches);
  }

  private isRecent(stamp: Stamp): boolean {
    return stamp >= (this.head.sealed?.floor ?? FIRST_STAMP);
  }

  private async directory(): Promise<PageRef[]> {
    if (!this.head.sealed) return [{ id: 0, floor: FIRST_STAMP, reach: EARLIEST }];
    return required(await this.records.get<PageRef[]>(`${this.key}/pages`), 'a page directory');
  }

  private async page({ id }: Pick<PageRef, 'id'>): Promise<E[]> {
    return this.head.sealed ? required(await this.records.get<E[]>(`${this.key}/${id}`), 'a page') : [];
  }

  private async seal(): Promise<void> {
    const { recent, sealed } = this.head;
    // Some may have been withdrawn since the work was deferred.
    if (recent.length <= this.mostRecent) return;
    const [directory, page] = await Promise.all([this.directory(), this.page({ id: sealed?.last ?? 0 })]);
    const entries = [...page, ...recent.splice(0, recent.length - KEPT_RECENT)];
    this.head.sealed = { floor: (recent[0] as E).stamp, reach: EARLIEST, last: 0 };
    this.savePage(directory, directory.at(-1) as PageRef, entries);
  }

  private savePage(directory: PageRef[], ref: PageRef, entries: E[]): void {
    // Pages grow with their number, so that neither they nor the directory get large.
    while (entries.length > 3 * this.mostRecent + directory.length) {
      const later = entries.splice(entries.length >> 1);
      const laterRef = { id: directory.length, floor: (later[0] as E).stamp, reach: EARLIEST };
      directory.splice(directory.indexOf(ref) + 1, 0, laterRef);
      this.savePage(directory, laterRef, later);
    }
    ref.reach = entries.reduce((reach, entry) => Math.max(reach, this.reachOf(entry)), EARLIEST);
    if (this.head.sealed) {
      this.head.sealed.reach = directory.reduce((most, { reach }) => Math.max(most, reach), EARLIEST);
      this.head.sealed.last = (directory.at(-1) as PageRef).id;
    }
    this.records.put(`${this.key}/${ref.id}`, entries);
    this.records.put(`${this.key}/pages`, directory);
  }
}
