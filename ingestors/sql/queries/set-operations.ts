import { uniqueBy } from '../../../src/base/collections.js';
import type { Analysis } from '../analysis/analysis.js';
import { blindTo, FILTER, merge, NOTHING, through } from '../analysis/flow.js';
import {
  columnsNamed,
  either,
  flowOf,
  type Item,
  isColumn,
  isOpen,
  isUnlisted,
  place,
  type Relation,
  type UnlistedColumns,
  unlistedColumns,
  type Value,
} from '../analysis/relation.js';
import { reportUnplaced } from '../analysis/tables.js';

/** UNION and INTERSECT. The left side names the columns. */
export function byPosition(left: Relation, right: Relation, analysis: Analysis): Relation {
  const rows = merge([left.rows, right.rows]);
  const columns = left.items.filter(isColumn);
  const known = !left.items.some(isOpen);
  const firstOpen = left.items.findIndex(isOpen);
  const { placed, lost } = place(right.items, known ? columns.length : firstOpen, known);
  if (lost.length > 0 || placed.includes(undefined)) reportUnplaced([...lost, ...left.items.filter(isOpen)], analysis);
  const unplaced = { flow: blindTo([flowOf(lost)]) };

  let position = 0;
  const items = left.items.flatMap((item): Item[] => {
    if (isColumn(item)) {
      const other: Value = placed[position++] ?? unplaced;
      const type = analysis.types?.common('UNION', [item.type, other.type]);
      return [{ ...either([item, other]), name: item.name, type }];
    }
    if (!item.open) {
      return [{ ...item, find: (name) => either([item.find(name), { flow: blindTo([flowOf(right.items)]) }]) }];
    }
    return [
      { ...item, blind: merge([item.blind, unplaced.flow]), find: (name) => either([item.find(name), unplaced]) },
    ];
  });
  return { items, rows: known ? merge([rows, unplaced.flow]) : rows };
}

/** UNION BY NAME. A side whose columns are not all known may or may not have one of the other's. */
export function byName(left: Relation, right: Relation, analysis: Analysis): Relation {
  const all = [...left.items, ...right.items];
  const open: UnlistedColumns[] = all.filter(isOpen);
  if (open.length > 0) reportUnplaced(open, analysis);
  const unknown = { flow: open.length > 0 ? flowOf(open) : NOTHING };
  const names = uniqueBy(all.filter(isColumn), ({ name }) => name.toLowerCase()).map(({ name }) => name);
  const items: Item[] = names.map((name) => ({
    ...either([...columnsNamed(left.items, name), ...columnsNamed(right.items, name), unknown]),
    name,
  }));
  if (open[0]) items.push(unlistedColumns(open[0].label, unknown.flow));
  return { items, rows: merge([left.rows, right.rows]) };
}

/** EXCEPT. No value of the right side reaches the result. */
export function subtract(left: Relation, right: Relation, analysis: Analysis): Relation {
  if (right.items.some(isOpen)) reportUnplaced(right.items.filter(isUnlisted), analysis);
  return { items: left.items, rows: merge([left.rows, right.rows, through(flowOf(right.items), FILTER)]) };
}
