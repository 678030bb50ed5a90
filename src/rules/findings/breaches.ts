// Works out how an asset breaks the requirements of a rule.

import { flatMapAll } from '../../base/collections.js';
import type { FindingKind } from '../../model/generated.js';
import { type Asset, type Dataset, isA, type Reader } from '../../query/reader/reader.js';
import { type Rule, requirementsOf } from '../requirements/index.js';
import type { Deadline } from '../requirements/requirement.js';
import { breachOf, type RuleContext, type Violation } from './violation.js';

/** When a dataset starts to break each of a rule's requirements that go stale with time. */
export function deadlinesOf(
  reader: Reader,
  dataset: Dataset,
  rule: Rule,
): Promise<(Deadline & { kind: FindingKind })[]> {
  return flatMapAll(requirementsOf(rule, 'time'), async (requirement) => {
    const deadline = await requirement.deadline(reader, dataset, requirement.value);
    return deadline ? [{ ...deadline, kind: requirement.kind }] : [];
  });
}

/** `ignoresRuns` leaves out the requirements that depend on what has run, for a change that has not. */
export async function breachesOf(
  context: RuleContext,
  asset: Asset,
  rule: Rule,
  ignoresRuns: boolean,
): Promise<Violation[]> {
  const isDataset = isA('dataset', asset);
  const requirements = [...requirementsOf(rule, 'graph'), ...(ignoresRuns ? [] : requirementsOf(rule, 'runs'))];
  const breaches = await flatMapAll(
    requirements.filter(({ appliesToJobs }) => isDataset || appliesToJobs),
    async (requirement) =>
      (await requirement.evaluate(context, asset, requirement.value)).map((breach) => ({
        ...breachOf(rule, requirement.kind),
        ...breach,
      })),
  );
  const deadlines = isDataset && !ignoresRuns ? await deadlinesOf(context.reader, asset, rule) : [];
  const missed = deadlines.filter(({ due }) => due < context.now);
  return [
    ...breaches,
    ...missed.map(({ kind, due, message }) => ({ ...breachOf(rule, kind), asset, message, causedAt: due })),
  ];
}
