import { indexBy } from '../../base/collections.js';
import { EARLIEST, FOREVER, type Micros, type Period } from '../../base/time.js';
import { ColumnIndex, type ColumnOutline, type Outline } from '../../model/graph/outline.js';
import { fold } from '../../model/schemas/spellings.js';

/** The period matters only for an implied pair, which no statement names and which lasts while its columns exist. */
export interface ColumnPair extends Period {
  from: string;
  to: string;
}

function implied(from: ColumnOutline, to: ColumnOutline, until: Micros = FOREVER): ColumnPair {
  return { from: from.key, to: to.key, since: Math.max(from.since, to.since), until };
}

/**
 * Pairs the fields of two structs. A field feeds the target's field of the same path, once that exists. Any other flows
 * into the target as a whole, and so into each target field that has no counterpart.
 */
function pairsOf(source: ColumnIndex, from: ColumnOutline, target: ColumnIndex, to: ColumnOutline): ColumnPair[] {
  const [fromFields, toFields] = [source.fieldsOf(from), target.fieldsOf(to)];
  const stated = { from: from.key, to: to.key, since: EARLIEST, until: FOREVER };
  if (fromFields.length + toFields.length === 0) return [stated];

  const pathIn = (struct: ColumnOutline, field: ColumnOutline): string => fold(field.name.slice(struct.name.length));
  const counterparts = indexBy(toFields, (field) => pathIn(to, field));
  const matched = fromFields.flatMap((field) => {
    const counterpart = counterparts.get(pathIn(from, field));
    return counterpart ? [implied(field, counterpart)] : [];
  });
  const unmatched = (fields: readonly ColumnOutline[], end: 'from' | 'to'): [ColumnOutline, until: Micros][] => {
    const pairs = indexBy(matched, (pair) => pair[end]);
    return fields
      .map((field): [ColumnOutline, Micros] => [field, pairs.get(field.key)?.since ?? FOREVER])
      .filter(([field, until]) => field.since < until);
  };
  const covered = unmatched(toFields, 'to');
  const intoWhole = (start: ColumnOutline, until: Micros): ColumnPair[] =>
    covered.map(([field, matchedAt]) => implied(start, field, Math.min(until, matchedAt)));
  return [
    stated,
    ...matched,
    ...intoWhole(from, FOREVER),
    ...unmatched(fromFields, 'from').flatMap(([field, until]) => [
      implied(field, to, until),
      ...intoWhole(field, until),
    ]),
  ];
}

/** The pairs of columns that one stated edge joins. */
export function columnPairs(source: ColumnIndex, from: string, target: ColumnIndex, to: string): ColumnPair[] {
  const pairs: ColumnPair[] = [];
  for (const start of source.find(from)) {
    for (const end of target.find(to)) for (const pair of pairsOf(source, start, target, end)) pairs.push(pair);
  }
  return pairs;
}

/** A dependency of a whole output leads to each of its columns, and to the dataset, which may have no known column. */
export function wholeOutputPairs(source: ColumnIndex, from: string, { key, columns }: Outline): ColumnPair[] {
  return source
    .find(from)
    .flatMap((start) => [start, ...source.fieldsOf(start)])
    .flatMap((start) => [
      { from: start.key, to: key, since: start.since, until: FOREVER },
      ...columns.map((end) => implied(start, end)),
    ]);
}
