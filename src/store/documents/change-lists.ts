// The lists of a timeline's changes. A long list is stored in pages, so that one more change rewrites only its end.
import { chunks, mapAll, required, sameItems } from '../../base/collections.js';
import type { Stamp } from '../../base/stamp.js';
import type { Records } from './records.js';

const PAGE_SIZE = 50;

export interface Point {
  stamp: Stamp;
  value: string;
  run?: string;
}

export interface ChangeListsHead {
  /** For each aspect, the entries whose value differs from the one before, but for those in pages. */
  changes: Record<string, Point[]>;
  /** For each aspect, how many full pages come before those. */
  pagesOfChanges?: Record<string, number>;
}

/** The whole lists of the aspects that have pages. They are put together once, for as long as the head is cached. */
const wholeLists = new WeakMap<ChangeListsHead, Map<string, Point[]>>();

export class ChangeLists {
  constructor(
    private readonly records: Records,
    private readonly key: string,
    private readonly head: ChangeListsHead,
  ) {}

  /** Must be awaited before any other use, if there are pages. */
  async load(): Promise<void> {
    const { head } = this;
    if (wholeLists.has(head)) return;
    const lists = await mapAll(Object.entries(head.pagesOfChanges ?? {}), async ([aspect, count]) => {
      const keys = Array.from({ length: count }, (_, index) => this.pageKey(aspect, index));
      const pages = await mapAll(keys, async (key) => required(await this.records.get<Point[]>(key), 'a page'));
      return [aspect, pages.flat().concat(head.changes[aspect] ?? [])] as const;
    });
    if (!wholeLists.has(head)) wholeLists.set(head, new Map(lists));
  }

  of(aspect: string): readonly Point[] {
    const { head } = this;
    return (head.pagesOfChanges && wholeLists.get(head)?.get(aspect)) ?? head.changes[aspect] ?? [];
  }

  /** The caller saves the head. */
  set(aspect: string, points: Point[]): void {
    const { head } = this;
    const [old, oldCount] = [this.of(aspect), head.pagesOfChanges?.[aspect] ?? 0];
    const count = Math.floor(points.length / PAGE_SIZE);
    head.changes[aspect] = points.slice(count * PAGE_SIZE);
    if (count + oldCount === 0) return;
    const oldPages = chunks(old.slice(0, oldCount * PAGE_SIZE), PAGE_SIZE);
    for (const [index, page] of chunks(points.slice(0, count * PAGE_SIZE), PAGE_SIZE).entries()) {
      if (!sameItems(page, oldPages[index] ?? [])) this.records.put(this.pageKey(aspect, index), page);
    }
    head.pagesOfChanges = { ...head.pagesOfChanges, [aspect]: count };
    if (!wholeLists.has(head)) wholeLists.set(head, new Map());
    wholeLists.get(head)?.set(aspect, points);
  }

  private pageKey(aspect: string, index: number): string {
    return `${this.key}/${aspect}/${index}`;
  }
}
