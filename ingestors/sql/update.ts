import type { Surroundings } from './analysis.js';
import { merge } from './flow.js';
import { readFrom } from './from.js';
import { withCtes } from './query.js';
import { type Relation, sameName } from './relation.js';
import { Scope } from './scope.js';
import { addFilter, project } from './select.js';
import { nameText } from './tables.js';
import { type Body, bodyOf, type Node, partsOf, split } from './tree.js';
import { type Assignment, addTarget, Unsupported, type Write, Writing } from './writing.js';

export function readUpdate(update: Body<'update'>, outside: Surroundings): Write {
  const scope = new Scope(withCtes(update.with, outside));
  const from = update.from_clause?.expressions ?? [];
  // T-SQL names the target again in FROM, and may update it by its alias.
  const named = nameText(partsOf(update.table));
  const again = /^(?:tsql|fabric)$/.test(outside.analysis.dialect.name)
    ? [...from, ...update.from_joins.map((join) => join.this)]
        .flatMap((node) => bodyOf(node, 'table') ?? [])
        .find((table) => [table.alias?.name ?? '', nameText(partsOf(table))].some((name) => sameName(name, named)))
    : undefined;
  const writing = new Writing(partsOf(again ?? update.table), outside.analysis);
  if (!again) addTarget(writing, update.table.alias, scope);
  readFrom(
    update.extra_tables.map((table) => ({ table })),
    update.table_joins,
    scope,
  );
  readFrom(from, update.from_joins, scope);

  const assignments = update.set.map(
    ([name, value]): Assignment => [name.quoted && !name.name.includes('.') ? [name] : split(name), value],
  );
  // MySQL can update several tables at once.
  const elsewhere = assignments.some(
    ([path]) =>
      path.length > 1 &&
      !again &&
      ![undefined, scope.sources[0]].includes(scope.source(path.slice(0, -1).map(({ name }) => name))),
  );
  if (elsewhere) throw new Unsupported();
  writing.assign(assignments, scope);
  addFilter(update.where_clause?.this, scope);
  writing.dependOn(...scope.rows);
  writing.replaces = !update.where_clause && !update.limit && scope.sources.length === 1;
  return writing;
}

/** The rows that a nested INSERT, UPDATE or DELETE gives, which are read from its table. */
export function readReturning(node: Node, around: Surroundings): Relation {
  const [insert, update, removal] = [bodyOf(node, 'insert'), bodyOf(node, 'update'), bodyOf(node, 'delete')];
  const change = insert ?? update ?? removal;
  if (!change) throw new Unsupported();
  const scope = new Scope(withCtes(change.with, around));
  const table = { ...change.table, alias: (insert ?? removal)?.alias ?? change.table.alias };
  const others = update?.from_clause?.expressions ?? removal?.using.map((each) => ({ table: each })) ?? [];
  readFrom([{ table }, ...others], update?.from_joins ?? removal?.joins ?? [], scope);
  addFilter((update ?? removal)?.where_clause?.this, scope);
  return { items: change.returning.flatMap((each) => project(each, scope)), rows: merge(scope.rows) };
}
