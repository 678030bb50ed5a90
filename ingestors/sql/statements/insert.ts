import type { Surroundings } from '../analysis/analysis.js';
import { blindTo, FILTER, merge, NOTHING, through } from '../analysis/flow.js';
import { type Item, type Relation, sameName, unlistedColumns } from '../analysis/relation.js';
import { flowIn } from '../queries/expression.js';
import { readFrom } from '../queries/from.js';
import { readValues, withCtes } from '../queries/query.js';
import { Scope } from '../queries/scope.js';
import { type Body, bodyOf, partsOf } from '../syntax/tree.js';
import { addTarget, assignmentsIn, Unsupported, type Write, WriteBuilder } from './write-builder.js';

/** For a branch of INSERT ALL, `source` holds the rows of the query that all branches share. */
export function readInsert(insert: Body<'insert'>, outside: Surroundings, source?: Relation): Write {
  const { analysis } = outside;
  if (insert.directory || insert.function_target) throw new Unsupported();
  const around = withCtes(insert.with, outside);
  const writing = new WriteBuilder(partsOf(insert.table), analysis);
  const query = insert.query ?? insert.source;
  const { items, rows } = query
    ? analysis.query(query, around)
    : insert.values.length === 0 && source
      ? source
      : readValues(insert.values, around);
  writing.dependOn(rows);

  const partitions = (fixed: boolean): string[] =>
    insert.partition.filter(([, value]) => !!value === fixed).map(([name]) => analysis.spell(name));
  for (const name of partitions(true)) writing.set([name], { flow: NOTHING });
  const list = insert.columns.map((name) => analysis.spell(name));
  const dynamic = partitions(false).filter((name) => !list.some((other) => sameName(name, other)));
  if (insert.by_name) writing.fillByName(items);
  else if (!insert.default_values) writing.fill(items, list, partitions(true), dynamic);

  const conflict = bodyOf(insert.on_conflict, 'on_conflict');
  if (conflict) readConflict(conflict, insert, writing, around);
  return writing;
}

function readConflict(
  conflict: Body<'on_conflict'>,
  insert: Body<'insert'>,
  writing: WriteBuilder,
  around: Surroundings,
): void {
  const changes = conflict.duplicate ? conflict.expressions : (bodyOf(conflict.action, 'tuple')?.expressions ?? []);
  const unknown = writing.complete ? NOTHING : blindTo([writing.rows]);
  const proposed: Item[] = [...writing.columns, unlistedColumns('the new row', unknown)];
  // MySQL's ON DUPLICATE KEY UPDATE can also refer to the tables of the SELECT.
  const select = conflict.duplicate ? bodyOf(insert.query, 'select') : undefined;
  const outer = new Scope(select ? withCtes(select.with, around) : around);
  if (select) readFrom(select.from?.expressions ?? [], select.joins, outer);
  const scope = new Scope(outer);
  addTarget(writing, insert.alias, scope);
  scope.sources.push({ name: [insert.source_alias?.name ?? 'excluded'], items: proposed });
  scope.proposed = proposed;
  writing.assign(assignmentsIn(changes), scope);
  writing.dependOn(through(flowIn(conflict.where_, scope), FILTER), ...scope.rows);
}

export function readInsertAll({ expressions, source }: Body<'multitable_inserts'>, around: Surroundings): Write[] {
  if (!source) throw new Unsupported();
  const relation = around.analysis.query(source, around);
  const scope = new Scope(around, [relation.rows]);
  scope.items = relation.items;
  const branches = expressions.flatMap((node) => bodyOf(node, 'conditional_insert') ?? []);
  const tests = branches.map(({ expression }) => expression);
  const conditions = through(flowIn(tests, scope), FILTER);
  return branches.map((branch) => {
    const insert = bodyOf(branch.this, 'insert');
    if (!insert) throw new Unsupported();
    const write = readInsert(insert, scope, relation);
    return { ...write, rows: merge([write.rows, conditions, ...scope.rows]) };
  });
}
