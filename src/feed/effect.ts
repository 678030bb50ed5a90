import type { AssetCounts } from '../catalog/summaries.js';
import { groupBy } from '../common/collections.js';
import type { ChangeKind, Entry } from './entries.js';

export interface Effect {
  changes: { kind: ChangeKind; assets: AssetCounts }[];
}

/** Counts the assets under each kind of change that a command caused. */
export function effectOf(entries: readonly Entry[]): Effect {
  const byKind = groupBy(
    entries.filter(({ kind }) => kind !== 'COMMAND'),
    ({ kind }) => kind,
  );
  return {
    changes: [...byKind].map(([kind, ofKind]) => {
      const assets = { datasets: 0, columns: 0, jobs: 0 };
      for (const [{ kind: holder }, places] of groupBy(
        ofKind.flatMap((entry) => entry.places),
        ({ subject }) => subject,
      )) {
        for (const column of new Set(places.map((place) => place.column))) {
          assets[column === '' ? (`${holder}s` as const) : 'columns'] += 1;
        }
      }
      return { kind, assets };
    }),
  };
}
