import { by } from './collections.js';

/** The names of the fields of `T` that hold a text or a number. */
type Sortable<T> = { [Field in keyof T]-?: T[Field] extends string | number ? Field : never }[keyof T];

/** A comparator over some fields, of which each later one breaks the ties of those before it. */
export function byFields<T>(...fields: Sortable<NoInfer<T>>[]): (a: T, b: T) => number {
  return by(...fields.map((field) => (item: T) => item[field as keyof T] as string | number));
}

export function keysOf(items: readonly { key: string }[]): string[] {
  return items.map(({ key }) => key);
}
