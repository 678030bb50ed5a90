// Jinja's filters and tests, and those that dbt adds. Each gets the filtered or tested value as its first argument.
import { uniqueBy } from '../../../../src/base/collections.js';
import { COMPARISONS, interpolate, itemOf, sorted } from './operators.js';
import { Unrenderable } from './tokens.js';
import { type Callable, isTrue, itemsOf, lookUp, textOf, toJson, type Value, withParameters } from './values.js';

const ALIASES = { eq: '==', equalto: '==', sameas: '==', ne: '!=', lt: '<', le: '<=', gt: '>', ge: '>=' };

export const TESTS: Record<string, (value: Value, other: Value) => boolean> = {
  ...COMPARISONS,
  ...Object.fromEntries(Object.entries(ALIASES).map(([name, symbol]) => [name, COMPARISONS[symbol]])),
  defined: (value) => value !== undefined,
  undefined: (value) => value === undefined,
  none: (value) => value === null,
  true: (value) => value === true,
  false: (value) => value === false,
  boolean: (value) => typeof value === 'boolean',
  string: (value) => typeof value === 'string',
  number: (value) => typeof value === 'number',
  integer: (value) => Number.isInteger(value),
  callable: (value) => typeof value === 'function',
  // A relation is a mapping in dbt, and packages test for that.
  mapping: (value) => value instanceof Map || itemOf(value, 'metadata') !== undefined,
  iterable: isIterable,
  sequence: isIterable,
  odd: (value) => Number(value) % 2 === 1,
  even: (value) => Number(value) % 2 === 0,
  divisibleby: (value, divisor) => Number(value) % Number(divisor) === 0,
};

function isIterable(value: Value): boolean {
  return typeof value === 'string' || Array.isArray(value) || value instanceof Map;
}

function at(item: Value, path: Value): Value {
  return typeof path === 'string'
    ? path.split('.').reduce(itemOf, item)
    : path === undefined
      ? item
      : itemOf(item, path);
}

function need<T>(table: Record<string, T>, name: Value): T {
  const found = lookUp(table, textOf(name));
  if (!found) throw new Unrenderable(`${textOf(name)} is not known`);
  return found;
}

function selecting(keeps: boolean, byAttribute: boolean): Callable {
  return ([items, ...rest]) => {
    const [path, name, other] = byAttribute ? rest : [undefined, ...rest];
    const test = name === undefined ? isTrue : need(TESTS, name);
    return itemsOf(items).filter((item) => test(at(item, path), other) === keeps);
  };
}

const folded = (value: Value): Value => (typeof value === 'string' ? value.toLowerCase() : value);
const same: Callable = ([value]) => value;
const length: Callable = ([value]) => itemsOf(value).length;
const fallback = withParameters('value default_value boolean', (value, other = '', isLoose) =>
  value === undefined || (isLoose && !isTrue(value)) ? other : value,
);

export const FILTERS: Record<string, Callable> = {
  as_bool: same,
  as_native: same,
  as_number: same,
  as_text: same,
  safe: same,
  d: fallback,
  default: fallback,
  count: length,
  length,
  string: ([value]) => textOf(value),
  lower: ([value]) => textOf(value).toLowerCase(),
  upper: ([value]) => textOf(value).toUpperCase(),
  trim: ([value]) => textOf(value).trim(),
  // SQL means the same however it is indented.
  indent: ([value]) => textOf(value),
  replace: ([value, old, next]) => textOf(value).split(textOf(old)).join(textOf(next)),
  format: ([value, ...args]) => interpolate(textOf(value), args),
  int: ([value, other = 0]) => Math.trunc(Number(value)) || other,
  float: ([value]) => Number(value) || 0,
  tojson: ([value]) => JSON.stringify(toJson(value)),
  list: ([value]) => [...itemsOf(value)],
  first: ([value]) => itemsOf(value)[0],
  last: ([value]) => itemsOf(value).at(-1),
  reverse: ([value]) => itemsOf(value).toReversed(),
  items: ([value]) => (value instanceof Map ? [...value] : []),
  unique: ([value]) => uniqueBy(itemsOf(value), (item) => textOf(folded(item))),
  join: withParameters('value d attribute', (value, separator, path) =>
    itemsOf(value)
      .map((item) => textOf(at(item, path)))
      .join(textOf(separator)),
  ),
  sort: withParameters('value reverse case_sensitive attribute', (value, isReversed, _, path) => {
    const items = sorted(itemsOf(value), (item) => folded(at(item, path)));
    return isReversed ? items.reverse() : items;
  }),
  map: ([items, name, ...args], keywords) =>
    itemsOf(items).map((item) =>
      name === undefined ? at(item, keywords.get('attribute')) : need(FILTERS, name)([item, ...args], keywords),
    ),
  select: selecting(true, false),
  reject: selecting(false, false),
  selectattr: selecting(true, true),
  rejectattr: selecting(false, true),
};
