/** Makes the compiler refuse a copy that leaves out an optional field. */
export type Whole<T> = Record<keyof T, unknown>;

/** Unlike `Omit`, it keeps the named keys of a type that takes any key. */
type Except<T, Keys> = { [Key in keyof T as Exclude<Key, Keys>]: T[Key] };

/**
 * As `{ ...base, ...more }`, for code that runs often. Node 20 gives each such copy that gains a key a hidden class of
 * its own, which makes it fifteen times as slow to build and read. Not for keys that users chose, such as `__proto__`.
 */
export function extended<Base extends object, More extends object>(
  base: Base,
  more: More,
): Except<Base, keyof More> & More {
  return Object.assign({}, base, more);
}
