// Gives what is newly wrong its evidence and its numbers.

import type { Step } from '../../apply/graph/step.js';
import type { Touched } from '../../apply/graph/touched.js';
import { by, mapInLots } from '../../base/collections.js';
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

/** The evidence for each is a walk, which holds all that it has passed. */
const REPORTS_AT_ONCE = 500;

/** How the findings must change. */
export interface FindingChanges {
  opened: FindingReport[];
  revised: FindingReport[];
  resolved: number[];
  /** Their waivers have run out. */
  expired: number[];
}

/** Hears of what opens or changes findings before its evidence is sought, and may refuse it. */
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

/** Changes nothing. What it returns is journalled, so that a replay need not judge again. */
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
    const reports = await mapInLots(fresh, REPORTS_AT_ONCE, (violation) => reportOf(violation, options.now));
    for (const report of reports.sort(IN_ORDER)) opened.push({ ...report, number: newest + opened.length + 1 });
    const revisions = await mapInLots(changed, REPORTS_AT_ONCE, ([is, was]) => reportOf(is, options.now, was));
    for (const report of revisions) revised.push(report);
    for (const number of outcomes.flatMap((one) => one.resolved)) resolved.push(number);
    for (const number of outcomes.flatMap((one) => one.expired)) expired.push(number);
  }
  return { opened, revised, resolved, expired };
}
