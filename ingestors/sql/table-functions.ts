// What FROM gives for a function, a PIVOT or an UNPIVOT.
import { evaluate, flowIn } from './expression.js';
import { CONDITIONAL, GROUP_BY, merge, NOTHING, OPAQUE, TRANSFORMATION, through } from './flow.js';
import { plainName } from './functions.js';
import {
  type Column,
  either,
  type Item,
  isColumn,
  reshaped,
  restOf,
  sameName,
  type Value,
  without,
} from './relation.js';
import type { Scope } from './scope.js';
import { type Body, bodyOf, calledName, itemsOf, membersOf, type Node, pathOf } from './tree.js';

// The columns of functions that make rows from their arguments alone. An empty name is the function's alias.
const COLUMNS: [RegExp, string[] | undefined][] = [
  [/^flatten$/, ['seq', 'key', 'path', 'index', 'value', 'this']],
  [/^(?:strtok)?splittotable$/, ['seq', 'index', 'value']],
  [/^jsonb?each(?:text)?$/, ['key', 'value']],
  [/^(?:jsonb?arrayelements(?:text)?|stringsplit)$/, ['value']],
  [
    /^(?:generate(?:series|subscripts)|regexp(?:splittotable|matches)|stringtotable|jsonb?(?:objectkeys|pathquery))$/,
    [''],
  ],
  [/^generator$/, []],
  [
    /^(?:(?:pos)?explode|inline)(?:outer)?$|^(?:stack|range|numbers|openjson|xmltable|json(?:tuple|table)|jsonb?(?:to|populate)record(?:set)?)$/,
    undefined,
  ],
];
// These say where a value was, and not what it is.
const POSITIONS = new Set(['seq', 'index']);

/** An array's elements. In BigQuery, the fields of an element are columns too. */
export function elementsOf(array: Value, alias: string, scope: Scope): Item[] {
  const element = reshaped(array);
  if (!scope.analysis.dialect.structs || array.flow.size === 0) return [{ ...element, name: alias }];
  return element.fields ?? [{ ...element, name: alias }, restOf(alias, element.flow)];
}

export function tableFunction(node: Node, alias: string, names: readonly string[], scope: Scope): Item[] {
  const wrapped = bodyOf(node, 'function');
  if (wrapped?.name.toLowerCase() === 'table' && wrapped.args[0]) {
    return tableFunction(wrapped.args[0], alias, names, scope);
  }
  if ('unnest' in node) return unnest(node.unnest, alias, names, scope);

  const name = plainName(bodyOf(node, 'method_call')?.method.name ?? calledName(node));
  const known = COLUMNS.find(([pattern]) => pattern.test(name));
  if (!known) scope.analysis.gap('UNSUPPORTED', `What the table function ${calledName(node)} reads is not known.`);
  const exploded = (bodyOf(node, 'explode') ?? bodyOf(node, 'explode_outer'))?.this;
  if (exploded && names.length === 1) return [{ ...reshaped(evaluate(exploded, scope)), name: names[0] ?? '' }];

  const given = through(
    flowIn('method_call' in node ? node.method_call.args : Object.values(membersOf(node)), scope),
    TRANSFORMATION,
  );
  const flow = known ? given : merge([given, OPAQUE]);
  const own = name.startsWith('posexplode') ? ['index'] : (known?.[1] ?? []);
  if (names.length === 0 && !known?.[1]) return [restOf(calledName(node), flow)];
  return Array.from({ length: Math.max(names.length, own.length) }, (_, index) => ({
    name: names[index] ?? (own[index] || alias || calledName(node)),
    flow: POSITIONS.has(own[index] ?? '') ? through(flow, CONDITIONAL) : flow,
  }));
}

function unnest(call: Body<'unnest'>, alias: string, names: readonly string[], scope: Scope): Item[] {
  const arrays = [call.this, ...(call.expressions ?? [])].map((array) => evaluate(array, scope));
  const all = through(merge(arrays.map(({ flow }) => flow)), TRANSFORMATION);
  const position = (name: string): Column => ({ name, flow: through(all, CONDITIONAL) });
  if (names.length === 0) {
    const items = arrays.flatMap((array) => elementsOf(array, alias || 'unnest', scope));
    const counter = call.offset_alias?.name ?? (scope.analysis.dialect.name === 'bigquery' ? 'offset' : 'ordinality');
    return call.with_ordinality ? [...items, position(counter)] : items;
  }
  const width = call.with_ordinality && names.length > arrays.length ? names.length - 1 : names.length;
  return names.map((name, index) => {
    const array = width === arrays.length ? arrays[index] : undefined;
    return index >= width ? position(name) : { ...(array ? reshaped(array) : { flow: all }), name };
  });
}

function columnsIn(tree: unknown): string[] {
  if (typeof tree !== 'object' || tree === null) return [];
  const column = bodyOf(tree as Node, 'column');
  return column ? [column.name.name] : Object.values(tree).flatMap(columnsIn);
}

function except(items: readonly Item[], names: readonly string[]): Item[] {
  return items.flatMap((item): Item[] => {
    if (!isColumn(item)) return [without(item, names)];
    return names.some((name) => sameName(name, item.name)) ? [] : [item];
  });
}

/** The scope holds only what is pivoted. */
export function pivot({ expressions: aggregates, fields, unpivot }: Body<'pivot'>, scope: Scope): Item[] {
  const lists = fields.flatMap((field) => bodyOf(field, 'in') ?? []);
  const [list] = lists;
  if (unpivot || !list) {
    scope.analysis.gap('UNSUPPORTED', 'This form of PIVOT is not followed.');
    return [restOf('PIVOT', OPAQUE)];
  }
  const keys = lists.map((each) => each.this);
  const kept = except(scope.items, columnsIn([aggregates, keys]));
  scope.rows.push(through(merge(kept.filter(isColumn).map(({ flow }) => flow)), GROUP_BY));
  const flow = merge([flowIn(aggregates, scope), through(flowIn(keys, scope), CONDITIONAL)]);

  const names = list.expressions.map((value) => {
    const alias = bodyOf(value, 'pivot_alias')?.alias;
    if (alias) return pathOf(alias)?.[0]?.name;
    const literal = bodyOf(value, 'literal');
    if (literal?.literal_type !== 'string') return (bodyOf(value, 'alias')?.alias ?? pathOf(value)?.[0])?.name;
    return /^(?:snowflake|oracle)$/.test(scope.analysis.dialect.name) ? `'${literal.value}'` : literal.value;
  });
  // Engines differ in how they name the columns of several aggregates.
  const simple = aggregates.length === 1 && !bodyOf(aggregates[0], 'alias') && lists.length === 1;
  if (!simple || names.length === 0 || names.includes(undefined)) return [...kept, restOf('PIVOT', flow)];
  return [...kept, ...names.map((name = '') => ({ name, flow }))];
}

export function unpivot(clause: Body<'unpivot'>, scope: Scope): Item[] {
  const groups = clause.columns.map((column) =>
    itemsOf((bodyOf(column, 'alias') ?? bodyOf(column, 'pivot_alias'))?.this ?? column),
  );
  const values = [clause.value_column, ...(clause.extra_value_columns ?? [])].map(({ name }, index) => ({
    ...either(groups.flatMap((group) => (group[index] ? [evaluate(group[index], scope)] : []))),
    name,
  }));
  const label = { name: clause.name_column.name, flow: NOTHING };
  const valuesFirst = /^(?:bigquery|tsql|fabric)$/.test(scope.analysis.dialect.name);
  return [...except(scope.items, columnsIn(groups)), ...(valuesFirst ? [...values, label] : [label, ...values])];
}
