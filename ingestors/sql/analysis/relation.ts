// What a table or a query holds.
import { groupBy, isDefined } from '../../../src/base/collections.js';
import type { Node } from '../syntax/tree.js';
import { blindTo, type Flow, merge, NOTHING, TRANSFORMATION, through } from './flow.js';

export interface Value {
  flow: Flow;
  /** Those of a struct, or of the structs in an array. */
  fields?: Column[];
  /** The SQL made the struct, so each field has a flow of its own. */
  built?: boolean;
  /** The SQL made an array, whose elements have the fields. */
  array?: boolean;
  computedBy?: Computation;
}

/** The last expression that a value went through, or those of the branches that it may have come by. */
export type Computation = { node: Node; flow: Flow } | readonly Computation[];

export interface Column extends Value {
  /** Empty for an expression with no alias. */
  name: string;
}

/** Columns that no schema lists. */
export interface UnlistedColumns {
  /** There may be some. Otherwise a full schema says that there are none, though it may be stale. */
  open: boolean;
  /** Whose they are, for a message. */
  label: string;
  /** The tables that they come from. */
  blind: Flow;
  /** In lower case, the names that a star left out. */
  without: ReadonlySet<string>;
  find(name: string): Value;
}

export type Item = Column | UnlistedColumns;

export interface Relation {
  items: Item[];
  /** The tables that it reads, and the keys that decide its rows. */
  rows: Flow;
}

export function isColumn(item: Item): item is Column {
  return 'name' in item;
}

export function isUnlisted(item: Item): item is UnlistedColumns {
  return !isColumn(item);
}

export function isOpen(item: Item): item is UnlistedColumns {
  return isUnlisted(item) && item.open;
}

export function sameName(a: string, b: string): boolean {
  return a === b || a.toLowerCase() === b.toLowerCase();
}

const indexes = new WeakMap<readonly Item[], Map<string, Column[]>>();

/** Case counts only between columns that differ in nothing else. The list must not change afterwards. */
export function columnsNamed(items: readonly Item[], name: string): Column[] {
  let index = indexes.get(items);
  if (!index) {
    index = groupBy(items.filter(isColumn), (column) => column.name.toLowerCase());
    indexes.set(items, index);
  }
  const alike = index.get(name.toLowerCase()) ?? [];
  if (alike.length < 2) return alike;
  const exact = alike.filter((column) => column.name === name);
  return exact.length === 1 ? exact : alike;
}

/** Columns of any name, all made from one flow. */
export function unlistedColumns(label: string, flow: Flow): UnlistedColumns {
  return { open: true, label, blind: blindTo([flow]), without: new Set(), find: () => ({ flow }) };
}

export function without(rest: UnlistedColumns, names: readonly string[]): UnlistedColumns {
  return { ...rest, without: new Set([...rest.without, ...names.map((name) => name.toLowerCase())]) };
}

/** All that is in the items, with blindness for what is not listed. */
export function flowOf(items: readonly Item[]): Flow {
  return merge(items.map((item) => (isColumn(item) ? item.flow : item.open ? item.blind : NOTHING)));
}

/** The columns whose positions are certain: those before the first that are not listed. */
export function leading(items: readonly Item[]): Column[] {
  const end = items.findIndex(isOpen);
  return (end < 0 ? items : items.slice(0, end)).filter(isColumn);
}

/** Places items at some positions, from both ends if there are exactly that many. What cannot be placed is `lost`. */
export function place(
  items: readonly Item[],
  width: number,
  exact: boolean,
): { placed: (Column | undefined)[]; lost: Item[] } {
  const first = leading(items);
  const last = exact && items.some(isOpen) ? leading(items.toReversed()) : [];
  const placed = Array.from({ length: width }, (_, index) => first[index] ?? last[width - 1 - index]);
  const used = new Set<Item | undefined>(placed);
  return { placed, lost: items.filter((item) => (isColumn(item) ? !used.has(item) : item.open)) };
}

/** A value that is any one of several. */
export function either(values: readonly Value[]): Value {
  const filled = values.filter((value) => value.flow.size > 0);
  const flow = merge(filled.map((value) => value.flow));
  const computations = filled.map((value) => value.computedBy).filter(isDefined);
  const computedBy = computations.length > 1 ? computations : computations[0];
  // A constant may be the one that names the fields. If it has another shape, it brings nothing and can be left out.
  const shaped = values.filter((value) => value.flow.size > 0 || value.fields);
  return { flow, computedBy, ...(commonShape(shaped) ?? commonShape(filled)) };
}

/** A field that has no name of its own takes that of the first value's. */
function commonShape(values: readonly Value[]): Omit<Value, 'flow'> | undefined {
  const { fields, array } = values[0] ?? {};
  const alike = (other: Value): boolean =>
    !other.array === !array &&
    other.fields?.length === fields?.length &&
    !!other.fields?.every(({ name }, i) => sameName(name, fields?.[i]?.name ?? '') || name === unnamedField(i));
  if (!fields || !values.every(alike)) return undefined;
  return {
    array,
    built: values.some((value) => value.built),
    fields: fields.map(({ name }, i) => ({ ...either(values.flatMap((value) => value.fields?.[i] ?? [])), name })),
  };
}

/** As PostgreSQL numbers them. */
export function unnamedField(index: number): string {
  return `f${index + 1}`;
}

/** The same shape after an operation that keeps it, such as a cast to JSON. */
export function reshaped(value: Value, mark: number = TRANSFORMATION): Value {
  const fields = value.fields?.map((field) => ({ ...reshaped(field, mark), name: field.name }));
  return { flow: through(value.flow, mark), fields, built: value.built, array: value.array };
}

/** With more that flows into it, and so into each of its fields. */
export function withFlow<V extends Value>(value: V, more: Flow): V {
  if (more.size === 0) return value;
  return { ...value, flow: merge([value.flow, more]), fields: value.fields?.map((field) => withFlow(field, more)) };
}

/** Where the fields are not known, as in stored JSON, a part is made from the whole. */
export function fieldOf(value: Value, name: string): Value {
  // ClickHouse numbers the fields of a tuple, as in `t.1`.
  const found = columnsNamed(value.fields ?? [], /^\d+$/.test(name) ? unnamedField(Number(name) - 1) : name);
  return found.length > 1 ? either(found) : (found[0] ?? { flow: through(value.flow, TRANSFORMATION) });
}
