// Works out the columns and rows of any query, with its CTEs.

import type { Surroundings } from '../analysis/analysis.js';
import { FILTER, type Flow, merge, NOTHING, onlyRead, sameFlow, through } from '../analysis/flow.js';
import { either, isColumn, type Relation } from '../analysis/relation.js';
import { renamed, unknownRelation } from '../analysis/tables.js';
import { referenceLists } from '../parsing/references.js';
import { type Body, bare, bodyOf, isQuery, kindOf, type Node, readsTable, setOperation } from '../syntax/tree.js';
import { evaluate, flowIn } from './expression.js';
import { readFrom } from './from.js';
import { Scope } from './scope.js';
import { addOrder, isNamedValue, readSelect } from './select.js';
import { byName, byPosition, subtract } from './set-operations.js';
import { unvisitedFlow, visitAll } from './unvisited.js';

// In these engines a CTE can refer to itself without the word RECURSIVE.
const ALWAYS_RECURSIVE = /^(?:tsql|fabric|oracle|snowflake|sqlite)$/;

export function readQuery(wrapped: Node, outside: Surroundings): Relation {
  const node = bare(wrapped);
  const { items, rows } = readByKind(node, outside);
  if (!isQuery(node) || !referenceLists.of(node)) return { items, rows };
  // The CTEs of an outermost query may be those of its statement, as in `WITH … INSERT`.
  return { items, rows: merge([rows, tablesOfCtes(outside), unvisitedFlow(node, outside.analysis)]) };
}

/** The tables of a CTE that nothing uses still count as read. */
function tablesOfCtes({ ctes }: Surroundings): Flow {
  return onlyRead([...(ctes?.values() ?? [])].map(({ rows }) => rows));
}

/** Counts the tables of the CTEs in a query's own WITH as read, if it has one. */
function withTablesOfCtes({ items, rows }: Relation, around: Surroundings, outside: Surroundings): Relation {
  return { items, rows: around === outside ? rows : merge([rows, tablesOfCtes(around)]) };
}

const itemsOfRow = (row: Body<'tuple'>): Node[] => row.expressions;

function readByKind(node: Node, outside: Surroundings): Relation {
  if ('select' in node) {
    const around = withCtes(node.select.with, outside);
    return withTablesOfCtes(readSelect(node.select, around), around, outside);
  }
  if ('values' in node) return readValues(node.values.expressions.map(itemsOfRow), outside);
  if ('subquery' in node) return ordered(readQuery(node.subquery.this, outside), node.subquery, outside);
  if (setOperation(node)) return readSetOperation(node, outside);
  if ('table' in node || 'pivot' in node || 'unpivot' in node || 'alias' in node || 'joined_table' in node) {
    const scope = new Scope(withCtes(bodyOf(node, 'pivot')?.with, outside));
    readFrom([node], [], scope);
    return { items: scope.items, rows: merge(scope.rows) };
  }
  outside.analysis.gap('UNSUPPORTED', `The rows of a nested ${kindOf(node).toUpperCase()} are not followed.`);
  return unknownRelation('a nested statement');
}

function readSetOperation(top: Node, outside: Surroundings): Relation {
  // A chain of unions leans left and may be very long, so it is not read by recursion.
  const chain: { node: Node; operation: Body<'union'>; around: Surroundings }[] = [];
  let [first, around] = [top, outside];
  for (let operation = setOperation(first); operation; operation = setOperation(first)) {
    around = withCtes(operation.with, around);
    chain.push({ node: first, operation, around });
    first = operation.left;
  }
  // The parser may attach the WITH of a whole union to its first SELECT.
  const leadingWith = bodyOf(first, 'select')?.with;
  const shared = withCtes(leadingWith, around);
  let result = 'select' in first ? readSelect(first.select, shared) : readQuery(first, shared);
  for (const { node, operation, around } of chain.toReversed()) {
    const right = readQuery(operation.right, leadingWith ? shared : around);
    const combine = 'except' in node ? subtract : operation.by_name || operation.corresponding ? byName : byPosition;
    result = ordered(combine(result, right, outside.analysis), operation, around);
    for (const item of result.items) outside.analysis.charge(isColumn(item) ? item.flow : item.blind);
    outside.analysis.charge(result.rows);
  }
  return withTablesOfCtes(result, shared, outside);
}

function ordered(relation: Relation, clauses: Body<'union'> | Body<'subquery'>, around: Surroundings): Relation {
  const { order_by: order, sort_by: sort, cluster_by: cluster, distribute_by: keys, limit, offset } = clauses;
  if (!(order ?? sort ?? cluster ?? keys ?? limit ?? offset)) return relation;
  const scope = new Scope(around, [relation.rows]);
  scope.items = relation.items;
  addOrder([order, sort, cluster], relation.items, scope);
  scope.rows.push(through(flowIn([keys, limit, offset], scope), FILTER));
  return { items: relation.items, rows: merge(scope.rows) };
}

export function readValues(rows: readonly Node[][], around: Surroundings): Relation {
  const scope = new Scope(around);
  const items = (rows[0] ?? []).map((first, index) => ({
    ...either(rows.flatMap((row) => (row[index] ? [evaluate(row[index], scope)] : []))),
    name: bodyOf(first, 'alias')?.alias.name ?? `column${index + 1}`,
  }));
  return { items, rows: merge(scope.rows) };
}

export function withCtes(clause: Body<'with'> | null | undefined, outside: Surroundings): Surroundings {
  if (!clause) return outside;
  const { analysis } = outside;
  const ctes = new Map<string, Relation>();
  const around: Surroundings = { analysis, parent: outside, ctes };
  visitAll(clause.search);
  for (const cte of clause.ctes.filter((each) => !isNamedValue(each, outside))) {
    const name = cte.alias.name.toLowerCase();
    analysis.ctes.add(name);
    const read = (node: Node): Relation => {
      const { items, rows } = analysis.query(node, around);
      return { items: renamed(items, cte.columns, analysis), rows };
    };
    const anchor =
      clause.recursive || ALWAYS_RECURSIVE.test(analysis.dialect.name) ? anchorOf(cte.this, name) : undefined;
    let relation = read(anchor ?? cte.this);
    // Each round of a recursive CTE can move a value one column further, so it is read until nothing changes.
    for (let settled = !anchor; !settled; ) {
      // A struct could nest deeper in each round without end, so fields are dropped between rounds.
      const items = relation.items.map((item) =>
        isColumn(item) ? { name: item.name, flow: item.flow, type: item.type } : item,
      );
      ctes.set(name, { items, rows: relation.rows });
      const next = read(cte.this);
      settled = sameRelation(relation, next);
      relation = next;
    }
    ctes.set(name, relation);
  }
  return around;
}

/** The part of a recursive CTE that does not read the CTE. */
function anchorOf(body: Node, name: string): Node | undefined {
  let node = bare(body);
  let recurs = false;
  while ('union' in node || 'subquery' in node) {
    if ('union' in node && readsTable(node.union.right, name)) recurs = true;
    node = bare('union' in node ? node.union.left : node.subquery.this);
  }
  return recurs ? node : undefined;
}

function sameRelation(a: Relation, b: Relation): boolean {
  const [before, after] = [a, b].map(({ items }) => items.map((item) => (isColumn(item) ? item.flow : item.blind)));
  return sameFlow(a.rows, b.rows) && !!after?.every((flow, index) => sameFlow(flow, before?.[index] ?? NOTHING));
}
