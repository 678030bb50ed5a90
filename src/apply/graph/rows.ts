// The properties of asset nodes. `detail` is the whole state; the rest is what Cypher searches and propagates by.

import { groupBy, unique } from '../../base/collections.js';
import { memoised } from '../../base/memo.js';
import { startOf } from '../../base/stamp.js';
import { isLive, jointLife, PRESENT, valueAt } from '../../base/time.js';
import type { Name } from '../../model/facts/reports.js';
import { indexedWords, labelWords, leafOf, wordsOf } from '../../model/graph/search-words.js';
import { filedNamespace, fullName, sortPrefix } from '../../model/graph/sort-keys.js';
import type { AssetState, ColumnState, DatasetState, DatasetView, Edge, JobState } from '../../model/graph/state.js';
import { declaredFor, grantedLabels, isPossible } from '../../model/labels/labels.js';

export type NodeProperties = { key: string } & Record<string, unknown>;

const wordCount = memoised((name) => wordsOf(name).length);

function commonProperties(state: AssetState, names: readonly string[], detail = JSON.stringify(state)): NodeProperties {
  return {
    key: state.key,
    detail,
    name: state.name,
    nameWords: indexedWords(...names),
    textWords: indexedWords(valueAt(state.descriptions, PRESENT)),
    leaves: unique(names.map(leafOf)).join(' '),
    wordCount: wordCount(state.name),
  };
}

function listedProperties(state: DatasetState | JobState, names: readonly Name[], detail?: string): NodeProperties {
  const address = filedNamespace(state.kind, state.namespace);
  const plainNames = names.map(({ name }) => name);
  return {
    ...commonProperties(state, plainNames, detail),
    namespace: state.namespace,
    address: address === state.namespace ? null : address,
    names: names.map(fullName),
    environment: state.environment ?? null,
    contextWords: indexedWords(state.namespace),
    sort: `${sortPrefix(state.kind, address, state.name)}\0${state.key}`,
    born: startOf(state.since) + state.key,
    live: isLive(state.life, PRESENT),
    spans: state.life,
  };
}

export function jobProperties(job: JobState): NodeProperties {
  const declared = grantedLabels(declaredFor(job, undefined, PRESENT));
  return { ...listedProperties(job, [job]), declared, labelWords: labelWords(declared) };
}

export function datasetProperties({ dataset, columns }: DatasetView, detail?: string): NodeProperties {
  const columnCount = columns.filter(({ life }) => isLive(life, PRESENT)).length;
  const declared = declaredFor(dataset, undefined, PRESENT);
  const [own, ruledOut] = [grantedLabels(declared), declared.barriers.filter(isPossible).sort()];
  return {
    ...listedProperties(dataset, dataset.names, detail),
    own: own.length > 0 ? own : null,
    blocked: ruledOut.length > 0 ? ruledOut : null,
    columnCount,
    removedColumns: columns.length - columnCount,
  };
}

/** Null stands for a steward. */
export function jobsOfColumnEdges(edges: readonly Edge[]): (string | null)[] {
  return unique(edges.filter(({ type }) => type === 'FEEDS' || type === 'SHAPES').map(({ job }) => job ?? null));
}

/** Rows of new columns for `write-assets`. Most properties are the same for many columns, and are sent once. */
export function columnRows(dataset: string, columns: readonly NodeProperties[]): object[] {
  const parted = columns.map(({ key, detail, name, nameWords, leaves, position, ...shared }) => ({
    shared,
    own: [key, detail, name, nameWords, leaves, position],
  }));
  return [...groupBy(parted, ({ shared }) => JSON.stringify(shared)).values()].map((group) => ({
    dataset,
    shared: group[0].shared,
    columns: group.map(({ own }) => own),
  }));
}

export function columnProperties(
  dataset: DatasetState,
  column: ColumnState,
  position: number,
  detail?: string,
): NodeProperties {
  const declared = declaredFor(column, dataset, PRESENT);
  const own = declared.grants.filter(({ origin }) => origin !== dataset.key);
  const spans = jointLife(column.life, dataset.life);
  const isDeclaring = column.declarations.length + dataset.declarations.length > 0;
  return Object.assign(commonProperties(column, [column.name], detail), {
    contextWords: indexedWords(dataset.name),
    labelWords: own.length > 0 ? labelWords(own.map(({ label }) => label)) : null,
    position,
    removed: !isLive(column.life, PRESENT) || null,
    live: isLive(spans, PRESENT),
    spans,
    declared: isDeclaring ? grantedLabels(declared) : null,
    blocked: isDeclaring ? declared.barriers.toSorted() : null,
  });
}

/** Sums up all of a dataset that the properties of its columns depend on. */
export function columnContext({ name, life, declarations }: DatasetState): string {
  return JSON.stringify([name, life, declarations]);
}
