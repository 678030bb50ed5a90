import type { AssetCounts } from '../catalog/summaries.js';
import { getOrAdd, groupBy } from '../common/collections.js';
import type { Bundle, ChangeKind, Named } from './entries.js';

export interface Effect {
  changes: { kind: ChangeKind; assets: AssetCounts }[];
}

/** Counts the assets under each kind of change that a command caused. */
export function effectOf(entries: readonly Bundle[]): Effect {
  const byKind = groupBy(
    entries.filter(({ kind }) => kind !== 'COMMAND'),
    ({ kind }) => kind,
  );
  return {
    changes: [...byKind].map(([kind, ofKind]) => {
      const assets = { datasets: 0, columns: 0, jobs: 0 };
      const parts = new Map<Named, Set<string>>();
      for (const { places, columns } of ofKind) {
        for (const { subject, column } of places) {
          const known = getOrAdd(parts, subject, () => new Set());
          for (const part of columns ?? [column]) known.add(part);
        }
      }
      for (const [{ kind: holder }, known] of parts) {
        if (known.delete('')) assets[`${holder}s`] += 1;
        assets.columns += known.size;
      }
      return { kind, assets };
    }),
  };
}
