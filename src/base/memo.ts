const CAPACITY = 20_000;
const LONGEST_TEXT = 300;

/** A cache that empties itself when it is full, which costs less than tracking the least recently used entry. */
export class BoundedCache<V> extends Map<string, V> {
  constructor(private readonly most: number) {
    super();
  }

  override set(key: string, value: V): this {
    if (this.size >= this.most) this.clear();
    return super.set(key, value);
  }
}

/** Remembers a pure function's results for short texts. Events repeat the same names and keys without end. */
export function memoised<T>(compute: (text: string) => T, capacity: number = CAPACITY): (text: string) => T {
  const results = new BoundedCache<T>(capacity);
  return (text) => {
    if (text.length > LONGEST_TEXT) return compute(text);
    let result = results.get(text);
    if (result === undefined) {
      result = compute(text);
      results.set(text, result);
    }
    return result;
  };
}

/** As `memoised`, for two arguments. For each value of `second`, only the result for the latest `first` is kept. */
export function memoisedPair<T>(
  compute: (first: string, second: string) => T,
  capacity: number,
): (first: string, second: string) => T {
  const slotOf = memoised((): { last?: [first: string, result: T] } => ({}), capacity);
  return (first, second) => {
    if (first.length > LONGEST_TEXT) return compute(first, second);
    const slot = slotOf(second);
    if (slot.last?.[0] !== first) slot.last = [first, compute(first, second)];
    return slot.last[1];
  };
}
