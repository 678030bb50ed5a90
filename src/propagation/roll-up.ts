import { chunks, difference, flatMapAll, getOrAdd, sameItems, unique } from '../common/collections.js';
import { labelWords } from '../graph/rows.js';
import { because, type Cause, type Why } from '../graph/step.js';
import { type Label, rolledUp, sortOf } from '../labels/labels.js';
import { type Cypher, runRows } from '../neo4j/database.js';
import { statement } from '../neo4j/statements.js';
import type { Flips, Ledger } from './ledger.js';
import type { Unsettled } from './unsettled.js';

type Stored = [
  key: string,
  namespace: string,
  name: string,
  isOutlet: boolean,
  labels: Label[],
  own: Label[] | null,
  /** Null if it is the same as the certain ones of `labels`, which come first. */
  held: Label[] | null,
  tally: number[] | null,
  columns: [removed: true | null, labels: Label[]][] | null,
];

/** A dataset where the tags in `held` changed. */
export interface HeldChange {
  key: string;
  cause: Cause;
  /** False if no blind edge leaves it. */
  isOutlet: boolean;
}

const TALLY = statement<{ datasets: Stored[] }>('propagation/tally');
const ROLL_UP = statement('propagation/roll-up');

/** Neo4j reads or writes one lot while this process works out another. */
const DATASETS_AT_ONCE = 400;

function hasColumnFlips(flips: Flips): boolean {
  return [...flips.values()].some((parts) => parts.size > 1 || !parts.has(''));
}

/** For each label on any column, how many live ones have it. */
function countsOf(
  [, , , , , , , tally, columns]: Stored,
  held: readonly Label[],
  flips: Flips | undefined,
): Map<Label, number> {
  const counts = new Map<Label, number>();
  const add = (label: Label, amount: number): unknown => counts.set(label, (counts.get(label) ?? 0) + amount);
  if (columns) {
    for (const [removed, own] of columns) for (const label of own) add(label, removed ? 0 : 1);
    return counts;
  }
  for (const [index, label] of held.entries()) add(label, tally?.[index] ?? 0);
  for (const [label, parts] of flips ?? []) {
    for (const [part, { added }] of parts) if (part !== '') add(label, added ? 1 : -1);
  }
  for (const [label, count] of counts) if (count <= 0) counts.delete(label);
  return counts;
}

/** Why a dataset lost a label that none of its columns lost. */
function whyLost(label: Label, own: readonly Label[], ownBefore: readonly Label[]): Why {
  if (ownBefore.includes(label)) return 'WITHDRAWN';
  return sortOf(label) === 'owner' && own.some((other) => sortOf(other) === 'owner') ? 'BLOCKED' : 'COLUMN_REMOVED';
}

async function rollUpSome(
  cypher: Cypher,
  ledger: Ledger,
  { rollUps: rewritten, redeclared }: Unsettled,
  keys: readonly string[],
): Promise<HeldChange[]> {
  const changes: HeldChange[] = [];
  const updates = new Map<string, { keys: string[] }>();
  const rows = await cypher.run(TALLY, { rows: keys, rewritten: keys.filter((key) => rewritten.has(key)) });
  for (const stored of rows.flatMap(({ datasets }) => datasets)) {
    const [key, namespace, name, isOutlet, hadLabels, ownIfAny, otherHeld, hadTally] = stored;
    const own = ownIfAny ?? [];
    const possible = hadLabels.filter((label) => sortOf(label) === 'possible');
    const hadHeld = otherHeld ?? hadLabels.slice(0, hadLabels.length - possible.length);
    const flips = ledger.flips.get(key);
    const counts = countsOf(stored, hadHeld, flips);
    const certain = rolledUp(
      own,
      [...counts.keys()].filter((label) => counts.get(label)),
    );
    const labels = [...certain, ...possible];
    const held = unique([...own, ...counts.keys()]).sort();
    const tally = held.map((label) => counts.get(label) ?? 0);
    const causeOf = (label: Label, added: boolean = false): Cause => {
      const onColumn = flips?.get(label)?.values().next().value;
      const cause = (onColumn?.cause ?? rewritten.get(key)) as Cause;
      if (added) return because(cause, own.includes(label) ? 'DECLARED' : 'INHERITED');
      return onColumn?.added === false ? cause : because(cause, whyLost(label, own, redeclared.get(key)?.before ?? []));
    };

    const [gained, lost] = [difference(labels, hadLabels), difference(hadLabels, labels)];
    for (const label of gained) ledger.record([key], label, { added: true, cause: causeOf(label, true) });
    for (const label of lost) ledger.record([key], label, { added: false, cause: causeOf(label) });
    ledger.holders.set(key, { subject: { kind: 'dataset', namespace, name }, labels });
    const moved = [...difference(held, hadHeld), ...difference(hadHeld, held)];
    const movedTag = moved.find((label) => sortOf(label) === 'tag');
    if (movedTag) changes.push({ key, isOutlet, cause: causeOf(movedTag) });

    const relabelled = gained.length + lost.length > 0;
    if (!relabelled && moved.length === 0 && sameItems(tally, hadTally ?? [])) continue;
    const differs = !sameItems(held, certain);
    const [mayDiffer, counted] = [differs || otherHeld !== null, tally.join() || null];
    const alike = JSON.stringify([counted, mayDiffer, differs && held, relabelled && labels]);
    const update = getOrAdd(updates, alike, () => ({
      keys: [] as string[],
      tally: counted,
      changed: {
        ...(mayDiffer && { held: differs ? held : null }),
        ...(relabelled && { labels, labelWords: labelWords(certain) }),
      },
    }));
    update.keys.push(key);
  }
  await runRows(cypher, ROLL_UP, [...updates.values()]);
  return changes;
}

/**
 * Gives datasets the labels of their columns. `held` also has those of removed columns, whose data may have been
 * copied, and `tally` counts the live columns under each.
 */
export function rollUp(cypher: Cypher, ledger: Ledger, unsettled: Unsettled): Promise<HeldChange[]> {
  const shifted = [...ledger.flips].filter(([, flips]) => hasColumnFlips(flips)).map(([key]) => key);
  const lots = chunks(unique([...unsettled.rollUps.keys(), ...shifted]), DATASETS_AT_ONCE);
  return flatMapAll(lots, (keys) => rollUpSome(cypher, ledger, unsettled, keys));
}
