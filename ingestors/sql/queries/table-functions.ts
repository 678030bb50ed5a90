// The rows that a function gives, in FROM or in a select list.

import { CONDITIONAL, type Flow, JOIN, merge, NOTHING, OPAQUE, TRANSFORMATION, through } from '../analysis/flow.js';
import {
  type Column,
  either,
  fieldOf,
  type Item,
  type Relation,
  reshaped,
  unlistedColumns,
  type Value,
} from '../analysis/relation.js';
import { renamed } from '../analysis/tables.js';
import { UNPARSED_EXPRESSION } from '../parsing/recovery.js';
import {
  type Body,
  bodyOf,
  calledName,
  type Identifier,
  identifier,
  kindOf,
  membersOf,
  type Node,
  nodesIn,
  split,
  stringOf,
} from '../syntax/tree.js';
import { engineName } from './builtins.js';
import { unknownCall } from './calls.js';
import { evaluate, valueOf } from './expression.js';
import { canonicalName } from './function-kinds.js';
import { elementOf } from './nested-values.js';
import type { Scope } from './scope.js';
import { visit } from './unvisited.js';

export interface Generated extends Relation {
  /** Set if each row is a single value that the alias stands for, as in `unnest(a) AS x`. */
  value?: Value;
}

interface Call {
  node: Node;
  args: Node[];
  values: Value[];
  /** The flows of all arguments together. */
  flow: Flow;
  /** The names that the query gives to the columns. */
  names: string[];
}

/** Returns a function's columns, or undefined if they are not known. An unnamed column takes the function's alias. */
type Generator = (call: Call) => Column[] | undefined;

const position = (name: string, flow: Flow): Column => ({ name, flow: through(flow, CONDITIONAL) });
const element = (name: string, { values: [array] }: Call): Column => ({
  ...elementOf(array ?? { flow: NOTHING }),
  name,
});
/** The keys of an object that the query built are constants, so they carry no values of its sources. */
const keys = ({ values: [object], flow }: Call): Column =>
  object?.built && !object.array ? position('key', flow) : { name: 'key', flow };

/** The functions that make rows from their arguments alone. */
const GENERATORS: [RegExp, Generator][] = [
  [/^flatten$/, flatten],
  [
    /^(?:strtok)?splittotable$/,
    ({ flow }) => [position('seq', flow), position('index', flow), { name: 'value', flow }],
  ],
  [/^stringsplit$/, ({ flow }) => [{ name: 'value', flow }]],
  [/^(?:jsonb?)?each(?:text)?$/, (call) => [keys(call), { name: 'value', flow: call.flow }]],
  [/^jsonb?objectkeys$/, (call) => [{ ...keys(call), name: '' }]],
  [/^jsonb?arrayelements(?:text)?$/, (call) => [element('value', call)]],
  [/^generatesubscripts$/, ({ flow }) => [position('', flow)]],
  [
    /^(?:generateseries|regexp(?:splittotable|matches)|stringtotable|jsonbpathquery)$/,
    ({ flow }) => [{ name: '', flow }],
  ],
  [/^generator$/, () => []],
  [/^explode(?:outer)?$/, (call) => exploded(call, call.names.length)],
  [
    /^posexplode(?:outer)?$/,
    (call) => [position('pos', call.flow), ...(exploded(call, call.names.length - 1) ?? [element('col', call)])],
  ],
  [/^inline(?:outer)?$/, (call) => element('', call).fields],
  [/^stack$/, stack],
  [
    /^jsontuple$/,
    ({ args, values: [json = { flow: NOTHING }] }) =>
      args.slice(1).map((key, i) => ({ ...reshaped(fieldOf(json, stringOf(key) ?? '')), name: `c${i}` })),
  ],
  [
    /^jsonb?torecord(?:set)?$/,
    ({ names, values: [json = { flow: NOTHING }] }) =>
      names.length > 0 ? names.map((name) => ({ ...reshaped(fieldOf(json, name)), name })) : undefined,
  ],
  [/^(?:openjson|xmltable|jsontable)$/, definedColumns],
  [/^(?:range|numbers|nodes|jsontree|jsonb?populaterecord(?:set)?)$/, () => undefined],
];

function flatten(call: Call): Column[] {
  const { flow } = call;
  const value = call.args.length === 1 ? element('value', call) : { name: 'value', flow };
  return [
    position('seq', flow),
    keys(call),
    { name: 'path', flow },
    position('index', flow),
    value,
    { name: 'this', flow },
  ];
}

/** An array gives one column, and a map gives two. */
function exploded(call: Call, width: number): Column[] | undefined {
  if (width === 2) return [keys(call), { name: 'value', flow: call.flow }];
  return width === 1 ? [element('col', call)] : undefined;
}

/** `stack(2, a, b, c, d)` gives the rows `a, b` and `c, d`. */
function stack({ args: [count], values: [, ...values] }: Call): Column[] | undefined {
  const width = Math.ceil(values.length / Number(bodyOf(count, 'literal')?.value));
  if (!Number.isFinite(width)) return undefined;
  return Array.from({ length: width }, (_, column) => ({
    ...either(values.filter((_value, index) => index % width === column)),
    name: `col${column}`,
  }));
}

function definitionsIn(tree: unknown): Node[] {
  return nodesIn(tree).flatMap((node) => {
    const inner = definitionsIn(membersOf(node));
    return kindOf(node).endsWith('column_def') ? [node, ...inner] : inner;
  });
}

function definedColumns({ node, flow }: Call): Column[] | undefined {
  const names = definitionsIn(membersOf(node)).flatMap((definition) => {
    const { name, this: word } = membersOf(definition) as { name?: Identifier; this?: Node };
    return name?.name ?? bodyOf(word, 'var')?.this ?? bodyOf(word, 'identifier')?.name ?? [];
  });
  return names.length > 0 ? names.map((name) => ({ name, flow })) : undefined;
}

function generatorOf(written: string): Generator | undefined {
  // T-SQL's `nodes` is a method of an XML column.
  const name = canonicalName(written.endsWith('.nodes') ? written : (engineName(written) ?? ''));
  return GENERATORS.find(([pattern]) => pattern.test(name))?.[1];
}

function callOf(node: Node, names: readonly Identifier[], scope: Scope): Call {
  const method = bodyOf(node, 'method_call');
  if (method) visit(method.this);
  const args = nodesIn(method?.args ?? membersOf(node)).filter((arg) => !/column_def|_schema$/.test(kindOf(arg)));
  const values = args.map((arg) => valueOf(arg, scope));
  const written = calledName(node);
  if (written.endsWith('.nodes')) values.push(scope.resolve(split(identifier(written)).slice(0, -1)));
  const flow = through(merge(values.map((value) => value.flow)), TRANSFORMATION);
  return { node, args, values, flow, names: names.map((name) => scope.analysis.spell(name)) };
}

/** `alias` and `names` are those of `AS alias (a, b)`. */
export function tableFunction(node: Node, alias: string, names: readonly Identifier[], scope: Scope): Generated {
  const { analysis } = scope;
  const wrapped = bodyOf(node, 'function');
  if (wrapped?.name.toLowerCase() === 'table' && wrapped.args[0]) {
    return tableFunction(wrapped.args[0], alias, names, scope);
  }
  const written = calledName(node);
  if (written === 'unnest') return unnest(node, alias, names, scope);
  if (written === UNPARSED_EXPRESSION) {
    return { items: [unlistedColumns('a function in FROM', valueOf(node, scope).flow)], rows: NOTHING };
  }

  const call = callOf(node, names, scope);
  const args = call.args.map((arg, i) => ({
    ...(call.values[i] as Value),
    parameter: bodyOf(arg, 'named_argument')?.name.name,
  }));
  const result = analysis.call(split(identifier(written)), args);
  if (result) return { ...oneOrMany(result.items, alias || written, names, scope), rows: result.rows };
  const generator = generatorOf(written);
  const columns = generator?.(call);
  if (columns) {
    // A name beyond the function's own columns is that of WITH ORDINALITY.
    const counters = call.names.slice(columns.length).map((name) => position(name, call.flow));
    return oneOrMany([...columns, ...counters], alias || written, names, scope);
  }
  const flow = generator ? call.flow : merge([call.flow, unknownCall(written, call.args, analysis)]);
  const items = names.length > 0 ? call.names.map((name) => ({ name, flow })) : [unlistedColumns(written, flow)];
  return { items, rows: generator ? NOTHING : through(OPAQUE, JOIN), value: { flow } };
}

function oneOrMany(given: Item[], alias: string, names: readonly Identifier[], scope: Scope): Generated {
  const named = given.map((item) => ('name' in item && !item.name ? { ...item, name: alias } : item));
  const items = renamed(named, names, scope.analysis);
  const [only] = items;
  return { items, rows: NOTHING, value: only && items.length === 1 && 'name' in only ? only : undefined };
}

/** Expands `stack`, `posexplode` and the like in a select list. Returns undefined for a function of one column. */
export function generatedColumns(node: Node, names: readonly Identifier[], scope: Scope): Item[] | undefined {
  const name = canonicalName(calledName(node));
  const isWide = /^(?:stack|jsontuple|inline(?:outer)?|posexplode(?:outer)?)$/.test(name);
  if (isWide || (names.length > 1 && name.startsWith('explode'))) return tableFunction(node, '', names, scope).items;
  // DuckDB spreads a struct over columns, and with `recursive` an array of structs too.
  const [subject, ...options] =
    name === 'unnest' && scope.analysis.dialect.name === 'duckdb' ? nodesIn(membersOf(node)) : [];
  const value = subject && evaluate(subject, scope);
  if (!value?.fields || (options.length === 0 && (value.array || !value.built))) return undefined;
  const leaves = (field: Column): Column[] =>
    options.length > 0 && field.fields ? field.fields.flatMap(leaves) : [field];
  return (reshaped(value).fields ?? []).flatMap(leaves);
}

/** An array's elements. In BigQuery, the fields of an element are columns too. */
export function elementsOf(array: Value, alias: string, scope: Scope): Item[] {
  const each = elementOf(array);
  const { structs, name } = scope.analysis.dialect;
  if (!structs || name === 'duckdb' || (array.flow.size === 0 && !each.fields)) return [{ ...each, name: alias }];
  return each.fields ?? [{ ...each, name: alias }, unlistedColumns(alias, each.flow)];
}

function unnest(node: Node, alias: string, list: readonly Identifier[], scope: Scope): Generated {
  const { with_ordinality: counts, offset_alias: offset }: Partial<Body<'unnest'>> = bodyOf(node, 'unnest') ?? {};
  const { values: arrays, flow, names } = callOf(node, list, scope);
  const { name: engine } = scope.analysis.dialect;
  const [first] = arrays;
  const value = first && arrays.length === 1 && engine !== 'duckdb' ? elementOf(first) : undefined;
  if (names.length === 0) {
    const items = arrays.flatMap((array) => elementsOf(array, (engine !== 'duckdb' && alias) || 'unnest', scope));
    const counter = offset?.name ?? (engine === 'bigquery' ? 'offset' : 'ordinality');
    return { items: counts ? [...items, position(counter, flow)] : items, rows: NOTHING, value };
  }
  const width = counts && names.length > arrays.length ? names.length - 1 : names.length;
  // Trino and PostgreSQL give a column for each field of an array's rows.
  const parts = width === arrays.length ? arrays.map(elementOf) : value?.fields?.length === width ? value.fields : [];
  const items = names.map((name, index) =>
    index >= width ? position(name, flow) : { ...(parts[index] ?? { flow }), name },
  );
  return { items, rows: NOTHING };
}
