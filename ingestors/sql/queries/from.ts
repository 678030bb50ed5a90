// Fills a scope with what FROM and its joins name.

import { blindTo, CONDITIONAL, type Flow, JOIN, merge, splitRows, through } from '../analysis/flow.js';
import {
  type Column,
  columnsNamed,
  either,
  flowOf,
  type Item,
  isColumn,
  isOpen,
  reshaped,
  sameName,
  withFlow,
} from '../analysis/relation.js';
import { readTable, renamed, reportUnplaced, unknownRelation } from '../analysis/tables.js';
import { isTsql } from '../syntax/dialects.js';
import { locationIn } from '../syntax/locations.js';
import {
  type Body,
  bare,
  bodyOf,
  calledName,
  type Identifier,
  identifier,
  isQuery,
  itemsOf,
  kindOf,
  membersOf,
  type Node,
  nodesIn,
  partsOf,
  pathOf,
  split,
  stringOf,
} from '../syntax/tree.js';
import { flowIn, valueOf } from './expression.js';
import { matchRecognize, pivot, unpivot } from './pivots.js';
import { Scope } from './scope.js';
import { elementsOf, type Generated, tableFunction } from './table-functions.js';
import { visit, visitAll, visitColumns } from './unvisited.js';

type Join = Body<'join'>;

interface Naming {
  alias?: Identifier | null;
  column_aliases?: Identifier[];
  /** The source comes after LATERAL or APPLY, so it can refer to the sources before it. */
  lateral?: boolean;
}

export function readFrom(tables: readonly Node[], joins: readonly Join[], scope: Scope): void {
  let before: Item[] = [];
  let left: Item[] = [];
  for (const table of tables) {
    before = scope.items;
    left = addSource(table, scope);
    // The first table's list is reused and not copied, since `columnsNamed` caches an index for each list.
    scope.items = before.length > 0 ? [...before, ...left] : left;
    scope.analysis.spend(before.length);
  }
  // A join binds more tightly than a comma.
  for (const join of joins) {
    if (join.kind === 'Implicit') [before, left] = [scope.items, []];
    left = addJoin(join, left, before, scope);
    scope.analysis.spend(scope.items.length);
  }
}

export function addLateralViews(views: readonly Body<'lateral_view'>[], scope: Scope): void {
  for (const view of views) {
    scope.items = [...scope.items, ...addSource(view.this, scope, { ...view, alias: view.table_alias })];
  }
}

function addJoin(join: Join, left: Item[], before: Item[], scope: Scope): Item[] {
  const lateral = /Apply|Lateral/.test(join.kind);
  const right = join.kind.endsWith('Array') ? arrayJoin(join.this, scope) : addSource(join.this, scope, { lateral });
  const natural = join.kind.startsWith('Natural');
  const names = natural ? commonNames(left, right, scope) : join.using.map((name) => scope.analysis.spell(name));
  const shared = names.map((name): Column => {
    const sides = [scope.within(left, name), scope.within(right, name)] as const;
    scope.rows.push(through(either(sides).flow, JOIN));
    scope.analysis.types?.common('USING', [sides[0].type, sides[1].type]);
    const value = /Full|^Outer$/.test(join.kind) ? either(sides) : sides[/Right/.test(join.kind) ? 1 : 0];
    return { ...value, name: columnsNamed(left, name)[0]?.name ?? name };
  });
  const others = (items: Item[]): Item[] => {
    if (names.length === 0) return items;
    return items.filter((item) => !isColumn(item) || !names.some((name) => sameName(name, item.name)));
  };
  let joined = [...shared, ...others(left), ...others(right)];
  scope.items = [...before, ...joined];
  scope.rows.push(through(flowIn([join.on, join.match_condition], scope), JOIN));

  if (/Semi|Anti/.test(join.kind)) joined = join.kind.startsWith('Right') ? right : left;
  for (const clause of join.pivots ?? []) joined = pivoted(clause, joined, scope);
  scope.items = [...before, ...joined];
  return joined;
}

function commonNames(left: Item[], right: Item[], scope: Scope): string[] {
  const open = [...left, ...right].filter(isOpen);
  if (open.length > 0) {
    reportUnplaced(open, scope.analysis);
    scope.rows.push(blindTo([flowOf(left), flowOf(right)]));
  }
  return left
    .filter(isColumn)
    .map(({ name }) => name)
    .filter((name) => columnsNamed(right, name).length > 0);
}

/** ClickHouse's ARRAY JOIN. Without an alias, the element takes the array's name and flow. */
function arrayJoin(node: Node, scope: Scope): Item[] {
  return itemsOf(node).flatMap((each) => {
    const alias = bodyOf(each, 'alias');
    const { flow } = reshaped({ flow: flowIn(each, scope) });
    return alias ? [{ name: alias.alias.name, flow }] : [];
  });
}

/** Adds one item of FROM to the scope's sources, and returns its columns. */
export function addSource(wrapped: Node, scope: Scope, outer: Naming = {}): Item[] {
  const node = bare(wrapped);
  const wrapper = unwrapped(node, outer);
  if (wrapper) return addSource(wrapper.node, scope, wrapper.naming);
  const { alias, column_aliases: names = [] } =
    outer.alias || outer.column_aliases?.length ? outer : (membersOf(node) as Naming);
  const add = (items: Item[], name: string[] = [], value?: Generated['value']): Item[] => {
    scope.sources.push({ name: alias?.name ? [alias.name] : name, items, value });
    return items;
  };
  const addRelation = ({ items, rows, value }: Generated, name?: string[], list: Identifier[] = names): Item[] => {
    const { values, keys } = splitRows(scope.analysis.charge(rows));
    scope.rows.push(keys);
    visitColumns(items, scope.analysis);
    // Each side of a self-join needs column objects of its own, or the two could not be told apart.
    const isShared = scope.sources.some((source) => source.items[0] === items[0]);
    if (isShared || values.size > 0 || list.length > 0) scope.analysis.spend(items.length);
    const own = isShared || values.size > 0 ? copies(items, values) : items;
    return add(renamed(own, list, scope.analysis), name, value && withFlow(value, values));
  };

  // Redshift's `o.items AS item AT position`.
  if ('at_index' in node && node.at_index.expression) {
    const items = addSource(node.at_index.this, scope);
    const name = pathOf(node.at_index.expression)?.[0]?.name ?? '';
    return [...items, { name, flow: through(flowOf(items.filter(isColumn)), CONDITIONAL) }];
  }
  const name = filesIn(node) ?? tableName(node, scope);
  if (name) {
    visit(node);
    // BigQuery and Redshift unnest an array by naming it: `FROM orders o, o.items`.
    const isArray =
      scope.analysis.dialect.structs && name.length > 1 && scope.source([name[0]?.name ?? ''])?.name.length === 1;
    if (isArray) return add(elementsOf(scope.resolve(name), (alias ?? name.at(-1))?.name ?? '', scope));
    // Table hints, time travel clauses and the options of a file reader move no values.
    visitAll(membersOf(node));
    const parts = name.map((part) => part.name);
    return addRelation(readTable(name, scope), parts);
  }
  if ('joined_table' in node || ('subquery' in node && !isQuery(bare(node.subquery.this)))) {
    const { left, joins } = 'joined_table' in node ? node.joined_table : { left: node.subquery.this, joins: [] };
    const outside = scope.items;
    let items = addSource(left, scope);
    scope.items = [...outside, ...items];
    for (const join of joins) items = addJoin(join, items, outside, scope);
    scope.items = outside;
    return add(renamed(items, names, scope.analysis));
  }
  if (isQuery(node)) {
    return addRelation(scope.analysis.query(node, outer.lateral || seesSiblings(node, scope) ? scope : scope.parent));
  }
  const reshaping = bodyOf(node, 'pivot') ?? bodyOf(node, 'unpivot') ?? bodyOf(node, 'match_recognize');
  if (reshaping?.this) {
    const inner = new Scope(scope.parent, scope.rows);
    return pivoted(node, addSource(reshaping.this, inner), scope, inner, alias);
  }
  if ('subscript' in node) return add(elementsOf(valueOf(node, scope), alias?.name ?? '', scope));
  if ('table_sample' in node && node.table_sample.this) return addSource(node.table_sample.this, scope, outer);
  if (/^(?:raw|stage_reference|parameter|placeholder|literal)$/.test(kindOf(node))) {
    scope.analysis.gap('UNSUPPORTED', 'FROM reads a stage, a file or a parameter, which is not followed.');
    return addRelation(unknownRelation('a source in FROM'));
  }
  return addRelation(tableFunction(node, alias?.name ?? '', names, scope), calledName(node).split('.').slice(-1), []);
}

/** Strips an alias or LATERAL from a source, and returns the names that they give it. */
function unwrapped(node: Node, outer: Naming): { node: Node; naming: Naming } | undefined {
  if ('alias' in node) return { node: node.alias.this, naming: { ...node.alias, lateral: outer.lateral } };
  if ('lateral' in node) {
    const { this: inner, alias, column_aliases: names = [] } = node.lateral;
    const naming = alias ? { alias: identifier(alias), column_aliases: names.map((name) => identifier(name)) } : outer;
    return { node: inner, naming: { ...naming, lateral: true } };
  }
  // The parser gives `f(x) AS t (a int)` as a pair.
  const [inner, second] = bodyOf(node, 'tuple')?.expressions ?? [];
  const typed = bodyOf(second, 'table_alias');
  if (!inner || !typed) return undefined;
  const names = typed.columns.flatMap((column) => bodyOf(column, 'column_def')?.name ?? pathOf(column) ?? []);
  return { node: inner, naming: { alias: bodyOf(typed.this, 'identifier'), column_aliases: names } };
}

/** Copies columns, and adds the flow `more` to each. */
function copies(items: readonly Item[], more: Flow): Item[] {
  const copy = (item: Item): Item => {
    if (isColumn(item)) return { ...withFlow(item, more) };
    return { ...item, blind: merge([item.blind, more]), find: (name) => withFlow(item.find(name), more) };
  };
  const made = new Map(items.map((item) => [item, copy(item)]));
  return items.map((item) => made.get(item) as Item);
}

/** Whether a subquery is lateral. The parser does not always say, but one that names an earlier source must be. */
function seesSiblings(node: Node, scope: Scope): boolean {
  if (scope.sources.length === 0) return false;
  const names = (each: Node): boolean => {
    scope.analysis.spend(1);
    const table = bodyOf(each, 'column')?.table;
    if (table) return scope.sources.some(({ name }) => sameName(name.at(-1) ?? '', table.name));
    return nodesIn(membersOf(each)).some(names);
  };
  const subquery = bodyOf(node, 'subquery');
  const isAlways = scope.analysis.dialect.name === 'duckdb' || 'values' in (subquery?.this ?? node);
  return isAlways || !!subquery?.lateral || names(node);
}

/** `FROM 's3://…'`, ``FROM parquet.`s3://…` ``, or a function such as `read_parquet('s3://…')`. */
function filesIn(node: Node): Identifier[] | undefined {
  const [table, call] = [bodyOf(node, 'table'), bodyOf(node, 'function')];
  const isReader = /^(?:read_(?:parquet|csv|n?d?json|files)(?:_auto)?|(?:parquet|delta|iceberg)_scan)$/i.test(
    call?.name ?? '',
  );
  const text = table?.name.name ?? bodyOf(isReader ? call?.args[0] : node, 'literal')?.value;
  return typeof text === 'string' ? locationIn(text) : undefined;
}

function tableName(node: Node, scope: Scope): Identifier[] | undefined {
  const table = bodyOf(node, 'table');
  const call = bodyOf(table?.identifier_func ?? node, 'function');
  const text = /^(?:identifier|table|query_table)$/i.test(call?.name ?? '') ? stringOf(call?.args[0]) : undefined;
  if (text !== undefined) return split(identifier(text));
  // The parser takes T-SQL's table variable for a stage.
  const variable = isTsql(scope.analysis.dialect) && bodyOf(node, 'stage_reference')?.name;
  if (variable) return [identifier(variable)];
  return table ? partsOf(table) : pathOf(node)?.flatMap(split);
}

function pivoted(node: Node, source: Item[], scope: Scope, inner: Scope = scope, given?: Identifier | null): Item[] {
  inner.items = source;
  const clause = bodyOf(node, 'pivot') ?? bodyOf(node, 'unpivot');
  let made = source;
  if ('pivot' in node) made = pivot(node.pivot, inner);
  else if ('unpivot' in node) made = unpivot(node.unpivot, inner);
  else if ('match_recognize' in node) made = matchRecognize(node.match_recognize, inner);
  const items = renamed(made, clause?.alias_columns ?? [], scope.analysis);
  const alias = given ?? clause?.alias;
  scope.sources.push({ name: alias ? [alias.name] : (inner.sources[0]?.name ?? []), items });
  return items;
}
