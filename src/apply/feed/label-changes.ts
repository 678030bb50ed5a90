import { chunks, difference, groupBy, indexBy, isDefined, required, unique } from '../../base/collections.js';
import { because, type Cause } from '../../model/feed/cause.js';
import type { Bundle, Entry, Named, Place } from '../../model/feed/entries.js';
import { fullName } from '../../model/graph/sort-keys.js';
import { columnPartOf, type DatasetState, type JobState } from '../../model/graph/state.js';
import {
  asCertain,
  isPossible,
  type Label,
  nameOf,
  rolledUpAs,
  shownLabels,
  sortOf,
} from '../../model/labels/labels.js';
import { type Cypher, runRows } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import type { AssetChanges, LabelChange, LabelDiff } from '../propagation/label-diff.js';

export interface LabelRow {
  detail: string;
  labels: Label[];
  columns: [key: string, labels: Label[]][];
}

const LOAD_LABELS = statement<LabelRow & { key: string }>('apply/graph/load-labels');
const DATASETS_AT_ONCE = 1000;
const SUBJECTS = statement<Named & { key: string; labels: Label[]; held: Label[] }>('apply/feed/subjects');

export function namedAs({ kind, namespace, name }: DatasetState | JobState): Named {
  return { kind, namespace, name };
}

export const KINDS = {
  tag: ['TAG_REMOVED', 'TAG_ADDED'],
  owner: ['OWNER_REMOVED', 'OWNER_ADDED'],
  possible: ['POSSIBLE_TAG_REMOVED', 'POSSIBLE_TAG_ADDED'],
} as const;

function entryOf(places: Place[], { label, added, cause }: LabelChange, columns?: string[]): Bundle {
  return { kind: KINDS[sortOf(label)][added ? 1 : 0], cause, places, labels: [nameOf(label)], columns };
}

/** Turns stored label changes into those that users see, since a certain tag hides the same possible tag. */
function shownFlips(after: readonly Label[], flipped: readonly LabelChange[]): readonly LabelChange[] {
  if (!after.some(isPossible) && !flipped.some(({ label }) => isPossible(label))) return flipped;
  const flips = indexBy(flipped, ({ label }) => label);
  const before = [
    ...after.filter((label) => !flips.has(label)),
    ...flipped.filter(({ added }) => !added).map(({ label }) => label),
  ];
  const causeOf = (label: Label): Cause =>
    required(flips.get(label) ?? flips.get(rolledUpAs(label)) ?? flips.get(asCertain(label)), 'a cause').cause;
  const [was, is] = [shownLabels(before), shownLabels(after)];
  const gain = (label: Label): Cause => (isPossible(label) ? because(causeOf(label), 'INHERITED') : causeOf(label));
  const loss = (label: Label): Cause =>
    isPossible(label) && after.includes(asCertain(label)) ? because(causeOf(label), 'MADE_CERTAIN') : causeOf(label);
  return [
    ...difference(is, was).map((label) => ({ label, added: true, cause: gain(label) })),
    ...difference(was, is).map((label) => ({ label, added: false, cause: loss(label) })),
  ];
}

/** True if a changed column may have had a tag both as certain and as possible. That is rare, and takes a read. */
function mayHide({ columns, current }: AssetChanges): boolean {
  const flipped = columns.map(({ flip }) => flip.label);
  const involved = [...flipped, ...(current?.held ?? [])];
  return involved.some(
    (label) =>
      isPossible(label) &&
      involved.includes(asCertain(label)) &&
      (flipped.includes(label) || flipped.includes(asCertain(label))),
  );
}

/** Applies `shownFlips` to each column, and groups the columns with equal changes again. */
function shownColumnFlips(flipped: AssetChanges['columns'], { columns }: LabelRow): AssetChanges['columns'] {
  const ofColumn = groupBy(
    flipped.flatMap(({ flip, parts }) => parts.map((part) => ({ flip, part }))),
    ({ part }) => part,
  );
  const shown = columns.flatMap(([key, labels]) => {
    const part = columnPartOf(key);
    return shownFlips(labels, ofColumn.get(part)?.map(({ flip }) => flip) ?? []).map((flip) => ({ flip, part }));
  });
  const groups = groupBy(shown, ({ flip: { label, added, cause } }) => `${added} ${cause.fact} ${cause.why} ${label}`);
  return [...groups.values()].map((some) => ({ flip: some[0].flip, parts: some.map(({ part }) => part) }));
}

/** Turns a step's label changes into entries of the feed, a dataset at a time, leaving out those in `except`. */
export async function labelDiffEntries(
  cypher: Cypher,
  { byAsset: flips }: LabelDiff,
  except: ReadonlySet<string>,
): Promise<Bundle[]> {
  const keys = [...flips.keys()].filter((key) => !except.has(key)).sort();
  const flipsAt = (key: string): AssetChanges => flips.get(key) as AssetChanges;
  const unread = keys.filter((key) => !flipsAt(key).current);
  for (const { key, labels, held, ...subject } of await runRows(cypher, SUBJECTS, unread)) {
    flipsAt(key).current = { subject, labels, held };
  }
  const hiding = keys.filter((key) => mayHide(flipsAt(key)));
  for (const batch of chunks(hiding, DATASETS_AT_ONCE)) {
    for (const row of await runRows(cypher, LOAD_LABELS, batch)) {
      flipsAt(row.key).columns = shownColumnFlips(flipsAt(row.key).columns, row);
    }
  }
  const bundles: Bundle[] = [];
  for (const { own, columns, current } of keys.map(flipsAt)) {
    const { subject, labels } = required(current, 'an asset whose labels changed');
    const places = [{ subject, column: '' }];
    for (const flip of shownFlips(labels, own)) bundles.push(entryOf(places, flip));
    for (const { flip, parts } of columns) bundles.push(entryOf(places, flip, parts.sort()));
  }
  return bundles;
}

/** The labels of a job, or of a dataset and its columns, in a form that outlives their nodes. */
export interface Labelling {
  key: string;
  subject: Named;
  names: Named[];
  /** By the column part of the key, which is empty for the dataset or job itself. */
  labels: [column: string, labels: Label[]][];
}

export function labellingOf({ detail, labels, columns }: LabelRow): Labelling {
  const state = JSON.parse(detail) as DatasetState | JobState;
  const names = state.kind === 'job' ? [state] : state.names;
  return {
    key: state.key,
    subject: namedAs(state),
    names: names.map(({ namespace, name }) => ({ kind: state.kind, namespace, name })),
    labels: [
      ['', shownLabels(labels)],
      ...columns.map(([key, held]): [string, Label[]] => [columnPartOf(key), shownLabels(held)]),
    ],
  };
}

export async function loadLabellings(cypher: Cypher, datasets: readonly string[]): Promise<Labelling[]> {
  return (await runRows(cypher, LOAD_LABELS, datasets)).map(labellingOf);
}

/**
 * The feed entries for an asset after a merge, split or rebuild. A label is added if any predecessor lacked it. Under a
 * name that no predecessor was shown by, every label is added, since subscribers go by names.
 */
export function successionEntries(after: Labelling, predecessors: readonly Labelling[], fact: Cause): Entry[] {
  const cause = because(fact, fact.why ?? 'REGROUPED');
  const former = predecessors.map(({ labels }) => new Map(labels));
  const isRenamed = predecessors.every(({ subject }) => fullName(subject) !== fullName(after.subject));
  return after.labels.flatMap(([column, labels]) => {
    const places = [{ subject: after.subject, column }];
    const befores = former.map((byColumn) => byColumn.get(column)).filter(isDefined);
    const added = labels.filter(
      (label) => isRenamed || befores.length === 0 || befores.some((before) => !before.includes(label)),
    );
    return [
      ...added.map((label) => entryOf(places, { label, added: true, cause })),
      ...difference(unique(befores.flat()), labels).map((label) => entryOf(places, { label, added: false, cause })),
    ];
  });
}

/** Puts additions before removals, so that a subscriber that masks columns never unmasks one by accident. */
export function additionsFirst(entries: readonly Bundle[]): Bundle[] {
  const isRemoval = ({ kind }: Entry): boolean => kind.endsWith('_REMOVED');
  return [...entries.filter((entry) => !isRemoval(entry)), ...entries.filter(isRemoval)];
}
