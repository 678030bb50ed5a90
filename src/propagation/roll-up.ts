import { difference, unique } from '../common/collections.js';
import { labelWords } from '../graph/rows.js';
import type { Cause } from '../graph/step.js';
import { UPDATE_ASSETS } from '../graph/write-assets.js';
import { type Label, rolledUp, sortOf } from '../labels/labels.js';
import { type Cypher, runRows } from '../neo4j/database.js';
import { statement } from '../neo4j/statements.js';
import type { Ledger } from './ledger.js';
import { Marks } from './unsettled.js';

const TALLY = statement<{
  key: string;
  labels: Label[];
  own: Label[];
  held: Label[];
  tally: number[];
  onColumns: [Label, number][];
}>('propagation/tally');

/**
 * Gives datasets the labels of their columns. `held` also has those of removed columns, whose data may have been
 * copied, and `tally` counts the live columns under each. Returns the datasets where the tags in `held` changed.
 */
export async function rollUp(
  cypher: Cypher,
  ledger: Ledger,
  datasets: Marks,
  causeFor: (key: string, label: Label) => Cause | undefined,
): Promise<Marks> {
  const changed = new Marks();
  const updates: { key: string; properties: object }[] = [];
  for (const { key, own, onColumns, ...old } of await runRows(cypher, TALLY, [...datasets.keys()])) {
    const counts = new Map(onColumns);
    const certain = rolledUp(
      own,
      [...counts.keys()].filter((label) => counts.get(label)),
    );
    const labels = [...certain, ...old.labels.filter((label) => sortOf(label) === 'possible')];
    const held = unique([...own, ...counts.keys()]).sort();
    const tally = held.map((label) => counts.get(label) ?? 0);
    const causeOf = (label: Label): Cause => causeFor(key, label) ?? (datasets.get(key) as Cause);

    const [gained, lost] = [difference(labels, old.labels), difference(old.labels, labels)];
    for (const label of gained) ledger.record([key], label, { added: true, cause: causeOf(label) });
    for (const label of lost) ledger.record([key], label, { added: false, cause: causeOf(label) });
    const moved = [...difference(held, old.held), ...difference(old.held, held)];
    for (const label of moved) if (sortOf(label) === 'tag') changed.mark(key, causeOf(label));

    if (gained.length + lost.length > 0)
      updates.push({ key, properties: { labels, held, tally, labelWords: labelWords(certain) } });
    else if (moved.length > 0 || tally.join() !== old.tally.join()) updates.push({ key, properties: { held, tally } });
  }
  await runRows(cypher, UPDATE_ASSETS, updates);
  return changed;
}
