import { inspect, isDeepStrictEqual } from 'node:util';

export class WrongAnswer extends Error {}

const show = (value) => inspect(value, { breakLength: Infinity, maxArrayLength: 5, depth: 3 });

export function checkEqual(what, actual, expected) {
  if (!isDeepStrictEqual(actual, expected)) throw new WrongAnswer(`${what}: ${show(actual)}, not ${show(expected)}`);
}

function without(items, others) {
  const known = new Set(others);
  return items.filter((item) => !known.has(item));
}

/** The same strings, each as often, in any order. */
export function checkSame(what, actual, expected) {
  if (isDeepStrictEqual(actual.toSorted(), expected.toSorted())) return;
  throw new WrongAnswer(
    `${what}: ${actual.length} for ${expected.length} expected; ` +
      `missing ${show(without(expected, actual))}, extra ${show(without(actual, expected))}`,
  );
}
