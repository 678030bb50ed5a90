// Opens a review when a short name and a qualified one may be one dataset. Merging or unlinking them resolves it.

import { mapAll, required } from '../../base/collections.js';
import type { DatasetState } from '../../model/graph/state.js';
import { candidatesOf } from '../../query/identity/candidates.js';
import { subjectsOf } from '../../query/lineage/neighbours.js';
import { NOW } from '../../query/reader/moment.js';
import type { Dataset } from '../../query/reader/reader.js';
import type { DatasetSubject } from '../../store/documents/subjects.js';
import { BUILT_IN } from '../policy/validate.js';
import type { RuleContext, Violation } from './violation.js';

export async function sameDatasetReviews({ reader }: RuleContext, asset: Dataset): Promise<Violation[]> {
  const load = async (key: string): Promise<DatasetSubject> =>
    required(await reader.records.get<DatasetSubject>(key), 'a name');
  const candidates = await candidatesOf(load, await subjectsOf(reader, asset.state));
  const qualified = candidates.filter(({ likeness }) => likeness === 'SHORT');
  return mapAll(qualified, async ({ dataset, vague, exact }) => {
    const { namespace, name, since } = (await reader.get<DatasetState>(dataset, NOW)).state;
    return {
      rule: BUILT_IN.sameDataset,
      kind: 'SAME_DATASET',
      about: dataset,
      severity: 'WARNING',
      asset,
      other: { namespace, name },
      message: `${vague.name} may be ${exact.name}, so each may have the other's tags. Accept to merge them, or reject to keep them apart.`,
      causedAt: Math.max(since, asset.state.since),
    };
  });
}
