// A dataset's labels, as they follow from its own and its columns'.
import { sameItems, unique } from '../common/collections.js';
import { labelWords } from '../graph/rows.js';
import { type Label, rolledUp, sortOf } from '../labels/labels.js';
import type { Flips } from './ledger.js';

export interface Standing {
  /** The certain ones, then the possible tags. */
  labels: Label[];
  certain: Label[];
  /** Its own, and those of all its columns. Removed ones count, since their data may have been copied. */
  held: Label[];
  /** For each of `held`, how many live columns have it. */
  tally: number[];
}

/** As `propagation/roll-up` takes it. */
export interface Update {
  tally: string | null;
  changed: { held?: Label[] | null; labels?: Label[]; labelWords?: string | null };
}

export type StoredColumn = [removed: true | null, labels: Label[]];

/** For each label on any column, how many live ones have it. */
type Counts = Map<Label, number>;

/** `otherHeld` is null where it is the same as the certain labels. */
export function standingOf(labels: Label[], otherHeld: Label[] | null, tally: number[] | null): Standing {
  const certain = labels.filter((label) => sortOf(label) !== 'possible');
  return { labels, certain, held: otherHeld ?? certain, tally: tally ?? [] };
}

export function countColumns(columns: readonly StoredColumn[]): Counts {
  const counts: Counts = new Map();
  for (const [removed, labels] of columns) {
    for (const label of labels) counts.set(label, (counts.get(label) ?? 0) + (removed ? 0 : 1));
  }
  return counts;
}

/** Right only for a dataset with no removed column. */
export function countFlips({ held, tally }: Standing, flips: Flips | undefined): Counts {
  const counts: Counts = new Map(held.map((label, index) => [label, tally[index] ?? 0]));
  for (const [label, parts] of flips ?? []) {
    let count = counts.get(label) ?? 0;
    for (const [part, { added }] of parts) if (part !== '') count += added ? 1 : -1;
    counts.set(label, count);
  }
  for (const [label, count] of counts) if (count <= 0) counts.delete(label);
  return counts;
}

export function standingWith(own: readonly Label[], counts: Counts, before: Standing): Standing {
  const onLiveColumns = [...counts.keys()].filter((label) => counts.get(label));
  const certain = rolledUp(own, onLiveColumns);
  const possible = before.labels.slice(before.certain.length);
  const held = unique([...own, ...counts.keys()]).sort();
  return { labels: [...certain, ...possible], certain, held, tally: held.map((label) => counts.get(label) ?? 0) };
}

/** Leaves out what has not changed, since each property that is written has its cost. */
export function updateFor(before: Standing, after: Standing): Update | undefined {
  const isRelabelled = !sameItems(before.labels, after.labels);
  if (!isRelabelled && sameItems(before.held, after.held) && sameItems(before.tally, after.tally)) return undefined;
  const differs = ({ held, certain }: Standing): boolean => !sameItems(held, certain);
  return {
    tally: after.tally.join() || null,
    changed: {
      ...((differs(before) || differs(after)) && { held: differs(after) ? after.held : null }),
      ...(isRelabelled && { labels: after.labels, labelWords: labelWords(after.certain) }),
    },
  };
}
