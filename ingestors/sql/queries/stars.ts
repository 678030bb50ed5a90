// Expands `*` with its modifiers, and `COLUMNS(…)`, into columns.
import { getOrAdd } from '../../../src/base/collections.js';
import { OPAQUE, TRANSFORMATION, through } from '../analysis/flow.js';
import {
  type Column,
  columnsNamed,
  type Item,
  isColumn,
  isOpen,
  isUnlisted,
  sameName,
  unlistedColumns,
  type Value,
  without,
} from '../analysis/relation.js';
import { STAR_FILTER, STAR_SOURCE } from '../repairs/stars.js';
import {
  type Body,
  bare,
  bodyOf,
  type Identifier,
  identifier,
  isQuery,
  kindOf,
  membersOf,
  type Node,
  nodesIn,
  pathOf,
  split,
  stringOf,
} from '../syntax/tree.js';
import { likePattern, regexOf } from './name-patterns.js';
import { structOf } from './nested-values.js';
import { Scope } from './scope.js';
import { visit } from './unvisited.js';

type Evaluate = (node: Node, scope: Scope) => Value;

const HAS_COLUMNS = /^(?:duckdb|clickhouse|generic)$/;
const STARS = new Set(['star', 'dot', 'apply', 'columns', 'function']);

/** The columns that a node expands to, or undefined if it is no star. */
export function expandStar(node: Node, scope: Scope, evaluate: Evaluate): Item[] | undefined {
  if (!STARS.has(kindOf(node))) return undefined;
  if ('star' in node) return withModifiers(visit(node).star, scope, evaluate);
  if ('dot' in node) {
    return node.dot.field.name === '*' ? fieldsOf(evaluate(node.dot.this, scope), 'a struct') : undefined;
  }
  if ('apply' in node) return applied(node.apply, scope, evaluate);
  const selector = selectorOf(node, scope);
  return selector && (expandStar(selector, scope, evaluate) ?? chosen(scope.items, selector, scope));
}

/** The argument of `COLUMNS(…)`. */
function selectorOf(node: Node, scope: Scope): Node | undefined {
  if ('columns' in node) return node.columns.this;
  const call = bodyOf(node, 'function');
  return call && /^columns$/i.test(call.name) && HAS_COLUMNS.test(scope.analysis.dialect.name)
    ? call.args[0]
    : undefined;
}

/** In DuckDB, an expression around `COLUMNS(…)` is repeated for each column. */
export function expandAround(node: Node, scope: Scope, evaluate: Evaluate): Item[] | undefined {
  const selectors = HAS_COLUMNS.test(scope.analysis.dialect.name) ? selectorsIn(node, scope) : [];
  const [first] = selectors;
  if (!first || scope.analysis.dialect.name === 'clickhouse') return undefined;
  const lists = selectors.map((selector) => expandStar(selector, scope, evaluate) ?? []);
  const pattern = regexOf(stringOf(selectorOf(first, scope)) ?? '');
  const alias = bodyOf(node, 'alias')?.alias.name;
  const items = (lists[0] ?? []).map((item, index): Item => {
    const valueAt = (other: Item | undefined): Value =>
      other && isColumn(other) ? other : { flow: other?.blind ?? OPAQUE };
    scope.selected = new Map(selectors.map((selector, which) => [selector, valueAt(lists[which]?.[index])]));
    const value = evaluate(node, scope);
    if (!isColumn(item)) return item.open ? unlistedColumns(item.label, value.flow) : item;
    // In an alias, `\0` is the column's name and `\1` the pattern's first group.
    const groups = [item.name, ...(pattern?.exec(item.name)?.slice(1) ?? [])];
    const name = alias?.replace(/\\(\d)/g, (_, group: string) => groups[Number(group)] ?? '');
    return { ...value, name: name ?? item.name };
  });
  scope.selected = undefined;
  return items;
}

function selectorsIn(node: Node, scope: Scope): Node[] {
  if ('column' in node || 'literal' in node || isQuery(node) || bodyOf(node, 'columns')?.unpack) return [];
  return selectorOf(node, scope) ? [node] : nodesIn(membersOf(node)).flatMap((child) => selectorsIn(child, scope));
}

/** Spark can take a quoted name for a pattern, as in `(id)?+.+`, which is all columns but `id`. */
export function expandPattern(node: Node, scope: Scope): Item[] | undefined {
  const column = bodyOf(node, 'column');
  const names = /^\((\w+(?:\|\w+)*)\)\?\+\.\+$/.exec(column?.name.name ?? '')?.[1];
  if (names === undefined) return undefined;
  visit(node);
  const all = (column?.table && scope.source([column.table.name])?.items) ?? scope.items;
  const excluded = names.split('|').map((name) => identifier(name));
  return exclude(all, excluded, scope);
}

function chosen(items: readonly Item[], selector: Node, scope: Scope): Item[] {
  const accepts = nameTest(selector);
  if (accepts) return items.filter((item) => !isColumn(item) || accepts(item.name));
  scope.analysis.gap('UNSUPPORTED', 'An expression chooses its columns in a way that is not followed.');
  return [unlistedColumns('a choice of columns', OPAQUE)];
}

/** Turns a pattern, a list of names or a condition into a test on column names. Other forms give undefined. */
function nameTest(wrapped: Node): ((name: string) => boolean) | undefined {
  const node = bare(bodyOf(wrapped, 'lambda')?.body ?? wrapped);
  const operands = nodesIn(membersOf(node));
  if ('not' in node || 'and' in node || 'or' in node) {
    const [left, right] = operands.map(nameTest);
    if ('not' in node) return left && ((name) => !left(name));
    return left && right && ((name) => ('and' in node ? left(name) && right(name) : left(name) || right(name)));
  }
  if ('array_func' in node) {
    const names = operands.map(stringOf);
    return names.includes(undefined) ? undefined : (name) => names.some((other) => sameName(name, other ?? ''));
  }
  const [subject, given, ...more] = operands;
  const text = stringOf(subject && 'column' in subject && more.length === 0 ? given : node);
  if (text === undefined) return undefined;
  if (subject) visit(subject);
  const isLike = 'like' in node || 'i_like' in node;
  const source = isLike
    ? likePattern(text)
    : 'similar_to' in node
      ? `^(?:${text})$`
      : 'literal' in node
        ? text
        : undefined;
  const regex = source === undefined ? undefined : regexOf(source, 'i_like' in node);
  return regex && ((name) => regex.test(name) !== !!membersOf(node).not);
}

/** Expands ClickHouse's `* APPLY (f)`. The resulting columns have no usable names. */
function applied({ this: star, expression }: Body<'apply'>, scope: Scope, evaluate: Evaluate): Item[] | undefined {
  const lambda = bodyOf(expression, 'lambda');
  const parameter = lambda?.parameters[0] ?? identifier('x');
  const argument: Node = { column: { name: parameter, table: null, join_mark: false, trailing_comments: [] } };
  const name = pathOf(visit(expression))?.at(-1)?.name ?? '';
  const body = lambda?.body ?? ({ function: { name, args: [argument] } } as Node);
  return expandStar(bare(star), scope, evaluate)?.map((item): Item => {
    if (!isColumn(item)) return item.open ? unlistedColumns(item.label, item.blind) : item;
    const inner = new Scope(scope, scope.rows);
    inner.items = [{ ...item, name: parameter.name }];
    return { ...evaluate(body, inner), name: '' };
  });
}

function withModifiers({ table, except, replace, rename }: Body<'star'>, scope: Scope, evaluate: Evaluate): Item[] {
  const { analysis } = scope;
  const path = table ? split(table) : undefined;
  const source = replace?.find(({ alias }) => alias.name === STAR_SOURCE);
  let all = source ? fieldsOf(evaluate(source.this, scope), 'a struct') : scope.items;
  if (path) all = scope.source(path.map(({ name }) => name))?.items ?? fieldsOf(scope.resolve(path), table?.name ?? '');
  analysis.spend(all.length);
  const filter = replace?.find(({ alias }) => alias.name === STAR_FILTER);
  const kept = exclude(filter ? chosen(all, filter.this, scope) : all, except ?? [], scope);
  const replacements = (replace ?? [])
    .filter((each) => each !== filter && each !== source)
    .map(({ this: value, alias }): Swap => {
      const name = columnsNamed(kept, alias.name)[0]?.name ?? analysis.spell(alias);
      return [name, { ...evaluate(value, scope), name }];
    });
  const replaced = swapped(kept, replacements);
  const renames = (rename ?? []).map(
    ([from, to]): Swap => [from.name, { ...scope.within(replaced, from.name), name: analysis.spell(to) }],
  );
  return swapped(replaced, renames);
}

type Swap = [name: string, column: Column];

function swapped(items: Item[], swaps: readonly Swap[]): Item[] {
  if (swaps.length === 0) return items;
  const successors = new Map(swaps.flatMap(([name, column]) => columnsNamed(items, name).map((old) => [old, column])));
  const names = swaps.flatMap(([name, column]) => [name, column.name]);
  const rests = new Map(items.flatMap((item) => (isColumn(item) ? [] : [[item, without(item, names)] as const])));
  const result = items.map((item) => (isColumn(item) ? successors.get(item) : rests.get(item)) ?? item);
  const unlisted = swaps.filter(([name]) => columnsNamed(items, name).length === 0).map(([, column]) => column);
  // A column that no schema lists has no known position, so unlisted columns are put on both sides of it.
  return unlisted.length === 0 ? result : [...result, ...unlisted, ...[...rests.values()].filter(isOpen)];
}

function fieldsOf(value: Value, label: string): Item[] {
  return value.fields ?? [unlistedColumns(label, through(value.flow, TRANSFORMATION))];
}

/** Applies `* EXCEPT (…)`. Each name is `column`, `table.column` or `struct.field`. */
export function exclude(all: Item[], names: readonly Identifier[], scope: Scope): Item[] {
  if (names.length === 0) return all;
  const paths = new Map<Item, string[][]>();
  const rests = all.filter(isUnlisted);
  for (const name of names) {
    const [first = '', ...more] = name.quoted ? [name.name] : name.name.split('.');
    const source = more.length > 0 ? scope.source([first]) : undefined;
    const path = source ? more : [first, ...more];
    const columns = columnsNamed(source?.items ?? all, path[0] ?? '');
    // The lookup is made only to report a gap if there is no such column.
    if (columns.length === 0 && !rests.some(isOpen)) scope.within(all, path[0] ?? '');
    const meant = [...columns, ...rests.filter((rest) => !source || source.items.includes(rest))];
    for (const item of new Set(meant)) getOrAdd(paths, item, () => []).push(path);
  }
  const remains = new Map([...paths].map(([item, own]) => [item, withoutPaths(item, own)]));
  return all.flatMap((item) => remains.get(item) ?? item);
}

/** Each path starts with the item's own name. */
function withoutPaths(item: Item, paths: readonly string[][]): Item[] {
  const whole = paths.filter((path) => path.length === 1).flat();
  if (!isColumn(item)) return [without(item, whole)];
  if (whole.length > 0) return [];
  if (!item.fields) return [item];
  const fields = item.fields.flatMap((field) => {
    const own = paths.map((path) => path.slice(1)).filter(([name = '']) => sameName(name, field.name));
    return own.length > 0 ? withoutPaths(field, own) : field;
  });
  return [{ ...structOf(fields.filter(isColumn)), name: item.name }];
}
