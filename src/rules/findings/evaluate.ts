// Turns new violations into findings, each with a number and the path that explains it.

import type { Step } from '../../apply/graph/step.js';
import type { Touched } from '../../apply/graph/touched.js';
import { by, mapInBatches } from '../../base/collections.js';
import type { Micros } from '../../base/time.js';
import {
  blankFindingCounts,
  FINDING_COUNTS_KEY,
  type Finding,
  type FindingReport,
} from '../../model/findings/finding.js';
import { targetOf } from '../../query/lineage/path.js';
import { type EvaluationOptions, filedAs, identityOf, outcomesOf } from './reconcile.js';
import type { Violation } from './violation.js';

/** Finding each path takes a walk that stays in memory, so only so many are found at once. */
const REPORTS_AT_ONCE = 500;

/** How the findings must change. */
export interface FindingChanges {
  opened: FindingReport[];
  revised: FindingReport[];
  resolved: number[];
  /** The findings whose waivers have run out. */
  expired: number[];
}

/** Called with each batch of new or changed violations, before their paths are found. It throws to refuse them. */
export type ViolationLimit = (violations: readonly Violation[]) => void;

const IN_ORDER = by<FindingReport>(
  ({ target }) => target.name,
  ({ target }) => target.column ?? '',
  identityOf,
);

export async function reportOf(
  { asset, evidence, causedAt, ...said }: Violation,
  now: Micros,
  earlier?: Finding,
): Promise<FindingReport> {
  const shown = await evidence?.();
  return {
    ...said,
    number: earlier?.number ?? 0,
    target: filedAs(asset),
    path: shown?.path ?? [targetOf(asset)],
    causedAt: earlier?.causedAt ?? Math.min(shown?.causedAt ?? causedAt ?? now, now),
  };
}

/** Writes nothing itself. The caller journals the result, so that a replay need not evaluate the rules again. */
export async function evaluateRules(
  step: Step,
  touched: Touched,
  options: EvaluationOptions,
  limit?: ViolationLimit,
): Promise<FindingChanges> {
  const { opened, revised, resolved, expired }: FindingChanges = { opened: [], revised: [], resolved: [], expired: [] };
  for await (const outcomes of outcomesOf(step, touched, options)) {
    const [fresh, changed] = [outcomes.flatMap((one) => one.fresh), outcomes.flatMap((one) => one.changed)];
    limit?.([...fresh, ...changed.map(([violation]) => violation)]);
    const { newest } = await step.records.open(FINDING_COUNTS_KEY, blankFindingCounts);
    const reports = await mapInBatches(fresh, REPORTS_AT_ONCE, (violation) => reportOf(violation, options.now));
    for (const report of reports.sort(IN_ORDER)) opened.push({ ...report, number: newest + opened.length + 1 });
    const revisions = await mapInBatches(changed, REPORTS_AT_ONCE, ([is, was]) => reportOf(is, options.now, was));
    for (const report of revisions) revised.push(report);
    for (const number of outcomes.flatMap((one) => one.resolved)) resolved.push(number);
    for (const number of outcomes.flatMap((one) => one.expired)) expired.push(number);
  }
  return { opened, revised, resolved, expired };
}
