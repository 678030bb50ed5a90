// Reviews of whether a short name and a qualified one are one dataset. Each stands until they are merged or unlinked.

import { groupBy, mapAll, required } from '../../base/collections.js';
import { Refusal } from '../../base/errors.js';
import type { Command } from '../../commands/command.js';
import type { Finding } from '../../model/findings/finding.js';
import type { DatasetState } from '../../model/graph/state.js';
import { candidatesOf } from '../../query/identity/candidates.js';
import { subjectsOf } from '../../query/lineage/neighbours.js';
import { NOW } from '../../query/reader/moment.js';
import type { Dataset } from '../../query/reader/reader.js';
import type { DatasetSubject } from '../../store/documents/subjects.js';
import { BUILT_IN } from '../policy/validate.js';
import type { Bench, Violation } from './violation.js';

export async function sameDatasetReviews({ reader }: Bench, asset: Dataset): Promise<Violation[]> {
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

/** What accepting or rejecting does besides closing the reviews. */
export function linkVerdicts(findings: readonly Finding[], isAccepted: boolean): Command[] {
  const reviews = findings.flatMap(({ number, subject, target, other }) =>
    other ? [{ number, subject, target, other }] : [],
  );
  const [first, second] =
    [...groupBy(reviews, ({ subject }) => subject).values()].find(({ length }) => length > 1) ?? [];
  if (isAccepted && first && second) {
    const both = `${first.other.name} and ${second.other.name}`;
    throw Refusal.of(
      'INVALID',
      ['findings'],
      `Accepting findings ${first.number} and ${second.number} would make ${both} one dataset. Accept one.`,
    );
  }
  return reviews.map(({ target, other }) => ({
    command: isAccepted ? 'datasetsMerge' : 'datasetsUnlink',
    assets: [target, { kind: 'dataset', ...other }],
  }));
}
