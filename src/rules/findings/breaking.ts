// Breaking changes to a protected dataset, or to what it is made from.

import { summaryOfDrift } from '../../apply/feed/structure-changes.js';
import { mapInBatches } from '../../base/collections.js';
import type { DatasetState } from '../../model/graph/state.js';
import { Impact, type ImpactedDataset } from '../../query/impact/impact.js';
import { stepsOf } from '../../query/lineage/path.js';
import { isLiveThen } from '../../query/reader/find.js';
import { NOW } from '../../query/reader/moment.js';
import type { Asset, Reader } from '../../query/reader/reader.js';
import type { SchemaChange } from '../../query/schemas/read.js';
import { isUndone } from '../../query/schemas/undone.js';
import { holderOf, rulesFor } from '../policy/selection.js';
import { requirementsOf } from '../requirements/index.js';
import { breachOf, type RuleContext, type Violation } from './violation.js';

/** Each walk may reach the whole graph, so running them all at once could fill the heap. */
export const WALKS_AT_ONCE = 8;

export async function datasetsReached(reader: Reader, assets: readonly Asset[]): Promise<ImpactedDataset[]> {
  const rows = await new Impact(reader, assets, NOW).datasets.read(undefined, Number.MAX_SAFE_INTEGER);
  return rows.map(([, hit]) => hit);
}

/** It goes by today's edges, so a reader that has adapted is no longer reached. */
async function breakagesOf({ reader, policy }: RuleContext, change: SchemaChange): Promise<Violation[]> {
  const { dataset: key, ...drift } = change;
  const changed = await reader.find(key + (drift.column ?? ''), NOW);
  if (!changed || (await isUndone(reader, change))) return [];
  const own = await reader.get<DatasetState>(key, NOW);
  const hits = [{ dataset: own, certain: true, path: async () => [] }, ...(await datasetsReached(reader, [changed]))];
  const [{ namespace, name }, summary] = [own.state, summaryOfDrift(drift, changed.state.name)];
  return hits.flatMap((hit) => {
    const { dataset, certain } = hit;
    const rules = isLiveThen(dataset) || drift.kind === 'DATASET_REMOVED' ? rulesFor(policy, holderOf(dataset)) : [];
    return rules.flatMap((rule) =>
      requirementsOf(rule, 'drift').map(
        (requirement): Violation => ({
          ...breachOf(rule, requirement.kind),
          asset: dataset,
          about: drift.key,
          message: requirement.message({ changed: own, reached: dataset, certain, summary }),
          uncertain: !certain || undefined,
          change: { dataset: { namespace, name }, drift },
          evidence: async () => ({ path: await stepsOf(reader, await hit.path(), changed), causedAt: drift.at }),
        }),
      ),
    );
  });
}

export async function breakages(context: RuleContext, changes: readonly SchemaChange[]): Promise<Violation[]> {
  if (!context.policy.rules?.some((rule) => requirementsOf(rule, 'drift').length > 0)) return [];
  const { reader } = context;
  const found = await mapInBatches(
    changes.filter(({ breaking }) => breaking),
    WALKS_AT_ONCE,
    (change) => reader.memo(`breakages ${change.dataset} ${change.key}`, () => breakagesOf(context, change)),
  );
  return found.flat();
}
