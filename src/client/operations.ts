// Gives each GraphQL operation of the client and the CLI its types, which scripts/generate-types.js makes from the schema.
//
// An operation is a string that starts with its kind and a name of its own. A fragment is a constant that holds one
// inline fragment, and is all that an operation may interpolate. generated.ts exports the type of the fragment
// APPLIED_TAG as AppliedTag. Only types are generated, so the code runs without that file.
import type { Operations } from './generated.js';

type StartingWith<Head extends string> = `${Head}${'(' | ' {'}${string}`;

export type Operation = StartingWith<keyof Operations>;

type HeadOf<Text, Head extends keyof Operations = keyof Operations> = Head extends unknown
  ? Text extends StartingWith<Head>
    ? Head
    : never
  : never;

export type Variables<Text> = Operations[HeadOf<Text>]['variables'];
export type Result<Text> = Operations[HeadOf<Text>]['result'];

/** The value of the root field that an operation aliases as `result`. */
export type Root<Text> = Extract<Result<Text>, { result: unknown }>['result'];

type KeysOf<Union> = Union extends object ? (string extends keyof Union ? never : keyof Union) : never;

/** Lets code read a field that only some members of a union have, such as a column's `dataset`, as an optional one. */
export type Widened<T, Keys extends PropertyKey = KeysOf<T>> = T extends (infer Item)[]
  ? Widened<Item>[]
  : T extends object
    ? { [Key in keyof T as Key & KeysOf<T>]: Widened<T[Key]> } & { [Key in Exclude<Keys, KeysOf<T>>]?: undefined }
    : T;
