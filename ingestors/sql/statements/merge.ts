import { unique } from '../../../src/base/collections.js';
import type { Surroundings } from '../analysis/analysis.js';
import { FILTER, JOIN, through } from '../analysis/flow.js';
import { columnsNamed, type Item, isColumn, isOpen } from '../analysis/relation.js';
import { evaluate, flowIn } from '../queries/expression.js';
import { addSource } from '../queries/from.js';
import { withCtes } from '../queries/query.js';
import { Scope } from '../queries/scope.js';
import { visit } from '../queries/unvisited.js';
import { type Body, bare, bodyOf, itemsOf, kindOf, partsOf, pathOf } from '../syntax/tree.js';
import { addTarget, assignmentsIn, Unsupported, type Write, WriteBuilder } from './write-builder.js';

export function readMerge(statement: Body<'merge'>, outside: Surroundings): Write {
  const around = withCtes(bodyOf(statement.with_, 'with'), outside);
  const aliased = bodyOf(statement.this, 'alias');
  const table = bodyOf(aliased?.this ?? statement.this, 'table');
  if (!table) throw new Unsupported();
  visit({ table });
  const writing = new WriteBuilder(partsOf(table), outside.analysis);

  // WHEN NOT MATCHED can refer only to the source's columns, so it gets a scope of its own.
  const unmatched = new Scope(around);
  unmatched.items = addSource(statement.using, unmatched);
  const scope = new Scope(around, unmatched.rows);
  addTarget(writing, aliased?.alias ?? table.alias, scope);
  scope.sources.push(...unmatched.sources);
  scope.items = [...scope.items, ...unmatched.items];
  scope.rows.push(through(flowIn(statement.on, scope), JOIN));
  for (const key of statement.using_cond ? itemsOf(bare(statement.using_cond)) : []) {
    const name = pathOf(visit(key))?.at(-1)?.name ?? '';
    for (const { items } of [writing.existing, unmatched]) {
      scope.rows.push(through(scope.within(items, name).flow, JOIN));
    }
  }

  for (const node of bodyOf(statement.whens, 'whens')?.expressions ?? []) {
    const when = bodyOf(node, 'when');
    if (!when) throw new Unsupported();
    const [verb, ...parts] = itemsOf(when.then);
    const action = bodyOf(verb, 'var')?.this.toUpperCase();
    const seen = action === 'INSERT' ? unmatched : scope;
    scope.rows.push(through(flowIn([when.condition, parts.filter((part) => 'where' in part)], seen), FILTER));
    const [first, second] = parts.filter((part) => !('where' in part));
    if (action !== 'INSERT' && action !== 'UPDATE') continue;
    if (first && 'star' in first) visit(first);
    if (!first || kindOf(first) === 'star') writing.fillByName(sourceColumns(unmatched.items, writing.existing.items));
    else if (action === 'UPDATE') writing.assign(assignmentsIn(itemsOf(first)), scope);
    else if ('var' in first) writing.fill(unmatched.items, []);
    else {
      const list = second ? itemsOf(first).map((name) => pathOf(visit(name))?.at(-1)?.name ?? '') : [];
      const given =
        second && 'var' in second
          ? unmatched.items
          : itemsOf(second ?? first).map((value) => ({ ...evaluate(value, seen), name: '' }));
      writing.fill(given, list);
    }
  }
  writing.dependOn(...scope.rows);
  return writing;
}

/** `SET *` and `INSERT *` take each of the target's columns from the source's column of the same name. */
function sourceColumns(source: Item[], target: readonly Item[]): Item[] {
  if (target.some(isOpen)) return source;
  const [rest, ...others] = unique(source.filter(isOpen));
  if (others.length > 0) return source;
  return target.filter(isColumn).flatMap(({ name }) => {
    const value = columnsNamed(source, name)[0] ?? rest?.find(name);
    return value ? [{ ...value, name }] : [];
  });
}
