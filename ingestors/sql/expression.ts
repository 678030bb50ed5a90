// The flow of an expression. One of an unknown kind is a transformation of all that is in it.
import { chunks } from '../../src/common/collections.js';
import {
  AGGREGATION,
  CONDITIONAL,
  type Flow,
  merge,
  NOTHING,
  OPAQUE,
  SORT,
  TRANSFORMATION,
  through,
  WINDOW,
} from './flow.js';
import { isCondition, isDatePart, markOf, plainName } from './functions.js';
import {
  type Column,
  columnsNamed,
  either,
  fieldOf,
  flowOf,
  type Item,
  isColumn,
  isOpen,
  reshaped,
  restOf,
  sameName,
  type Value,
  without,
} from './relation.js';
import { Scope } from './scope.js';
import {
  type Body,
  bare,
  bodyOf,
  calledName,
  type Identifier,
  isQuery,
  kindOf,
  membersOf,
  type Node,
  pathOf,
  split,
} from './tree.js';

const CONSTANT: Value = { flow: NOTHING };
const LEAVES = new Set(['literal', 'null', 'boolean', 'data_type', 'var', 'identifier', 'placeholder']);
// Members that hold no expression.
const NOT_EXPRESSIONS = /^(?:span|inferred_type|\w*comments)$/;
const MEMBER_MARKS = new Map([
  ['filter', CONDITIONAL],
  ['having_max', CONDITIONAL],
  ['condition', CONDITIONAL],
  ['order_by', SORT],
]);

export function evaluate(node: Node, scope: Scope): Value {
  const value = valueOf(bare(node), scope);
  scope.analysis.charge(value.flow);
  return value;
}

/** The flow of every expression in some part of the tree. */
export function flowIn(tree: unknown, scope: Scope): Flow {
  if (typeof tree !== 'object' || tree === null) return NOTHING;
  if (isNode(tree)) return evaluate(tree, scope).flow;
  return merge(
    Object.entries(tree).map(([key, child]) => (NOT_EXPRESSIONS.test(key) ? NOTHING : flowIn(child, scope))),
  );
}

function isNode(tree: object): tree is Node {
  const keys = Object.keys(tree);
  return (
    keys.length === 1 &&
    !Array.isArray(tree) &&
    keys[0] !== 'this' &&
    keys[0] !== 'expressions' &&
    !Array.isArray(Object.values(tree)[0])
  );
}

function valueOf(node: Node, scope: Scope): Value {
  if (LEAVES.has(kindOf(node))) return CONSTANT;
  const path = pathOf(node);
  if (path) return scope.resolve(path);
  const starred = expandStar(node, scope);
  if (starred) return scope.row(starred);
  if (isQuery(node)) return subquery(node, scope);
  if ('alias' in node) return evaluate(node.alias.this, scope);
  if ('dot' in node) return fieldOf(evaluate(node.dot.this, scope), node.dot.field.name);
  if ('subscript' in node) {
    const [whole, index] = [evaluate(node.subscript.this, scope), flowIn(node.subscript.index, scope)];
    return either([reshaped(whole), { flow: through(index, CONDITIONAL) }]);
  }
  if ('case' in node) {
    const { operand, whens, else_: otherwise } = node.case;
    return choice([operand, whens.map(([when]) => when)], [whens.map(([, then]) => then), otherwise], scope);
  }
  if ('nvl2' in node) return choice(node.nvl2.this, [node.nvl2.true_value, node.nvl2.false_value], scope);
  if ('exists' in node) {
    const { rows } = scope.analysis.query(node.exists.this, scope);
    scope.rows.push(rows);
    return { flow: through(rows, CONDITIONAL) };
  }
  if ('window_function' in node) {
    const { this: call, over, keep } = node.window_function;
    return {
      flow: merge([flowIn(call, scope), through(merge([windowKeys(over, scope), flowIn(keep, scope)]), WINDOW)]),
    };
  }
  if ('within_group' in node) {
    // A percentile is made of what it orders. A list is only sorted by it.
    const { this: call, order_by: order } = node.within_group;
    const mark = /agg|concat/.test(calledName(call)) ? SORT : AGGREGATION;
    return { flow: merge([flowIn(call, scope), through(flowIn(order, scope), mark)]) };
  }
  if ('filter' in node) return choice(node.filter.expression, node.filter.this, scope);
  if ('lambda' in node) return lambda(node.lambda.parameters, node.lambda.body, scope);
  if ('comprehension' in node) {
    const { this: body, expression: variable, iterator, condition } = node.comprehension;
    const made = lambda(pathOf(variable) ?? [], [body, condition], scope);
    return { flow: through(merge([made.flow, flowIn(iterator, scope)]), TRANSFORMATION) };
  }
  if ('raw' in node || 'columns' in node || 'parameter' in node) return unreadable(node, scope);
  return struct(node, scope) ?? call(node, scope);
}

function unreadable(node: Node, scope: Scope): Value {
  // In Snowflake, `$1` is a column by its position. Elsewhere it is a parameter.
  const byPosition =
    scope.analysis.dialect.name === 'snowflake' &&
    bodyOf(node, 'parameter')?.style === 'Dollar' &&
    !!bodyOf(node, 'parameter')?.index;
  if ('parameter' in node && !byPosition) return CONSTANT;
  scope.analysis.gap('UNSUPPORTED', 'An expression chooses its columns in a way that is not followed.');
  return { flow: OPAQUE };
}

function choice(conditions: unknown, results: unknown, scope: Scope): Value {
  return {
    flow: merge([through(flowIn(conditions, scope), CONDITIONAL), through(flowIn(results, scope), TRANSFORMATION)]),
  };
}

function subquery(node: Node, scope: Scope): Value {
  const { items, rows } = scope.analysis.query(node, scope);
  scope.rows.push(rows);
  const [only, ...others] = items.filter(isColumn);
  return only && others.length === 0 && !items.some(isOpen) ? only : scope.row(items);
}

function windowKeys(over: Body<'over'>, scope: Scope, seen: number = 0): Flow {
  const base = scope.windows.find(({ name }) => sameName(name.name, over.window_name?.name ?? ''));
  const inherited = base && seen < scope.windows.length ? windowKeys(base.spec, scope, seen + 1) : NOTHING;
  return merge([inherited, flowIn([over.partition_by, over.order_by], scope)]);
}

/** The parameters carry nothing of their own: the call that holds the lambda has their array as an argument. */
function lambda(parameters: readonly Identifier[], body: unknown, scope: Scope): Value {
  const inner = new Scope(scope, scope.rows);
  inner.items = parameters.map(({ name }) => ({ name, flow: NOTHING }));
  return { flow: flowIn(body, inner) };
}

function struct(node: Node, scope: Scope): Value | undefined {
  const name = bodyOf(node, 'function')?.name.toLowerCase();
  const args = bodyOf(node, 'function')?.args ?? [];
  let members: [string | undefined, Node][];
  if (name === 'struct') members = args.map((arg) => [(bodyOf(arg, 'alias')?.alias ?? pathOf(arg)?.at(-1))?.name, arg]);
  else if (name === 'named_struct') {
    members = chunks(args, 2).flatMap(([key, arg]) =>
      arg ? [[bodyOf(key, 'literal')?.value as string | undefined, arg]] : [],
    );
  } else if ('struct_func' in node) members = node.struct_func.fields.map(([key, arg]) => [key?.name, arg]);
  else return undefined;
  const fields = members.map(([key, arg]): Column => ({ ...evaluate(arg, scope), name: key ?? '' }));
  const flow = through(flowOf(fields), TRANSFORMATION);
  return fields.every((field) => field.name) ? { flow, fields, built: true } : { flow };
}

function call(node: Node, scope: Scope): Value {
  const members = { ...membersOf(node) };
  const name = plainName(bodyOf(node, 'method_call')?.method.name ?? calledName(node));
  const mark = markOf(name, kindOf(node));
  // `net.host(x)` is a function in a package. Only DuckDB calls methods on columns.
  if ('method_call' in node && pathOf(node.method_call.this) && !isReceiver(node.method_call.this, scope)) {
    delete members.this;
  }
  const proposed =
    name === 'values' &&
    bodyOf(node, 'function')
      ?.args.flatMap((arg) => pathOf(arg) ?? [])
      .at(-1);
  if (proposed && scope.proposed) return scope.within(scope.proposed, proposed.name);
  if (name === 'count' && bodyOf(members.this as Node, 'star')) return CONSTANT;

  const flows = Object.entries(members).flatMap(([key, member]): Flow[] => {
    if (NOT_EXPRESSIONS.test(key)) return [];
    if (key !== 'args' || !Array.isArray(member)) {
      return [through(flowIn(member, scope), MEMBER_MARKS.get(key) ?? mark)];
    }
    return (member as Node[]).map((arg, index) => {
      const [word, ...more] = pathOf(arg) ?? [];
      const atAnEnd = index === 0 || index === member.length - 1;
      const isUnit = word && more.length === 0 && atAnEnd && isDatePart(name, word.name);
      if (isUnit && ((member.length === 3 && index === 0) || columnsNamed(scope.items, word.name).length === 0)) {
        return NOTHING;
      }
      return through(flowIn(arg, scope), isCondition(name, index, member.length) ? CONDITIONAL : mark);
    });
  });
  return { flow: merge(flows) };
}

function isReceiver(node: Node, scope: Scope): boolean {
  const [first] = pathOf(node) ?? [];
  return (
    scope.analysis.dialect.name === 'duckdb' ||
    columnsNamed(scope.items, first?.name ?? '').length > 0 ||
    !!scope.source([first?.name ?? ''])
  );
}

/** What a star stands for, if the node is one. */
export function expandStar(node: Node, scope: Scope): Item[] | undefined {
  if ('dot' in node && node.dot.field.name === '*') return fieldsOf(evaluate(node.dot.this, scope), 'a struct');
  if (!('star' in node)) return undefined;
  const { table, except, replace, rename } = node.star;
  const path = table ? split(table) : undefined;
  const all = path
    ? (scope.source(path.map(({ name }) => name))?.items ?? fieldsOf(scope.resolve(path), table?.name ?? ''))
    : scope.items;
  scope.analysis.spend(all.length);

  let items = exclude(all, except ?? [], scope);
  const swap = (name: string, column: Column): void => {
    const old = columnsNamed(items, name);
    const others = items.map((item) =>
      isColumn(item) ? (old.includes(item) ? column : item) : without(item, [name, column.name]),
    );
    items = old.length > 0 ? others : [...others, column, ...others.filter(isOpen)];
    scope.analysis.spend(items.length);
  };
  for (const { this: value, alias } of replace ?? []) {
    const name = columnsNamed(items, alias.name)[0]?.name ?? scope.analysis.spell(alias);
    swap(name, { ...evaluate(value, scope), name });
  }
  for (const [from, to] of rename ?? []) {
    swap(from.name, { ...scope.within(items, from.name), name: scope.analysis.spell(to) });
  }
  return items;
}

function fieldsOf(value: Value, label: string): Item[] {
  return value.fields ?? [restOf(label, through(value.flow, TRANSFORMATION))];
}

/** Each name is a column, a column after its table, or a field after its struct. */
export function exclude(all: Item[], names: readonly Identifier[], scope: Scope): Item[] {
  let items = all;
  for (const name of names) {
    scope.analysis.spend(items.length);
    const [first = '', ...more] = name.quoted ? [name.name] : name.name.split('.');
    const source = more.length > 0 ? scope.source([first]) : undefined;
    const path = source ? more : [first, ...more];
    const among = new Set(source?.items ?? items);
    // Looked up for the gap that it gives if there is no such column.
    if (!items.some(isOpen) && columnsNamed(items, path[0] ?? '').length === 0) scope.within(items, path[0] ?? '');
    items = items.flatMap((item) => (among.has(item) ? withoutPath(item, path) : [item]));
  }
  return items;
}

function withoutPath(item: Item, [name = '', ...deeper]: readonly string[]): Item[] {
  if (!isColumn(item)) return [deeper.length === 0 ? without(item, [name]) : item];
  if (!sameName(item.name, name)) return [item];
  if (deeper.length === 0) return [];
  if (!item.fields) return [item];
  const fields = item.fields.flatMap((field) => withoutPath(field, deeper)).filter(isColumn);
  return [{ name: item.name, flow: through(flowOf(fields), TRANSFORMATION), fields, built: true }];
}
