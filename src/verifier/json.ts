// Facts are whatever producers sent, so nothing about their shape is taken for granted.
import { ensure, VerificationError } from './failure.js';

export type Json = { [key: string]: unknown };

export function object(value: unknown): Json {
  return typeof value === 'object' && value !== null && !Array.isArray(value) ? (value as Json) : {};
}

export function objects(value: unknown): Json[] {
  return Array.isArray(value) ? value.map(object) : [];
}

/** The items of a list that the server takes whole or not at all. An absent list is empty. */
export function listOf(value: unknown): Json[] {
  ensure(Array.isArray(value ?? []), 'it is no list');
  return objects(value);
}

/** Gives nothing for a malformed facet, since the server skips such a facet too. */
export function unlessMalformed<T>(read: () => T[]): T[] {
  try {
    return read();
  } catch (error) {
    if (error instanceof VerificationError) return [];
    throw error;
  }
}

export function text(value: unknown): string | undefined {
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** Normalizes a tag's name, so that `#PII` is `pii`. */
export function tagOf(name: unknown): string {
  return String(name)
    .trim()
    .toLowerCase()
    .replace(/^[#\s]+(?=[^#\s])/, '');
}

/** A facet of a job, run or dataset. It is empty if the facet is absent or deleted. */
export function facet(holder: unknown, key: string): Json {
  const body = object(object(object(holder).facets)[key]);
  return body._deleted === true ? {} : body;
}

export function addTo<K, V>(lists: Map<K, V[]>, key: K, item: V): void {
  if (!lists.get(key)?.push(item)) lists.set(key, [item]);
}

export function grouped<K, V>(items: Iterable<V>, keyOf: (item: V) => K): Map<K, V[]> {
  const lists = new Map<K, V[]>();
  for (const item of items) addTo(lists, keyOf(item), item);
  return lists;
}

export function earliest(times: readonly number[]): number {
  return times.reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY);
}

/** The canonical JSON text of RFC 8785. */
export function canonical(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value ?? null);
  if (Array.isArray(value)) return `[${value.map(canonical).join()}]`;
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  members.sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${members.map(([key, member]) => `${JSON.stringify(key)}:${canonical(member)}`).join()}}`;
}

export function itemOf<T>(list: readonly T[], index: unknown, what: string): T {
  const item = Number.isInteger(index) ? list[index as number] : undefined;
  ensure(item, `The proof refers to ${what} ${String(index)}, and has none.`);
  return item;
}
