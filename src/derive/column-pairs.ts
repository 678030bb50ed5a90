import { getOrAdd, indexBy } from '../common/collections.js';
import { EARLIEST, type Micros } from '../common/time.js';
import type { ColumnState, DatasetView } from '../graph/state.js';
import { columnFinder, fold } from '../schemas/spellings.js';

export interface ColumnPair {
  from: string;
  to: string;
  /** For a pair that no statement names: when its columns had both appeared. */
  since: Micros;
}

/** A dataset's columns, by spelling and by struct. */
export class ColumnIndex {
  readonly find: (spelling: string) => ColumnState[];
  private readonly fields = new Map<string, ColumnState[]>();

  constructor(readonly view: DatasetView) {
    this.find = columnFinder(view.columns);
    const byKey = indexBy(view.columns, ({ key }): string | undefined => key);
    for (const column of view.columns) {
      for (let struct = byKey.get(column.parent); struct; struct = byKey.get(struct.parent)) {
        getOrAdd(this.fields, struct.key, () => []).push(column);
      }
    }
  }

  /** At any depth. */
  fieldsOf(struct: ColumnState): ColumnState[] {
    return this.fields.get(struct.key) ?? [];
  }
}

function implied(from: ColumnState, to: ColumnState): ColumnPair {
  return { from: from.key, to: to.key, since: Math.max(from.since, to.since) };
}

/** A field goes to the target's field of the same path. All else flows into the target as a whole, and so covers its fields. */
function pairsOf(source: ColumnIndex, from: ColumnState, target: ColumnIndex, to: ColumnState): ColumnPair[] {
  const pathIn =
    (struct: ColumnState) =>
    (field: ColumnState): string =>
      fold(field.name.slice(struct.name.length));
  const [fromFields, toFields] = [source.fieldsOf(from), target.fieldsOf(to)];
  const pairs = [{ from: from.key, to: to.key, since: EARLIEST }];
  if (fromFields.length + toFields.length === 0) return pairs;
  const unmatched = indexBy(toFields, pathIn(to));
  const counterparts = new Map(unmatched);
  for (const field of fromFields) {
    const path = pathIn(from)(field);
    const counterpart = counterparts.get(path);
    unmatched.delete(path);
    for (const end of counterpart ? [counterpart] : [to, ...toFields]) pairs.push(implied(field, end));
  }
  return [...pairs, ...[...unmatched.values()].map((field) => implied(from, field))];
}

/** The pairs of columns that one stated edge joins. */
export function columnPairs(source: ColumnIndex, from: string, target: ColumnIndex, to: string): ColumnPair[] {
  return source.find(from).flatMap((start) => target.find(to).flatMap((end) => pairsOf(source, start, target, end)));
}

/** A dependency of a whole output leads to the dataset, which may have no known column, and to each one it has. */
export function wholeOutputPairs(source: ColumnIndex, from: string, { dataset, columns }: DatasetView): ColumnPair[] {
  return source
    .find(from)
    .flatMap((start) => [start, ...source.fieldsOf(start)])
    .flatMap((start) => [
      { from: start.key, to: dataset.key, since: start.since },
      ...columns.map((end) => implied(start, end)),
    ]);
}
