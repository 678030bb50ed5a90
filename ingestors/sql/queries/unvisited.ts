// Checks that every reference in a statement was visited. Whatever the analysis or the parser skipped becomes a gap, so
// unknown syntax gives possible tags and never a silent miss.
import type { Analysis } from '../analysis/analysis.js';
import { BLIND, blindTo, type Flow, markTable, merge, NOTHING, OPAQUE } from '../analysis/flow.js';
import { columnsNamed, type Item } from '../analysis/relation.js';
import { nameText, readTable } from '../analysis/tables.js';
import { referenceLists } from '../parsing/references.js';
import {
  Annotation,
  type Body,
  type Identifier,
  identifier,
  kindOf,
  membersOf,
  type Node,
  nodesIn,
  partsOf,
  pathOf,
} from '../syntax/tree.js';

const visited = new Annotation<true>();
const relationsRead = new WeakMap<Analysis, Set<readonly Item[]>>();

/** Notes that a column, a star, a table or a parameter has been taken into account. */
export function visit<N extends Node>(node: N): N {
  visited.set(node, true);
  if ('dot' in node) visit(node.dot.this);
  return node;
}

/** Marks a whole subtree as visited, for SQL that moves no value, such as a CHECK constraint. */
export function visitAll(tree: unknown): void {
  for (const node of nodesIn(tree)) visitAll(membersOf(visit(node)));
}

/** Records the columns of a source, so that a name which the parser dropped can be recognised as a column. */
export function visitColumns(items: readonly Item[], analysis: Analysis): void {
  relationsRead.set(analysis, (relationsRead.get(analysis) ?? new Set()).add(items));
}

/** Reports a gap for the unvisited references of a statement or query, and returns a blind flow from their tables. */
export function unvisitedFlow(node: Node, analysis: Analysis): Flow {
  const references = referenceLists.of(node);
  if (!references) return NOTHING;
  const missed = references.nodes.filter((reference) => !visited.of(reference));
  const dropped = references.dropped.map(({ text }) => [identifier(text)]).filter((name) => isKnown(name, analysis));
  const names = [...missed.map(nameOf), ...dropped];
  if (!names[0]) return NOTHING;
  analysis.gap('UNSUPPORTED', `A use of ${nameText(names[0])} is not followed.`);
  const tables = missed.filter((reference) => 'table' in reference).map(nameOf);
  const read = tables
    .filter((name) => !analysis.ctes.has(nameText(name).toLowerCase()))
    .map((name) => readTable(name, { analysis }).rows);
  return blindTo([OPAQUE, ...read, ...names.map((name) => tablesBehind(name, analysis))]);
}

function nameOf(node: Node): Identifier[] {
  if ('table' in node) return partsOf(node.table);
  const { name, index } = membersOf(node) as Partial<Body<'parameter'>>;
  return pathOf(node) ?? [identifier(kindOf(node) === 'star' ? '*' : String(name ?? index))];
}

function isKnown(name: Identifier[], analysis: Analysis): boolean {
  const relations = [...(relationsRead.get(analysis) ?? [])];
  analysis.spend(relations.length);
  return (
    tablesBehind(name, analysis).size > 0 ||
    relations.some((items) => columnsNamed(items, name[0]?.name ?? '').length > 0)
  );
}

/** A blind flow from the tables that a name may refer to, directly or through a variable or temporary table. */
function tablesBehind(name: Identifier[], analysis: Analysis): Flow {
  const tables = analysis.catalog.matches(name).filter(({ written }) => !written);
  const contents = [analysis.variable(name[0]?.name ?? '')?.flow, analysis.local(name)?.contents?.rows];
  return merge([...tables.map((table) => markTable(table, BLIND)), blindTo(contents.map((flow) => flow ?? NOTHING))]);
}
