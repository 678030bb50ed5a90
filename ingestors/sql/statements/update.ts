import { getOrAdd } from '../../../src/base/collections.js';
import type { Surroundings } from '../analysis/analysis.js';
import { merge } from '../analysis/flow.js';
import { isOpen, type Relation, sameName } from '../analysis/relation.js';
import { cteNamed, nameText } from '../analysis/tables.js';
import { readFrom } from '../queries/from.js';
import { withCtes } from '../queries/query.js';
import { Scope } from '../queries/scope.js';
import { addFilter, project } from '../queries/select.js';
import { isTsql } from '../syntax/dialects.js';
import {
  type Body,
  bare,
  bodyOf,
  type Identifier,
  identifier,
  type Node,
  partsOf,
  pathOf,
  split,
} from '../syntax/tree.js';
import { type Assignment, addTarget, Unsupported, type Write, WriteBuilder } from './write-builder.js';

export function readUpdate(update: Body<'update'>, outside: Surroundings): Write[] {
  const { analysis } = outside;
  const tsql = isTsql(analysis.dialect);
  const scope = new Scope(withCtes(update.with, outside));
  const from = update.from_clause?.expressions ?? [];
  // T-SQL names the target again in FROM, and may update it by its alias.
  const named = nameText(partsOf(update.table));
  const again = tsql
    ? [...from, ...update.from_joins.map((join) => join.this)]
        .flatMap((node) => bodyOf(node, 'table') ?? [])
        .find((table) =>
          [table.alias?.name ?? '', nameText(partsOf(table)), table.name.name].some((name) => sameName(name, named)),
        )
    : undefined;
  const isJoined = update.extra_tables.length + update.table_joins.length > 0;
  const target = partsOf(again ?? update.table);
  const writing = isJoined ? undefined : new WriteBuilder(target, analysis, tsql ? cteNamed(target, scope) : undefined);
  if (writing && !again) addTarget(writing, update.table.alias, scope);
  const joinedTables = isJoined ? [update.table, ...update.extra_tables].map((table) => ({ table })) : [];
  readFrom(joinedTables, update.table_joins, scope);
  readFrom(from, update.from_joins, scope);

  const assignments = update.set.map(
    ([name, value]): Assignment => [name.quoted && !name.name.includes('.') ? [name] : split(name), value],
  );
  // MySQL can update several tables at once.
  const joins = update.table_joins.flatMap((join) => bodyOf(join.this, 'table') ?? []);
  const tables = [update.table, ...update.extra_tables, ...joins];
  const writings = new Map<object, WriteBuilder>(writing && [[writing, writing]]);
  for (const assignment of assignments) {
    const table = writing ? undefined : tableOf(assignment[0], tables, scope);
    const chosen = table ? getOrAdd(writings, table, () => new WriteBuilder(partsOf(table), analysis)) : writing;
    chosen?.assign([assignment], scope);
  }
  addFilter(update.where_clause?.this, scope);
  if (writing) writing.replaces = !update.where_clause && !update.limit && scope.sources.length === 1;
  for (const each of writings.values()) each.dependOn(...scope.rows);
  return [...writings.values()].map((each) => (tsql ? throughCte(each, update.with) : each));
}

/** T-SQL changes a table through a CTE that selects from it. */
function throughCte(write: Write, clause: Body<'with'> | null | undefined): Write {
  const cte = clause?.ctes.find(({ alias }) => sameName(alias.name, nameText(write.target)));
  if (!cte) return write;
  const select = bodyOf(bare(cte.this), 'select');
  const tables = [...(select?.from?.expressions ?? []), ...(select?.joins ?? []).map((join) => join.this)].map((node) =>
    bodyOf(node, 'table'),
  );
  const paths = write.columns.map(({ name }) => {
    const named = select?.expressions.find((node) =>
      sameName((bodyOf(node, 'alias')?.alias ?? pathOf(node)?.at(-1))?.name ?? '', name),
    );
    return (named && pathOf(bodyOf(named, 'alias')?.this ?? named)) ?? [identifier(name)];
  });
  const qualifier = paths[0]?.at(-2)?.name;
  const table =
    qualifier === undefined
      ? tables[0]
      : tables.find((each) => sameName((each?.alias ?? each?.name)?.name ?? '', qualifier));
  if (!table || cte.columns.length > 0) throw new Unsupported();
  const columns = write.columns.map((column, at) => ({ ...column, name: paths[at]?.at(-1)?.name ?? column.name }));
  return { target: partsOf(table), columns, rows: write.rows, complete: true };
}

/** Finds which of the tables in a multi-table UPDATE has the assigned column. */
function tableOf(path: readonly Identifier[], tables: readonly Body<'table'>[], scope: Scope): Body<'table'> {
  const [column = '', qualifier] = path.map(({ name }) => name).reverse();
  const open = scope.sources.filter(({ items }) => items.some(isOpen));
  const name = qualifier ?? (scope.sourceListing(column) ?? (open.length === 1 ? open[0] : undefined))?.name.at(-1);
  if (name === undefined) throw new Unsupported('sets a column that may be of several tables');
  const table = tables.find((each) => sameName((each.alias ?? each.name).name, name));
  if (!table) throw new Unsupported();
  return table;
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
