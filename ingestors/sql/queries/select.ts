import type { Surroundings } from '../analysis/analysis.js';
import {
  AGGREGATION,
  COUNT,
  FILTER,
  type Flow,
  GROUP_BY,
  JOIN,
  merge,
  NOTHING,
  SORT,
  through,
} from '../analysis/flow.js';
import { columnsNamed, flowOf, type Item, isColumn, leading, type Relation } from '../analysis/relation.js';
import { UNPARSED_EXPRESSION } from '../parsing/recovery.js';
import { isTsql } from '../syntax/dialects.js';
import {
  type Body,
  bare,
  bodyOf,
  calledName,
  type Identifier,
  identifier,
  isQuery,
  kindOf,
  membersOf,
  type Node,
  nodesIn,
  pathOf,
  stringOf,
} from '../syntax/tree.js';
import { evaluate, flowIn, windowKeys } from './expression.js';
import { addLateralViews, readFrom } from './from.js';
import { canonicalName, markOf } from './function-kinds.js';
import { Scope } from './scope.js';
import { exclude, expandAround, expandPattern, expandStar } from './stars.js';
import { generatedColumns } from './table-functions.js';
import { visit, visitAll } from './unvisited.js';

const NAMED_AFTER_CALL =
  /^(?:function|method_call|coalesce|case|lower|upper|initcap|replace|reverse|row_number|rank|lag|lead|(?:first|last|nth)_value)$/;

const excludedName = (node: Node): Identifier[] => pathOf(visit(node))?.slice(-1) ?? [];

export function readSelect(select: Body<'select'>, around: Surroundings): Relation {
  const scope = new Scope(around);
  scope.windows = select.windows ?? [];
  readFrom(select.from?.expressions ?? [], select.joins, scope);
  addLateralViews(select.lateral_views, scope);
  if (select.connect) scope.items = [...scope.items, { name: 'level', flow: NOTHING }];

  scope.clause = 'select';
  for (const { alias, this: node } of select.with?.ctes.filter((cte) => isNamedValue(cte, around)) ?? []) {
    scope.aliases.set(alias.name.toLowerCase(), { ...evaluate(node, scope), name: alias.name });
  }
  const projections = select.expressions.map((node) => ({ node, items: project(bare(node), scope) }));
  const projected = projections.flatMap((each) => each.items);
  const items = exclude(projected, (select.exclude ?? []).flatMap(excludedName), scope);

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
  scope.rows.push(
    through(flowIn([select.top, select.limit, select.offset, select.fetch, select.limit_by], scope), FILTER),
  );
  scope.rows.push(through(flowIn([select.distribute_by, select.sample], scope), SORT));
  // An unused window is read only so that it counts as visited. INTO is handled elsewhere, and the rest move no values.
  for (const { spec } of scope.windows) windowKeys(spec, scope);
  visitAll([select.into, select.hint, select.locks, select.settings, select.format, select.for_json, select.for_xml]);

  const rows = scope.analysis.charge(merge(scope.rows));
  // In BigQuery's `SELECT AS VALUE s`, the fields of the struct become the columns.
  const [only] = select.kind === 'VALUE' ? items.filter(isColumn) : [];
  if (only?.fields && !only.array) return { items: only.fields, rows };
  const isText = !!select.for_json?.length || !!select.for_xml?.length;
  return { items: isText && around.parent ? [{ name: '', flow: scope.row(items).flow }] : items, rows };
}

/** ClickHouse's `WITH a + b AS c`, which names a value and no table. */
export function isNamedValue(cte: Body<'cte'>, { analysis }: Surroundings): boolean {
  return analysis.dialect.name === 'clickhouse' && !cte.alias_first;
}

export function project(node: Node, scope: Scope): Item[] {
  const { analysis } = scope;
  const alias = bodyOf(node, 'alias');
  const several =
    expandStar(node, scope, evaluate) ??
    expandPattern(node, scope) ??
    expandAround(node, scope, evaluate) ??
    generatedColumns(bare(alias?.this ?? node), alias?.column_aliases ?? [], scope);
  // The columns are copied, since `SELECT *, *` must give distinct objects.
  if (several) return several.map((item) => (isColumn(item) ? { ...item } : item));
  // T-SQL also writes an alias as `name = value`.
  const equality = isTsql(analysis.dialect) ? bodyOf(node, 'eq') : undefined;
  const quoted = stringOf(equality?.left);
  const assigned = equality && (quoted === undefined ? pathOf(visit(equality.left)) : [identifier(quoted, true)]);
  const value = evaluate(equality && assigned ? equality.right : node, scope);
  const names = alias?.column_aliases.length ? alias.column_aliases : alias ? [alias.alias] : assigned;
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
  const call = bodyOf(node, 'window_function') ?? bodyOf(node, 'within_group');
  const inner = call ?? bodyOf(node, 'subscript') ?? bodyOf(node, 'collation');
  if (inner) return impliedName(inner.this, value, scope);
  if (isQuery(node)) return found;
  const isCall = NAMED_AFTER_CALL.test(kindOf(node)) || aggregates(node, false);
  return isCall && calledName(node) !== UNPARSED_EXPRESSION ? (calledName(node).split('.').at(-1) ?? '') : '';
}

function aggregates(node: Node, deep: boolean = true): boolean {
  if (isQuery(node)) return false;
  if ('window_function' in node || markOf(canonicalName(calledName(node)), kindOf(node)) & (AGGREGATION | COUNT)) {
    return true;
  }
  return deep && nodesIn(membersOf(node)).some((child) => aggregates(child));
}

/** In WHERE, an equality between the columns of two sources is a join. */
export function addFilter(condition: Node | null | undefined, scope: Scope): void {
  const pending = condition ? [condition] : [];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const node = bare(next);
    if ('and' in node) pending.push(node.and.right, node.and.left);
    else {
      scope.rows.push(through(flowIn(node, scope), joins(node, scope) ? JOIN : FILTER));
      scope.analysis.types?.condition(node);
    }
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

/** The flow of a key in ORDER BY or DISTINCT ON, where a name of the select list hides a column of FROM. */
function sortKey(node: Node, items: readonly Item[], scope: Scope): Flow {
  const [name, ...more] = pathOf(node) ?? [];
  const [output] = name && more.length === 0 ? columnsNamed(items, name.name) : [];
  const isAll = name && !name.quoted && name.name.toLowerCase() === 'all';
  if (output || isAll) visit(node);
  if (output || isAll) return output?.flow ?? flowOf(items);
  return ordinal(node, items) ?? flowIn(node, scope);
}

export function addOrder(
  clauses: readonly (Pick<Body<'order_by'>, 'expressions'> | null | undefined)[],
  items: readonly Item[],
  scope: Scope,
): void {
  const keys = clauses.flatMap((clause) => clause?.expressions ?? []);
  scope.rows.push(
    through(merge(keys.map((key) => merge([sortKey(key.this, items, scope), flowIn(key.with_fill, scope)]))), SORT),
  );
}
