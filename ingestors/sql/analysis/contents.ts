// The contents of a variable, a cursor or a temporary table, and how they combine after branches and loops.
import { unique } from '../../../src/base/collections.js';
import { type Flow, merge, NOTHING, sameFlow } from './flow.js';
import {
  type Column,
  columnsNamed,
  either,
  flowOf,
  type Item,
  isColumn,
  isOpen,
  type Relation,
  type UnlistedColumns,
  unlistedColumns,
  type Value,
} from './relation.js';

/** Stands for an unknown piece of a string. It is a letter, so that it can be part of a name. */
export const PLACEHOLDER = 'ǂ';
const MOST_TEXTS = 8;
const LONGEST_TEXT = 100_000;

/** A single value is a relation of one column with no name. */
export interface Contents extends Relation {
  /** The strings that a single value may be, for dynamic SQL. Absent if nothing is known of them. */
  texts?: readonly string[];
  /** The statement that creates this table may not have run. */
  mayBeAbsent?: boolean;
  /** The columns are matched by position and not by name, as those of a cursor are. */
  byPosition?: boolean;
}

export const EMPTY: Contents = { items: [{ name: '', flow: NOTHING }], rows: NOTHING, texts: [] };

export function single(value: Value, rows: Flow = NOTHING, texts?: readonly string[]): Contents {
  return { items: [{ ...value, name: '' }], rows, texts };
}

export function isSingle({ items }: Relation): boolean {
  return items.length === 1 && (items[0] as Column).name === '';
}

/** A relation whose columns may have any name and position, and all have one flow. */
export function anyColumns(flow: Flow): Relation {
  return { items: [unlistedColumns('what is not followed', flow)], rows: NOTHING };
}

/** A relation as one value: its only column, or else its row. */
export function valueOf({ items }: Relation): Value {
  const columns = items.filter(isColumn);
  if (items.some(isOpen)) return { flow: flowOf(items) };
  return columns.length === 1 ? (columns[0] as Column) : { flow: flowOf(items), fields: columns, built: true };
}

/**
 * Keeps a list of strings within the limits. Too many are joined into one with placeholders, which keeps their names.
 */
export function boundedTexts(texts: readonly string[]): string[] {
  const distinct = unique(texts);
  const fits = distinct.length <= MOST_TEXTS && distinct.every(({ length }) => length <= LONGEST_TEXT);
  if (fits) return distinct;
  const whole = distinct.map((text) => `${text} ${PLACEHOLDER}`).join(';');
  return [whole.length > LONGEST_TEXT ? `${PLACEHOLDER};${whole.slice(0, LONGEST_TEXT / 2)}` : whole];
}

function eitherRest(a: UnlistedColumns, b: UnlistedColumns): UnlistedColumns {
  if (a === b || !b.open) return a;
  if (!a.open) return b;
  return {
    ...a,
    blind: merge([a.blind, b.blind]),
    without: new Set(),
    find: (name) => either([a.find(name), b.find(name)]),
  };
}

/** Merges the columns of two relations, matching them by name. */
function eitherItems(a: readonly Item[], b: readonly Item[]): Item[] {
  const [restA, restB] = [a.find(isOpen), b.find(isOpen)];
  const join = (column: Column, other: Value | undefined): Column =>
    !other || other === column ? column : { ...either([column, other]), name: column.name };
  const rest = restA && restB && b.filter(isOpen).reduce(eitherRest, a.filter(isOpen).reduce(eitherRest));
  const own = a.map((item, index) => {
    if (!isColumn(item)) return (item.open && rest) || item;
    const twin = b[index];
    const same = twin && isColumn(twin) && twin.name === item.name ? twin : columnsNamed(b, item.name)[0];
    return join(item, same ?? restB?.find(item.name));
  });
  const others = b.filter((item) => (isColumn(item) ? columnsNamed(a, item.name).length === 0 : item.open && !restA));
  return [...own, ...others.map((item) => (isColumn(item) ? join(item, restA?.find(item.name)) : item))];
}

/** The contents after either of two branches may have run. */
export function eitherContents(a: Contents | undefined, b: Contents | undefined): Contents | undefined {
  if (a === b) return a;
  if (!a || !b) return { ...((a ?? b) as Contents), mayBeAbsent: true };
  if (a === EMPTY || b === EMPTY) return a === EMPTY ? b : a;
  if (a.byPosition) return { ...eitherResult(a, b), byPosition: true };
  const mixed = isSingle(a) !== isSingle(b);
  return {
    items: eitherItems(mixed ? asRow(a) : a.items, mixed ? asRow(b) : b.items),
    rows: merge([a.rows, b.rows]),
    texts: (a.texts ?? b.texts) && boundedTexts([...(a.texts ?? [PLACEHOLDER]), ...(b.texts ?? [PLACEHOLDER])]),
    mayBeAbsent: a.mayBeAbsent || b.mayBeAbsent,
  };
}

/** The columns of a record. A single value may be a struct, or a row of which nothing is known. */
export function asRow(contents: Relation): Item[] {
  if (!isSingle(contents)) return contents.items;
  const { fields, flow } = contents.items[0] as Column;
  return fields ?? (flow.size === 0 ? [] : anyColumns(flow).items);
}

/** Merges the results of two queries, matching their columns by position. */
export function eitherResult(a: Relation | undefined, b: Relation): Relation {
  if (!a || a === b) return b;
  const rows = merge([a.rows, b.rows]);
  if (a.items.some(isOpen) || b.items.some(isOpen)) return { items: eitherItems(asRow(a), asRow(b)), rows };
  const [first, second] = [a.items.filter(isColumn), b.items.filter(isColumn)];
  const items = (first.length >= second.length ? first : second).map(({ name }, index) => ({
    ...either([first[index], second[index]].flatMap((column) => column ?? [])),
    name,
  }));
  return { items, rows };
}

function sameItem(a: Item, b: Item | undefined): boolean {
  if (!b || !isColumn(a) || !isColumn(b)) return !!b && sameFlow(flowOf([a]), flowOf([b]));
  return sameFlow(a.flow, b.flow) && sameItems(a.fields ?? [], b.fields ?? []);
}

function sameItems(a: readonly Item[], b: readonly Item[]): boolean {
  return a.length === b.length && a.every((item, index) => sameItem(item, b[index]));
}

/** Whether another round of a loop could add nothing. A string with a placeholder counts as unchanged. */
export function isStable(before: Contents | undefined, after: Contents | undefined): boolean {
  if (!before || !after || before === after) return before === after;
  const isOpenText = before.texts?.some((text) => text.includes(PLACEHOLDER)) ?? true;
  const sameTexts = isOpenText || before.texts?.length === after.texts?.length;
  return sameTexts && sameFlow(before.rows, after.rows) && sameItems(before.items, after.items);
}

/** A string that still changes after a round is being appended to. It gets a placeholder, so that the loop ends. */
export function widened(before: Contents | undefined, after: Contents | undefined): Contents | undefined {
  const texts = after?.texts;
  if (!texts || texts.length === before?.texts?.length || texts.some((text) => text.includes(PLACEHOLDER))) {
    return after;
  }
  return { ...after, texts: boundedTexts([...texts, `${texts.at(-1)} ${PLACEHOLDER}`]) };
}
