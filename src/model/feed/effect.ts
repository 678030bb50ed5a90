import { getOrAdd, groupBy } from '../../base/collections.js';
import type { Bundle, ChangeKind, Named } from './entries.js';

export interface Effect {
  changes: { kind: ChangeKind; assets: AssetCounts }[];
}

/** A column may change by several labels, and is counted once. */
function countAssets(entries: readonly Bundle[]): AssetCounts {
  const subjects = new Set<Named>();
  const columnLists = new Map<Named, string[][]>();
  for (const { places, columns } of entries) {
    for (const { subject, column } of places) {
      if (columns || column) getOrAdd(columnLists, subject, () => []).push(columns ?? [column]);
      else subjects.add(subject);
    }
  }
  const assets = { datasets: 0, columns: 0, jobs: 0 };
  for (const { kind } of subjects) assets[kind === 'job' ? 'jobs' : 'datasets'] += 1;
  for (const lists of columnLists.values()) {
    assets.columns += lists.length > 1 ? new Set(lists.flat()).size : (lists[0]?.length ?? 0);
  }
  return assets;
}

/** Counts the assets under each kind of change that a command caused. */
export function effectOf(entries: readonly Bundle[]): Effect {
  const byKind = groupBy(entries, ({ kind }) => kind);
  byKind.delete('COMMAND');
  return { changes: [...byKind].map(([kind, ofKind]) => ({ kind, assets: countAssets(ofKind) })) };
}

export interface AssetCounts {
  datasets: number;
  columns: number;
  jobs: number;
}
