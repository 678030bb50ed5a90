export const unique = (items: any[]) => [...new Set(items)];
export const sorted = (items) => unique(items).toSorted((a, b) => (a < b ? -1 : 1));
export const uniqueBy = (items, key) => [...new Map(items.map((item) => [key(item), item])).values()];

/** The earliest of some facts, of which any may be missing. */
export const earliest = (facts) => facts.filter(Boolean).toSorted((a, b) => a.order - b.order)[0];
export const latest = (facts) => facts.filter(Boolean).toSorted((a, b) => b.order - a.order)[0];

/** `start` and all that `next` leads to from it. */
export function closure(start, next) {
  const found = new Set(start);
  for (const item of found) for (const other of next(item)) found.add(other);
  return [...found];
}

/** The same function, asked only once for the same words. */
export function remembering(answer) {
  const answers = new Map();
  return (...words) => {
    const key = words.join('\n');
    if (!answers.has(key)) answers.set(key, answer(...words));
    return answers.get(key);
  };
}
