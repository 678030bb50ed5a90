/** Searching this many items costs less than making a set of them. */
const FEW = 8;

export function unique<T>(items: Iterable<T>): T[] {
  return [...new Set(items)];
}

/** Keeps the first item under each key. */
export function uniqueBy<T>(items: Iterable<T>, keyOf: (item: T) => unknown): T[] {
  return [...groupBy(items, keyOf).values()].map(([first]) => first);
}

export type NonEmpty<T> = [T, ...T[]];

export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, NonEmpty<T>> {
  const groups = new Map<K, NonEmpty<T>>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export function indexBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T> {
  const index = new Map<K, T>();
  for (const item of items) index.set(keyOf(item), item);
  return index;
}

export function getOrAdd<K, V>(map: Map<K, V>, key: K, make: () => V): V {
  const found = map.get(key);
  if (found !== undefined || map.has(key)) return found as V;
  const made = make();
  map.set(key, made);
  return made;
}

export function difference<T>(items: readonly T[], others: readonly T[]): T[] {
  if (Math.min(items.length, others.length) <= FEW) return items.filter((item) => !others.includes(item));
  const excluded = new Set(others);
  return items.filter((item) => !excluded.has(item));
}

/** The differences both ways of two sorted lists without repeats, in one pass. */
export function sortedChanges(before: readonly string[], after: readonly string[]): [gained: string[], lost: string[]] {
  const [gained, lost]: [string[], string[]] = [[], []];
  let place = 0;
  for (const item of after) {
    while (place < before.length && before[place] !== item && (before[place] as string) < item) {
      lost.push(before[place++] as string);
    }
    if (before[place] === item) place += 1;
    else gained.push(item);
  }
  return [gained, place < before.length ? lost.concat(before.slice(place)) : lost];
}

export function sameItems<T>(a: readonly T[], b: readonly T[]): boolean {
  return a === b || (a.length === b.length && a.every((item, index) => item === b[index]));
}

export function chunks<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, i) => items.slice(i * size, (i + 1) * size));
}

export function isDefined<T>(value: T | null | undefined): value is T {
  return value !== null && value !== undefined;
}

/** A comparator over one or more keys. Text goes by code unit, so that no locale changes an answer. */
export function by<T>(...keys: ((item: T) => string | number)[]): (a: T, b: T) => number {
  return (a, b) => {
    for (const key of keys) {
      const [left, right] = [key(a), key(b)];
      if (left !== right) return left < right ? -1 : 1;
    }
    return 0;
  };
}

/** Unlike a spread into Math.min, this takes a list of any length. */
export function least(numbers: Iterable<number>, ceiling: number = Number.POSITIVE_INFINITY): number {
  let smallest = ceiling;
  for (const number of numbers) smallest = Math.min(smallest, number);
  return smallest;
}

export function greatest(numbers: Iterable<number>): number {
  let largest = Number.NEGATIVE_INFINITY;
  for (const number of numbers) largest = Math.max(largest, number);
  return largest;
}

export function mapAll<T, R>(items: Iterable<T>, map: (item: T) => Promise<R>): Promise<R[]> {
  return Promise.all([...items].map((item) => map(item)));
}

export async function flatMapAll<T, R>(items: Iterable<T>, map: (item: T) => Promise<R[]>): Promise<R[]> {
  return (await mapAll(items, map)).flat();
}

/** As `mapAll`, for work that takes too much memory to be done all at once. */
export async function mapInBatches<T, R>(
  items: readonly T[],
  size: number,
  map: (item: T) => Promise<R>,
): Promise<R[]> {
  const batches: R[][] = [];
  for (const batch of chunks(items, size)) batches.push(await mapAll(batch, map));
  return batches.flat();
}

/** For a value that the store's own invariants guarantee. */
export function required<T>(value: T | null | undefined, what: string): T {
  if (!isDefined(value)) throw new Error(`The store lacks ${what}.`);
  return value;
}
