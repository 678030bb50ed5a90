import { chunks, difference, flatMapAll, groupBy, unique } from '../common/collections.js';
import { because, type Cause, type Why } from '../graph/step.js';
import { type Label, sortOf } from '../labels/labels.js';
import { type Cypher, runRows } from '../neo4j/database.js';
import { statement } from '../neo4j/statements.js';
import type { Flips, Ledger } from './ledger.js';
import {
  countColumns,
  countFlips,
  type StoredColumn,
  standingOf,
  standingWith,
  type Update,
  updateFor,
} from './standing.js';
import type { Unsettled } from './unsettled.js';

type Stored = [
  id: string,
  key: string,
  namespace: string,
  name: string,
  isOutlet: boolean,
  labels: Label[],
  own: Label[] | null,
  held: Label[] | null,
  tally: number[] | null,
  columns: StoredColumn[] | null,
];

/** A dataset where the tags in `held` changed. */
export interface HeldChange {
  key: string;
  cause: Cause;
  /** False if no blind edge leaves it. */
  isOutlet: boolean;
}

interface Outcome {
  id: string;
  update: Update | undefined;
  change: HeldChange | undefined;
}

type Explain = (label: Label, added: boolean) => Cause;

const TALLY = statement<{ datasets: Stored[] }>('propagation/tally');
const ROLL_UP = statement('propagation/roll-up');

/** Neo4j reads or writes one lot while this process works out another. */
const DATASETS_AT_ONCE = 400;

function hasColumnFlips(flips: Flips): boolean {
  for (const parts of flips.values()) if (parts.size > 1 || !parts.has('')) return true;
  return false;
}

/** Why a dataset lost a label that none of its columns lost. */
function whyLost(label: Label, own: readonly Label[], ownBefore: readonly Label[]): Why {
  if (ownBefore.includes(label)) return 'WITHDRAWN';
  return sortOf(label) === 'owner' && own.some((other) => sortOf(other) === 'owner') ? 'BLOCKED' : 'COLUMN_REMOVED';
}

function explainer(key: string, own: readonly Label[], ledger: Ledger, unsettled: Unsettled): Explain {
  const flips = ledger.flips.get(key);
  return (label, added) => {
    const onColumn = flips?.get(label)?.values().next().value;
    const cause = (onColumn?.cause ?? unsettled.rollUps.get(key)) as Cause;
    if (added) return because(cause, own.includes(label) ? 'DECLARED' : 'INHERITED');
    if (onColumn?.added === false) return cause;
    return because(cause, whyLost(label, own, unsettled.redeclared.get(key)?.before ?? []));
  };
}

/** Works out one dataset, and records in the ledger what it gains and loses. */
function rollUpOne(stored: Stored, ledger: Ledger, unsettled: Unsettled): Outcome {
  const [id, key, namespace, name, isOutlet, labels, ownIfAny, otherHeld, tally, columns] = stored;
  const own = ownIfAny ?? [];
  const before = standingOf(labels, otherHeld, tally);
  const after = standingWith(own, columns ? countColumns(columns) : countFlips(before, ledger.flips.get(key)), before);
  const explain = explainer(key, own, ledger, unsettled);
  const record = (label: Label, added: boolean): void =>
    ledger.recordAt(key, '', label, { added, cause: explain(label, added) });

  for (const label of difference(after.labels, before.labels)) record(label, true);
  for (const label of difference(before.labels, after.labels)) record(label, false);
  ledger.holders.set(key, { subject: { kind: 'dataset', namespace, name }, labels: after.labels });
  const moved = difference(after.held, before.held).concat(difference(before.held, after.held));
  const movedTag = moved.find((label) => sortOf(label) === 'tag');
  const change = movedTag === undefined ? undefined : { key, isOutlet, cause: explain(movedTag, false) };
  return { id, update: updateFor(before, after), change };
}

async function rollUpSome(
  cypher: Cypher,
  ledger: Ledger,
  unsettled: Unsettled,
  keys: readonly string[],
): Promise<HeldChange[]> {
  const rows = await cypher.run(TALLY, { rows: keys, rewritten: keys.filter((key) => unsettled.rollUps.has(key)) });
  const outcomes = rows.flatMap(({ datasets }) => datasets.map((stored) => rollUpOne(stored, ledger, unsettled)));
  const alike = groupBy(
    outcomes.filter(({ update }) => update),
    ({ update }) => JSON.stringify(update),
  );
  const updates = [...alike.values()].map((group) => ({ ...group[0]?.update, ids: group.map(({ id }) => id) }));
  await runRows(cypher, ROLL_UP, updates);
  return outcomes.flatMap(({ change }) => change ?? []);
}

/** Gives datasets the labels of their columns. */
export function rollUp(cypher: Cypher, ledger: Ledger, unsettled: Unsettled): Promise<HeldChange[]> {
  const shifted = [...ledger.flips].filter(([, flips]) => hasColumnFlips(flips)).map(([key]) => key);
  const lots = chunks(unique([...unsettled.rollUps.keys(), ...shifted]), DATASETS_AT_ONCE);
  return flatMapAll(lots, (keys) => rollUpSome(cypher, ledger, unsettled, keys));
}
