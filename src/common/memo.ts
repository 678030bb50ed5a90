const CAPACITY = 20_000;
const LONGEST_TEXT = 300;

/** Remembers a pure function's results for short texts. Events repeat the same names and keys without end. */
export function memoised<T>(compute: (text: string) => T): (text: string) => T {
  const results = new Map<string, T>();
  return (text) => {
    if (text.length > LONGEST_TEXT) return compute(text);
    let result = results.get(text);
    if (result === undefined) {
      if (results.size === CAPACITY) results.clear();
      result = compute(text);
      results.set(text, result);
    }
    return result;
  };
}
