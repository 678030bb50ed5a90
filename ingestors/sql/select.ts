import type { Surroundings } from './analysis.js';
import { evaluate, exclude, expandStar, flowIn } from './expression.js';
import { AGGREGATION, COUNT, FILTER, type Flow, GROUP_BY, JOIN, merge, NOTHING, SORT, through } from './flow.js';
import { addLateralViews, readFrom } from './from.js';
import { markOf, plainName } from './functions.js';
import { columnsNamed, flowOf, type Item, isColumn, leading, type Relation } from './relation.js';
import { Scope } from './scope.js';
import { type Body, bare, bodyOf, calledName, isQuery, kindOf, type Node, pathOf } from './tree.js';

export function readSelect(select: Body<'select'>, around: Surroundings): Relation {
  const scope = new Scope(around);
  scope.windows = select.windows ?? [];
  readFrom(select.from?.expressions ?? [], select.joins, scope);
  addLateralViews(select.lateral_views, scope);
  if (select.connect) scope.items = [...scope.items, { name: 'level', flow: NOTHING }];

  scope.clause = 'select';
  const projections = select.expressions.map((node) => ({ node, items: project(bare(node), scope) }));
  const items = exclude(
    projections.flatMap((each) => each.items),
    (select.exclude ?? []).flatMap((node) => pathOf(node)?.at(-1) ?? []),
    scope,
  );

  scope.clause = 'where';
  for (const condition of [select.where_clause?.this, select.prewhere]) addFilter(condition, scope);
  scope.rows.push(through(flowIn(select.connect, scope), JOIN));

  scope.clause = 'later';
  const groups = select.group_by?.expressions ?? [];
  const keys =
    select.group_by?.all && groups.length === 0
      ? projections.filter(({ node }) => !aggregates(node)).map((each) => flowOf(each.items))
      : groups.map((node) => ordinal(node, items) ?? flowIn(node, scope));
  scope.rows.push(through(merge(keys), GROUP_BY));
  scope.rows.push(through(merge((select.distinct_on ?? []).map((node) => sortKey(node, items, scope))), GROUP_BY));
  scope.rows.push(through(flowIn([select.having?.this, select.qualify?.this], scope), FILTER));
  addOrder([select.order_by, select.sort_by, select.cluster_by], items, scope);

  const rows = scope.analysis.charge(merge(scope.rows));
  const asOneValue = select.kind === 'STRUCT' || !!select.for_json?.length || !!select.for_xml?.length;
  return { items: asOneValue && around.parent ? [{ ...scope.row(items), name: '' }] : items, rows };
}

export function project(node: Node, scope: Scope): Item[] {
  const starred = expandStar(node, scope);
  if (starred) return starred;
  const { analysis } = scope;
  // T-SQL also writes an alias as `name = value`.
  const assigned = /^(?:tsql|fabric)$/.test(analysis.dialect.name) ? bodyOf(node, 'eq') : undefined;
  const alias = bodyOf(node, 'alias');
  const value = evaluate(assigned?.right ?? node, scope);
  const names = alias?.column_aliases.length
    ? alias.column_aliases
    : alias
      ? [alias.alias]
      : assigned && pathOf(assigned.left);
  if (!names) return [{ ...value, name: impliedName(node, value, scope) }];
  const columns = names.map((name) => ({ ...value, name: analysis.spell(name) }));
  for (const column of columns) scope.aliases.set(column.name.toLowerCase(), column);
  return columns;
}

/** The name that the engine gives an expression with no alias, where that is certain. */
function impliedName(wrapped: Node, value: object, scope: Scope): string {
  const node = bare(wrapped);
  const { analysis } = scope;
  const last = bodyOf(node, 'dot')?.field ?? bodyOf(node, 'column')?.name;
  const found = 'name' in value ? String(value.name) : '';
  if (last) return found.toLowerCase() === last.name.toLowerCase() ? found : analysis.spell(last);
  if (!analysis.dialect.oneDatabase) return '';
  if ('cast' in node) return impliedName(node.cast.this, value, scope);
  if ('window_function' in node) return impliedName(node.window_function.this, value, scope);
  if (isQuery(node)) return found;
  return 'function' in node || 'coalesce' in node || 'case' in node || aggregates(node, false) ? calledName(node) : '';
}

function aggregates(tree: unknown, deep: boolean = true): boolean {
  if (typeof tree !== 'object' || tree === null) return false;
  const node = tree as Node;
  if (!Array.isArray(tree) && Object.keys(tree).length === 1) {
    if (isQuery(node)) return false;
    if ('window_function' in node || markOf(plainName(calledName(node)), kindOf(node)) & (AGGREGATION | COUNT)) {
      return true;
    }
  }
  return deep && Object.values(tree).some((child) => aggregates(child));
}

/** In WHERE, an equality between the columns of two sources is a join. */
export function addFilter(condition: Node | null | undefined, scope: Scope): void {
  const pending = condition ? [condition] : [];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const node = bare(next);
    if ('and' in node) pending.push(node.and.right, node.and.left);
    else scope.rows.push(through(flowIn(node, scope), joins(node, scope) ? JOIN : FILTER));
  }
}

function joins(node: Node, scope: Scope): boolean {
  if (!('eq' in node)) return false;
  const [left, right] = [node.eq.left, node.eq.right].map((side) => {
    const names = pathOf(bare(side))?.map(({ name }) => name) ?? [];
    return names.length > 1 ? scope.source(names.slice(0, -1)) : names[0] && scope.sourceListing(names[0]);
  });
  return !!left && !!right && left !== right;
}

/** The flow of `GROUP BY 2`. */
function ordinal(node: Node, items: readonly Item[]): Flow | undefined {
  const literal = bodyOf(node, 'literal');
  if (literal?.literal_type !== 'number') return undefined;
  return leading(items)[Number(literal.value) - 1]?.flow ?? flowOf(items.filter((item) => !isColumn(item)));
}

/** Here a name of the select list hides a column of FROM. */
function sortKey(node: Node, items: readonly Item[], scope: Scope): Flow {
  const [name, ...more] = pathOf(node) ?? [];
  const [output] = name && more.length === 0 ? columnsNamed(items, name.name) : [];
  if (output) return output.flow;
  if (name && !name.quoted && name.name.toLowerCase() === 'all') return flowOf(items);
  return ordinal(node, items) ?? flowIn(node, scope);
}

export function addOrder(
  clauses: readonly (Pick<Body<'order_by'>, 'expressions'> | null | undefined)[],
  items: readonly Item[],
  scope: Scope,
): void {
  const keys = clauses.flatMap((clause) => clause?.expressions ?? []);
  scope.rows.push(through(merge(keys.map((key) => sortKey(key.this, items, scope))), SORT));
}
