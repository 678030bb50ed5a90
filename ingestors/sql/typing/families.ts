// Types that the same operations accept form a family: `varchar(20)` and `text` are both text.
import { standardType } from '../../../src/model/schemas/types.js';

/** A type that could not be worked out begins with this. The rest says what made it, so that two can be compared. */
export const UNKNOWN = '?';
/** NULL, which fits anywhere. */
export const NULL = 'null';

/** A string literal takes the type that its place asks for, if its text has that shape. */
const LITERAL = "'";
const SHAPES: [group: string, RegExp][] = [
  ['number', /^\s*[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?\s*$|^(?:nan|[-+]?infinity)$/i],
  ['moment', /\d[-/ ]\w+[-/ ,]|^\d{8}$|^(?:now|today|tomorrow|yesterday|epoch|-?infinity)$/i],
  ['boolean', /^(?:t|true|f|false|y|yes|n|no|on|off|0|1)$/i],
  ['interval', /^[\s@+-]*\d[\d.]*(?:\s*[a-z]|:|$)|^P[\dT]/i],
  ['uuid', /^\{?(?:[\da-f]{4}-?){8}\}?$/i],
  ['jsonb', /^\s*(?:[[{"]|(?:-?[\d.]+|true|false|null)$)/],
];

const FAMILIES = new Map(
  Object.entries({
    integer: 'tinyint smallint integer',
    bigint: 'bigint',
    decimal: 'decimal',
    double: 'real double',
    text: 'text char',
    boolean: 'boolean',
    date: 'date',
    timestamp: 'timestamp timestamptz timestamp_ltz',
    interval: 'interval',
    uuid: 'uuid',
  }).flatMap(([family, types]) => types.split(' ').map((type) => [type, family] as const)),
);

/** Families that an engine converts into each other unasked. Each converts to those after it. */
const GROUPS = new Map([
  ['number', ['integer', 'bigint', 'decimal', 'double']],
  ['moment', ['date', 'timestamp']],
]);

export function literalType(text: string): string {
  return LITERAL + SHAPES.flatMap(([group, shape]) => (shape.test(text) ? group : [])).join();
}

export function isUnknown(type: string): boolean {
  return type.startsWith(UNKNOWN);
}

/** Whether a value takes its type from its place. Where nothing asks for one, it is text. */
export function isUntyped(type: string): boolean {
  return type === NULL || type.startsWith(LITERAL);
}

/** A type that is in no family, such as an array or an enum, is a family of its own. */
export function familyOf(type: string): string {
  if (isUnknown(type) || isUntyped(type)) return type;
  return FAMILIES.get(standardType(type).replace(/\([\d,]+\)$/, '')) ?? standardType(type);
}

/** Whether all that a family can be used for is known. Extensions and users define operations on the others. */
export function isCommon(family: string): boolean {
  return FAMILIES.has(family) || isUntyped(family);
}

export function groupOf(family: string): string {
  return [...GROUPS].find(([, families]) => families.includes(family))?.[0] ?? family;
}

/** Whether a value of a family can be given where a family or a group is wanted. */
export function fits(family: string, wanted: string): boolean {
  if (wanted === 'any' || family === NULL || family === wanted || groupOf(family) === wanted) return true;
  const group = groupOf(wanted);
  if (family.startsWith(LITERAL)) return family.includes(group) || SHAPES.every(([shaped]) => shaped !== group);
  const order = GROUPS.get(group) ?? [];
  return order.includes(family) && order.indexOf(family) < order.indexOf(wanted);
}

/** The family that all of these convert to, if there is one. */
export function widest(families: readonly string[]): string | undefined {
  const typed = families.filter((family) => !isUntyped(family));
  if (typed.length === 0) return families.every((family) => family === NULL) ? NULL : 'text';
  return typed.find((wanted) => families.every((family) => fits(family, wanted)));
}

/** A family as a message shows it. */
export function describeFamily(family: string): string {
  return isUnknown(family) ? 'unknown' : family.startsWith(LITERAL) ? 'a string' : family;
}
