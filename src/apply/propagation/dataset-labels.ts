// Works out a dataset's labels from those declared on it and those of its columns.
import { isPossible, type Label, PREFIX, rolledUp, rolledUpAs } from '../../model/labels/labels.js';
import type { AssetChanges } from './label-diff.js';

/** `rolledUp` and `held` are sorted. The lists may be shared, so none is changed in place. */
export interface DatasetLabels {
  /** What the node's `labels` property holds: `rolledUp`, then the tags that are possible on the whole dataset. */
  labels: Label[];
  /** The labels declared on the dataset, and those of its live columns. */
  rolledUp: Label[];
  /** As `rolledUp`, but removed columns count too, since their data may have been copied. */
  held: Label[];
  /** For each of `held`, how many live columns have it. */
  tally: number[];
}

export type StoredColumn = [removed: true | null, labels: Label[]];

/** Reads a node's properties. Its `held` is stored only where it differs from the rolled-up labels. */
export function storedLabels(labels: Label[], otherHeld: Label[] | null, tally: number[] | null): DatasetLabels {
  const rolled = labels.filter((label) => !label.startsWith(PREFIX.possible));
  return { labels, rolledUp: rolled, held: otherHeld ?? rolled, tally: tally ?? [] };
}

function labelsFrom(own: readonly Label[], held: Label[], tally: number[], before: DatasetLabels): DatasetLabels {
  const onLiveColumns = tally.includes(0) ? held.filter((_, index) => tally[index]) : held;
  const isAsItIs = own.length === 0 && !onLiveColumns.some(isPossible);
  const rolled = isAsItIs ? onLiveColumns : rolledUp(own, onLiveColumns.map(rolledUpAs));
  const onWhole = before.labels.slice(before.rolledUp.length);
  return { labels: onWhole.length > 0 ? rolled.concat(onWhole) : rolled, rolledUp: rolled, held, tally };
}

/** Counts the labels of all columns anew. */
export function recounted(
  own: readonly Label[],
  columns: readonly StoredColumn[],
  before: DatasetLabels,
): DatasetLabels {
  const counts = new Map(own.map((label) => [label, 0]));
  for (const [removed, labels] of columns) {
    for (const label of labels) counts.set(label, (counts.get(label) ?? 0) + (removed ? 0 : 1));
  }
  const held = [...counts.keys()].sort();
  const tally = held.map((label) => counts.get(label) ?? 0);
  return labelsFrom(own, held, tally, before);
}

/** Adds what columns gained and lost to the counts. It needs no column removed and no declaration changed. */
export function adjusted(own: readonly Label[], flips: AssetChanges | undefined, before: DatasetLabels): DatasetLabels {
  let { held, tally } = before;
  for (const { flip, parts } of flips?.columns ?? []) {
    const { label, added } = flip;
    const place = held.findLastIndex((other) => other < label) + 1;
    const [isHeld, change] = [held[place] === label, added ? parts.length : -parts.length];
    const count = (isHeld ? (tally[place] as number) : 0) + change;
    if (!isHeld) [held, tally] = [held.toSpliced(place, 0, label), tally.toSpliced(place, 0, count)];
    else if (count > 0 || own.includes(label)) tally = tally.with(place, count);
    else [held, tally] = [held.toSpliced(place, 1), tally.toSpliced(place, 1)];
  }
  return labelsFrom(own, held, tally, before);
}
