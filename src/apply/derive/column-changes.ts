// Says which edges a change of a dataset's columns can affect.
import { groupBy, indexBy, least } from '../../base/collections.js';
import { keysOf } from '../../base/fields.js';
import { EARLIEST, FOREVER, firstDifference, type Micros } from '../../base/time.js';
import { columnOutlineOf } from '../../model/graph/outline.js';
import type { ColumnState, DatasetView } from '../../model/graph/state.js';
import { fold } from '../../model/schemas/spellings.js';
import { isRegrouped, type Revision } from './revise-datasets.js';

function outline(columns: readonly ColumnState[]): string {
  return JSON.stringify(columns.map(columnOutlineOf));
}

/** Sums up the columns that an edge can reach without their exact name: struct fields, and twins in letter case. */
function unnamedReach({ columns }: DatasetView): string {
  const byFoldedName = groupBy(columns, ({ name }) => fold(name));
  return outline(
    columns.filter(({ name, parent }) => parent !== undefined || byFoldedName.get(fold(name))?.length !== 1),
  );
}

/** When schemas began and ceased to list a column, which decides whether lineage left it out. */
function listedDifferentlyAt(before: ColumnState, after: ColumnState): Micros {
  const firstListed = ({ shapes }: ColumnState): Micros[] => shapes.slice(0, 1).map(({ at }) => at);
  return Math.min(firstDifference(firstListed(before), firstListed(after)), firstDifference(before.life, after.life));
}

/** From when the edges into a dataset may differ because its columns do. EARLIEST if at any time, FOREVER if never. */
export function relistedAt({ before, after }: Revision): Micros {
  if (!before) return EARLIEST;
  const [old, current] = [indexBy(before.columns, ({ key }) => key), new Set(keysOf(after.columns))];
  if (before.columns.some(({ key }) => !current.has(key))) return EARLIEST;
  const spellings = new Set(before.columns.map(({ name }) => fold(name)));
  const times = after.columns.map((column) => {
    const was = old.get(column.key);
    if (!was) return spellings.has(fold(column.name)) ? EARLIEST : column.since;
    return outline([was]) === outline([column]) ? listedDifferentlyAt(was, column) : EARLIEST;
  });
  return least(times, FOREVER);
}

export function changesConsumersEdges(revision: Revision): boolean {
  const { before, after } = revision;
  if (isRegrouped(revision)) return true;
  if (!before) return false;
  const kept = new Set(keysOf(after.columns));
  return before.columns.some(({ key }) => !kept.has(key)) || unnamedReach(before) !== unnamedReach(after);
}
