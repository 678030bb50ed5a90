// What a policy changes, or would, as text.

import { count } from '../../base/text.js';
import type { Difference, Plan } from '../../client/generated.js';
import { describeEffect, EFFECT } from '../mutation.js';
import { describeSeverity } from '../remarks.js';
import { style } from '../terminal.js';
import { more, paragraphs, section, table } from '../text.js';

export type LocatedPlan = Omit<Plan, 'unmatched'> & { unmatched: { selector: string; where?: string }[] };

const SIGNS = { ADDED: style.green('+'), CHANGED: style.yellow('~'), REMOVED: style.red('-') };

export const DIFFERENCE = '... on PolicyDifference { kind section name }';
const PLAN = `... on PolicyPlan {
  differences { ${DIFFERENCE} } effect { ${EFFECT} } findingsOpened findingsClosed unmatched { path selector }
  findings(first: 20) { rule severity message }
}`;
export const POLICY_PLAN = `mutation PolicyPlan($policy: JSON!) {
  result: policyPlan(policy: $policy) { errors { message } plan { ${PLAN} } } }`;
export const POLICY_APPLY = `mutation PolicyApply($policy: JSON!, $commit: String, $author: String, $reason: String) {
  result: policyApply(policy: $policy, commit: $commit, author: $author, reason: $reason) { errors { message } plan { ${PLAN} } } }`;

export function describeDifferences(differences: readonly Difference[]): string[] {
  return table(differences.map(({ kind, section: part, name }) => [`${SIGNS[kind]} ${part}`, name ?? '']));
}

export function describePlan(plan: LocatedPlan, dryRun: boolean): string[] {
  const { differences, effect, findings, findingsOpened, findingsClosed, unmatched } = plan;
  const labels = { changes: effect.changes.filter(({ kind }) => !kind.startsWith('FINDING_')) };
  const closing =
    findingsClosed > 0 ? [`${dryRun ? 'would close' : 'closed'} ${count(findingsClosed, 'finding')}`] : [];
  const opened = findings.map(({ severity, rule, message }) => [describeSeverity(severity), rule, message]);
  return paragraphs(
    differences.length > 0 ? [] : ["The server's policy says the same."],
    section(dryRun ? "Differences from the server's policy" : 'Applied', describeDifferences(differences)),
    section('Effect', [...describeEffect(labels, dryRun), ...closing]),
    section(`${dryRun ? 'It would open' : 'It opened'} ${count(findingsOpened, 'finding')}`, [
      ...table(opened),
      ...more(findings.length, findingsOpened, 'findings'),
    ]),
    section(
      'These match nothing yet',
      table(unmatched.map(({ where = '', selector }) => [style.dim(where), selector])),
    ),
  );
}
