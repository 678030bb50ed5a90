import { keysOf } from '../../base/fields.js';
import type { Drift } from '../../model/schemas/drift.js';
import type { Revision } from './revise-datasets.js';

/** The schema changes that were not known before the step. */
export function newDriftOf({ after, predecessors }: Revision): Drift[] {
  const former = predecessors[0]?.drift ?? [];
  const first = after.drift.findIndex(({ key }, index) => key !== former[index]?.key);
  if (first < 0) return [];
  const known = new Set(predecessors.flatMap(({ drift }) => keysOf(drift === former ? drift.slice(first) : drift)));
  return after.drift.slice(first).filter(({ key }) => !known.has(key));
}
