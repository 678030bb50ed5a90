/** Makes the compiler refuse a copy that leaves out an optional field. */
export type Whole<T> = Record<keyof T, unknown>;
