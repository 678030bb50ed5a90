// A dataset's labels, as they follow from its own and its columns'.
import { sameItems } from '../common/collections.js';
import type { Named } from '../feed/entries.js';
import { labelWords } from '../graph/rows.js';
import { isPossible, type Label, rolledUp } from '../labels/labels.js';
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

/** All that rolling up needs of a dataset. */
export interface Tallied {
  /** Neo4j's id of its node. */
  id: string;
  subject: Named;
  /** False if no blind edge leaves it. */
  isOutlet: boolean;
  own: Label[];
  standing: Standing;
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
  const certain = labels.filter((label) => !isPossible(label));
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
  const counts: Counts = new Map();
  held.forEach((label, index) => {
    if (tally[index]) counts.set(label, tally[index]);
  });
  flips?.forEach((parts, label) => {
    let count = counts.get(label) ?? 0;
    parts.forEach(({ added }, part) => {
      if (part !== '') count += added ? 1 : -1;
    });
    if (count > 0) counts.set(label, count);
    else counts.delete(label);
  });
  return counts;
}

export function standingWith(own: readonly Label[], counts: Counts, before: Standing): Standing {
  const held = own.filter((label) => !counts.has(label));
  counts.forEach((_, label) => held.push(label));
  const tally = held.sort().map((label) => counts.get(label) ?? 0);
  const onLiveColumns = held.filter((_, index) => tally[index]);
  const certain = own.length > 0 ? rolledUp(own, onLiveColumns) : onLiveColumns;
  return { labels: certain.concat(before.labels.slice(before.certain.length)), certain, held, tally };
}

function holdsMore({ held, certain }: Standing): boolean {
  return !sameItems(held, certain);
}

/** Leaves out what has not changed, since each property that is written has its cost. */
export function updateFor(before: Standing, after: Standing): Update | undefined {
  const isRelabelled = !sameItems(before.labels, after.labels);
  if (!isRelabelled && sameItems(before.held, after.held) && sameItems(before.tally, after.tally)) return undefined;
  const changed: Update['changed'] = isRelabelled
    ? { labels: after.labels, labelWords: labelWords(after.certain) }
    : {};
  if (holdsMore(after)) changed.held = after.held;
  else if (holdsMore(before)) changed.held = null;
  return { tally: after.tally.join() || null, changed };
}
