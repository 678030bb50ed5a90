import { chunks, flatMapAll, sortedChanges, unique } from '../../base/collections.js';
import { because, type Cause, type Why } from '../../model/feed/cause.js';
import { type Label, rolledUpAs, sortOf } from '../../model/labels/labels.js';
import type { Cypher } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import { adjusted, recounted, type StoredColumn, storedLabels } from './dataset-labels.js';
import type { DirtySet } from './dirty-set.js';
import type { LabelDiff } from './label-diff.js';
import { Updates } from './updates.js';

type Stored = [
  id: string,
  key: string,
  namespace: string,
  name: string,
  mayFeed: boolean,
  labels: Label[],
  own: Label[] | null,
  held: Label[] | null,
  tally: number[] | null,
  columns: StoredColumn[] | null,
];

/** A dataset that was rolled up. */
export interface RolledUp {
  key: string;
  /** Set if the tags in `held` changed. */
  tagMoved: Cause | undefined;
  /** False if no MAY_FEED edge leaves the dataset. */
  mayFeed: boolean;
}

type Explain = (label: Label, added: boolean) => Cause;

const TALLY = statement<{ datasets: Stored[] }>('apply/propagation/tally');

/** Working in batches lets Neo4j read or write one while this process computes another. */
const DATASETS_AT_ONCE = 400;

const isTag = (label: Label): boolean => sortOf(label) === 'tag';

/** Why a dataset lost a label that none of its columns lost. */
function whyLost(label: Label, own: readonly Label[], ownBefore: readonly Label[]): Why {
  if (ownBefore.includes(label)) return 'WITHDRAWN';
  return sortOf(label) === 'owner' && own.some((other) => sortOf(other) === 'owner') ? 'BLOCKED' : 'COLUMN_REMOVED';
}

function explainer(key: string, own: readonly Label[], labelDiff: LabelDiff, dirty: DirtySet): Explain {
  const flips = labelDiff.byAsset.get(key);
  return (label, added) => {
    const onColumn = flips?.columns.find(({ flip }) => flip.label === label || rolledUpAs(flip.label) === label)?.flip;
    const cause = (onColumn?.cause ?? dirty.rollUps.get(key)) as Cause;
    if (added) return because(cause, own.includes(label) ? 'DECLARED' : 'INHERITED');
    if (onColumn?.added === false) return cause;
    return because(cause, whyLost(label, own, dirty.redeclared.get(key)?.before ?? []));
  };
}

/** Computes one dataset's labels, and records what it gains and loses in the diff. */
function rollUpOne(stored: Stored, labelDiff: LabelDiff, dirty: DirtySet, updates: Updates): RolledUp {
  const [id, key, namespace, name, mayFeed, labels, declared, held, tally, columns] = stored;
  const [own, before] = [declared ?? [], storedLabels(labels, held, tally)];
  const after = columns ? recounted(own, columns, before) : adjusted(own, labelDiff.byAsset.get(key), before);
  const explain = explainer(key, own, labelDiff, dirty);
  const record = (label: Label, added: boolean): void =>
    labelDiff.recordOwn(key, { label, added, cause: explain(label, added) });

  const [gained, lost] = sortedChanges(before.rolledUp, after.rolledUp);
  for (const label of gained) record(label, true);
  for (const label of lost) record(label, false);
  const flips = labelDiff.byAsset.get(key);
  if (flips) flips.current = { subject: { kind: 'dataset', namespace, name }, labels: after.labels, held: after.held };
  updates.add(id, before, after);
  const [heldGained, heldLost] = sortedChanges(before.held, after.held);
  const movedTag = heldGained.find(isTag) ?? heldLost.find(isTag);
  return { key, mayFeed, tagMoved: movedTag === undefined ? undefined : explain(movedTag, false) };
}

/** Gives datasets the labels of their columns. */
export function rollUp(cypher: Cypher, labelDiff: LabelDiff, dirty: DirtySet): Promise<RolledUp[]> {
  const { rollUps } = dirty;
  const flipped = [...labelDiff.byAsset].filter(([, flips]) => flips.columns.length > 0).map(([key]) => key);
  return flatMapAll(chunks(unique([...rollUps.keys(), ...flipped]), DATASETS_AT_ONCE), async (keys) => {
    const rows = await cypher.run(TALLY, { rows: keys, rewritten: keys.filter((key) => rollUps.has(key)) });
    const updates = new Updates();
    const changes = rows.flatMap(({ datasets }) =>
      datasets.map((stored) => rollUpOne(stored, labelDiff, dirty, updates)),
    );
    await updates.write(cypher);
    return changes;
  });
}
