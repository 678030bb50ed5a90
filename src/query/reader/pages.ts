import { mapAll } from '../../base/collections.js';
import { InvalidInput } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { once } from '../../base/loader.js';
import { decodeOpaque, encodeOpaque } from './ids.js';
import { inSlices } from '../../base/slices.js';

export interface PageRequest {
  first?: number | null;
  after?: string | null;
}

/** An item, with the place from which a cursor resumes after it. */
export type Placed<T> = [place: string, item: T];

/** A list that can be read from any place. */
export interface Listing<T> {
  /** Keeps one list's cursors from being used on another. */
  name: string;
  read(after: string | undefined, limit: number): Promise<Placed<T>[]>;
  count?(): Promise<number>;
  /** The list's count is known without reading a page. */
  isWhole?: boolean;
}

/** A Relay connection. Only the parts that are asked for are read. */
export interface Connection<T> {
  nodes(): Promise<(T | Promise<T>)[]>;
  edges(): Promise<{ cursor: string; node: T }[]>;
  pageInfo(): Promise<{ hasNextPage: boolean; hasPreviousPage: boolean; startCursor?: string; endCursor?: string }>;
  totalCount(): Promise<number> | undefined;
}

const DEFAULT_PAGE_SIZE = 50;

/** Counts the items of one answer's lists, since a small query can nest them without end. */
export class Budget {
  private spent = 0;

  spend(items: number): void {
    this.spent += items;
    if (this.spent <= LIMITS.itemsPerAnswer) return;
    throw new InvalidInput(`The answer would list more than ${LIMITS.itemsPerAnswer} items. Ask for less at a time.`);
  }
}

export function cursorOf(list: string, place: string): string {
  return encodeOpaque([list, place]);
}

export function badCursor(): never {
  throw new InvalidInput('after is not a cursor of this list.');
}

export function placeOf(list: string, cursor: string): string {
  const decoded = decodeOpaque(cursor);
  return Array.isArray(decoded) && decoded[0] === list && typeof decoded[1] === 'string' ? decoded[1] : badCursor();
}

export function wholeNumber(place: string): number {
  return /^\d{1,15}$/.test(place) ? Number(place) : badCursor();
}

export function connection<T>(budget: Budget, request: PageRequest, listing: Listing<T>): Connection<T> {
  const first = request.first ?? DEFAULT_PAGE_SIZE;
  if (first < 0 || first > LIMITS.pageSize) {
    throw new InvalidInput(`first must be from 0 to ${LIMITS.pageSize}, but it is ${first}.`);
  }
  const after = request.after ? placeOf(listing.name, request.after) : undefined;
  const read = once(async () => {
    // A whole list may be shared by thousands of parents, so it is charged before each takes its copy.
    budget.spend(listing.isWhole ? Math.min(first, (await listing.count?.()) ?? 0) : 0);
    const items = await listing.read(after, first + 1);
    budget.spend(listing.isWhole ? 0 : items.length);
    return items;
  });
  const page = async (): Promise<Placed<T>[]> => (await read()).slice(0, first);
  const cursor = (placed: Placed<T> | undefined): string | undefined => placed && cursorOf(listing.name, placed[0]);
  return {
    nodes: async () => inSlices((await page()).map(([, item]) => item)),
    edges: async () => (await page()).map(([place, node]) => ({ cursor: cursorOf(listing.name, place), node })),
    pageInfo: async () => {
      const items = await read();
      const shown = items.slice(0, first);
      return {
        hasNextPage: items.length > first,
        hasPreviousPage: after !== undefined,
        startCursor: cursor(shown[0]),
        endCursor: cursor(shown.at(-1)),
      };
    },
    totalCount: () => listing.count?.(),
  };
}

/** A list that is worked out whole. `load` fetches what only the items of a page need. */
export function wholeListing<Row, T = Row>(
  name: string,
  compute: () => Promise<Row[]>,
  load?: (row: Row) => Promise<T>,
): Listing<T> {
  const rows = once(compute);
  return {
    name,
    isWhole: true,
    async read(after, limit) {
      const offset = after === undefined ? 0 : wholeNumber(after);
      const some = (await rows()).slice(offset, offset + limit);
      const items = load ? await mapAll(some, load) : (some as unknown as T[]);
      return items.map((item, index) => [String(offset + index + 1), item]);
    },
    count: async () => (await rows()).length,
  };
}

/** The upper bound of a page of a list that runs backwards: the cursor, unless the list's own bound is lower. */
export function upperBound(after: string | undefined, bound: string): string {
  return after !== undefined && after < bound ? after : bound;
}

export async function countIn(rows: Promise<{ count: number }[]>): Promise<number> {
  return (await rows)[0]?.count ?? 0;
}
