import type { AssetCounts } from '../catalog/summaries.js';
import { groupBy, uniqueBy } from '../common/collections.js';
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
      const places = uniqueBy(
        ofKind.flatMap((entry) => entry.places),
        ({ subject, column }) => JSON.stringify([subject.kind, subject.namespace, subject.name, column]),
      );
      const columns = places.filter(({ column }) => column !== '').length;
      const jobs = places.filter(({ subject }) => subject.kind === 'job').length;
      return { kind, assets: { datasets: places.length - columns - jobs, columns, jobs } };
    }),
  };
}
