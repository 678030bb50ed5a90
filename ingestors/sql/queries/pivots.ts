// PIVOT, UNPIVOT and MATCH_RECOGNIZE. Each gets a scope that holds only its own source.

import { CONDITIONAL, FILTER, type Flow, GROUP_BY, merge, NOTHING, OPAQUE, SORT, through } from '../analysis/flow.js';
import {
  type Column,
  either,
  flowOf,
  type Item,
  isColumn,
  isOpen,
  sameName,
  unlistedColumns,
  type Value,
  withFlow,
  without,
} from '../analysis/relation.js';
import { type Body, bare, bodyOf, itemsOf, membersOf, type Node, nodesIn, pathOf } from '../syntax/tree.js';
import { evaluate, flowIn } from './expression.js';
import type { Scope } from './scope.js';
import { expandStar } from './stars.js';
import { visitAll } from './unvisited.js';

function columnsIn(tree: unknown): string[] {
  return nodesIn(tree).flatMap((node) => bodyOf(node, 'column')?.name.name ?? columnsIn(membersOf(node)));
}

function except(items: readonly Item[], names: readonly string[]): Item[] {
  return items.flatMap((item): Item[] => {
    if (!isColumn(item)) return [without(item, names)];
    return names.some((name) => sameName(name, item.name)) ? [] : [item];
  });
}

function aliasOf(node: Node): string | undefined {
  const alias = bodyOf(node, 'pivot_alias')?.alias;
  return alias ? (pathOf(alias)?.[0]?.name ?? labelOf(alias)) : bodyOf(node, 'alias')?.alias.name;
}

function labelOf(node: Node): string | undefined {
  const value = bodyOf(node, 'literal')?.value ?? pathOf(node)?.[0]?.name;
  return typeof value === 'string' ? value : undefined;
}

function keyColumn(key: Node, scope: Scope): Column {
  return { ...evaluate(key, scope), name: pathOf(key)?.at(-1)?.name ?? '' };
}

export function pivot(clause: Body<'pivot'>, scope: Scope): Item[] {
  if (clause.unpivot) return unpivotStatement(clause, scope);
  // DuckDB's statement has the keys after ON, and the aggregates after USING.
  const isStatement = clause.fields.length === 0;
  const [aggregates, fields] = isStatement ? [clause.using, clause.expressions] : [clause.expressions, clause.fields];
  const keys = fields.map((field) => bodyOf(field, 'in')?.this ?? field);
  const lists = fields.map((field) => bodyOf(field, 'in')?.expressions ?? []);
  visitAll(lists);
  const groups = bodyOf(clause.group, 'group')?.expressions;
  const kept = groups?.map((group) => keyColumn(group, scope)) ?? except(scope.items, columnsIn([aggregates, keys]));
  scope.rows.push(through(flowOf(kept.filter(isColumn)), GROUP_BY));
  const choosing = flowIn([keys, fields.map((field) => bodyOf(field, 'in')?.query)], scope);
  const more = merge([through(choosing, CONDITIONAL), flowIn(clause.default_on_null, scope)]);
  const values = aggregates.map((aggregate) => withFlow(evaluate(aggregate, scope), more));
  const made = lists.length === 1 ? pivotedColumns(lists[0] ?? [], aggregates, values, scope) : undefined;
  return [...kept, ...(made ?? [unlistedColumns('PIVOT', merge([more, ...values.map(({ flow }) => flow)]))])];
}

/**
 * The columns that PIVOT makes. Returns undefined if their names depend on the data or are not known for the engine.
 */
function pivotedColumns(list: Node[], aggregates: Node[], values: Value[], scope: Scope): Column[] | undefined {
  const engine = scope.analysis.dialect.name;
  const labels = list.map((item) => {
    const label = labelOf(item);
    const keepsQuotes = label !== undefined && 'literal' in item && /^(?:snowflake|oracle)$/.test(engine);
    return aliasOf(item) ?? (keepsQuotes ? `'${label}'` : label);
  });
  const suffixes = aggregates.map(aliasOf);
  const isPlain = aggregates.length === 1 && (suffixes[0] === undefined || /^(?:spark|databricks)$/.test(engine));
  const isKnown =
    isPlain || (!suffixes.includes(undefined) && /^(?:duckdb|spark|databricks|bigquery|oracle)$/.test(engine));
  if (labels.length === 0 || labels.includes(undefined) || !isKnown) return undefined;
  return labels.flatMap((label = '') =>
    values.map((value, index) => {
      const parts = engine === 'bigquery' ? [suffixes[index], label] : [label, suffixes[index]];
      return { ...value, name: isPlain ? label : parts.join('_') };
    }),
  );
}

export function unpivot(clause: Body<'unpivot'>, scope: Scope): Item[] {
  const names = [clause.value_column, ...(clause.extra_value_columns ?? [])].map(({ name }) => name);
  return unpivoted(clause.columns, clause.name_column.name, names, scope);
}

function unpivotStatement({ expressions, into }: Body<'pivot'>, scope: Scope): Item[] {
  visitAll(into);
  const [label = 'name', ...names] = nodesIn(into && membersOf(into)).map(
    (word) => bodyOf(word, 'var')?.this ?? labelOf(word) ?? '',
  );
  return unpivoted(expressions, label, names.length > 0 ? names : ['value'], scope);
}

function unpivoted(columns: readonly Node[], label: string, names: readonly string[], scope: Scope): Item[] {
  const taken: string[] = [];
  let unknown: Flow | undefined;
  const groups = columns.flatMap((column): Value[][] => {
    visitAll(bodyOf(column, 'pivot_alias')?.alias);
    const node = bare((bodyOf(column, 'alias') ?? bodyOf(column, 'pivot_alias'))?.this ?? column);
    const chosen = expandStar(node, scope, evaluate);
    taken.push(...(chosen?.filter(isColumn).map(({ name }) => name) ?? columnsIn(node)));
    if (chosen?.some(isOpen)) unknown = merge([scope.row(chosen.filter(isOpen)).flow, OPAQUE]);
    return chosen?.filter(isColumn).map((each) => [each]) ?? [itemsOf(node).map((each) => evaluate(each, scope))];
  });
  const values = names.map((name, index) => ({
    ...withFlow(either(groups.flatMap((group) => group[index] ?? [])), unknown ?? NOTHING),
    name,
  }));
  const labels = { name: label, flow: NOTHING };
  const valuesFirst = /^(?:bigquery|tsql|fabric)$/.test(scope.analysis.dialect.name);
  return [...except(scope.items, taken), ...(valuesFirst ? [...values, labels] : [labels, ...values])];
}

export function matchRecognize(clause: Body<'match_recognize'>, scope: Scope): Item[] {
  const definitions = clause.define ?? [];
  // Each variable of the pattern stands for rows of the same table.
  const variables = [...(clause.pattern?.match(/\w+/g) ?? []), ...definitions.map(([{ name }]) => name)];
  for (const name of new Set(variables)) scope.sources.push({ name: [name], items: scope.items });
  const keys = (clause.partition_by ?? []).map((key) => keyColumn(key, scope));
  const conditions = definitions.map(([, condition]) => condition);
  scope.rows.push(
    through(flowOf(keys), GROUP_BY),
    through(flowIn(clause.order_by, scope), SORT),
    through(flowIn(conditions, scope), FILTER),
  );
  const measures = (clause.measures ?? []).map(
    ({ this: node }): Column => ({ ...evaluate(node, scope), name: aliasOf(node) ?? '' }),
  );
  return [...(clause.rows?.startsWith('All') ? scope.items : keys), ...measures];
}
