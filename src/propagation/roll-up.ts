import { difference, getOrAdd, unique } from '../common/collections.js';
import { labelWords } from '../graph/rows.js';
import { datasetKeyOf, isColumnKey } from '../graph/state.js';
import type { Cause } from '../graph/step.js';
import { type Label, rolledUp, sortOf } from '../labels/labels.js';
import { type Cypher, runRows } from '../neo4j/database.js';
import { statement } from '../neo4j/statements.js';
import type { Ledger } from './ledger.js';
import { Marks } from './unsettled.js';

type Stored = [
  key: string,
  labels: Label[],
  own: Label[],
  held: Label[],
  tally: number[],
  counted: [Label, number][] | null,
];

const TALLY = statement<{ datasets: Stored[] }>('propagation/tally');
const ROLL_UP = statement('propagation/roll-up');

/** By label: how many more columns of one dataset have it than before the step, and why. */
type Shifts = Map<Label, { columns: number; cause: Cause }>;

function shiftsIn({ flips }: Ledger): Map<string, Shifts> {
  const datasets = new Map<string, Shifts>();
  for (const [key, labels] of flips) {
    if (!isColumnKey(key)) continue;
    const shifts = getOrAdd(datasets, datasetKeyOf(key), (): Shifts => new Map());
    for (const [label, { added, cause }] of labels) {
      getOrAdd(shifts, label, () => ({ columns: 0, cause })).columns += added ? 1 : -1;
    }
  }
  return datasets;
}

/** For each label on any column, how many live ones have it. */
function countsOf([, , , held, tally, counted]: Stored, shifts: Shifts | undefined): Map<Label, number> {
  if (counted) return new Map(counted);
  const counts = new Map(held.map((label, index) => [label, tally[index] ?? 0]));
  for (const [label, { columns }] of shifts ?? []) counts.set(label, (counts.get(label) ?? 0) + columns);
  return new Map([...counts].filter(([, columns]) => columns > 0));
}

/**
 * Gives datasets the labels of their columns. `held` also has those of removed columns, whose data may have been
 * copied, and `tally` counts the live columns under each. Returns the datasets where the tags in `held` changed.
 */
export async function rollUp(cypher: Cypher, ledger: Ledger, rewritten: Marks): Promise<Marks> {
  const shifted = shiftsIn(ledger);
  const rows = unique([...rewritten.keys(), ...shifted.keys()]).map((key) => [key, rewritten.has(key)]);
  const changed = new Marks();
  const updates = new Map<string, { keys: string[]; properties: object }>();
  for (const stored of (await runRows(cypher, TALLY, rows)).flatMap(({ datasets }) => datasets)) {
    const [key, hadLabels, own, hadHeld, hadTally] = stored;
    const shifts = shifted.get(key);
    const counts = countsOf(stored, shifts);
    const certain = rolledUp(
      own,
      [...counts.keys()].filter((label) => counts.get(label)),
    );
    const labels = [...certain, ...hadLabels.filter((label) => sortOf(label) === 'possible')];
    const held = unique([...own, ...counts.keys()]).sort();
    const tally = held.map((label) => counts.get(label) ?? 0);
    const causeOf = (label: Label): Cause => (shifts?.get(label)?.cause ?? rewritten.get(key)) as Cause;

    const [gained, lost] = [difference(labels, hadLabels), difference(hadLabels, labels)];
    for (const label of gained) ledger.record([key], label, { added: true, cause: causeOf(label) });
    for (const label of lost) ledger.record([key], label, { added: false, cause: causeOf(label) });
    const moved = [...difference(held, hadHeld), ...difference(hadHeld, held)];
    for (const label of moved) if (sortOf(label) === 'tag') changed.mark(key, causeOf(label));

    const relabelled = gained.length + lost.length > 0;
    if (!relabelled && moved.length === 0 && tally.join() === hadTally.join()) continue;
    const properties = relabelled ? { held, tally, labels } : { held, tally };
    const update = getOrAdd(updates, JSON.stringify(properties), () => ({
      keys: [] as string[],
      properties: relabelled ? { ...properties, labelWords: labelWords(certain) } : properties,
    }));
    update.keys.push(key);
  }
  await runRows(cypher, ROLL_UP, [...updates.values()]);
  return changed;
}
