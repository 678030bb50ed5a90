// What a policy changes, or would, as text.
import { count } from '../../base/text.js';
import { describeEffect, EFFECT, type Effect } from '../mutation.js';
import { describeSeverity } from '../remarks.js';
import { style } from '../terminal.js';
import { more, paragraphs, section, table } from '../text.js';

export interface Difference {
  kind: 'ADDED' | 'CHANGED' | 'REMOVED';
  section: string;
  name: string | null;
}

export interface Plan {
  differences: Difference[];
  effect: Effect;
  findingsOpened: number;
  findings: { rule: string; severity: string; message: string }[];
  findingsClosed: number;
  unmatched: { path: string[]; selector: string; where?: string }[];
}

const MOST_FINDINGS = 20;
const SIGNS = { ADDED: style.green('+'), CHANGED: style.yellow('~'), REMOVED: style.red('-') };

export const DIFFERENCES = 'differences { kind section name }';
export const PLAN = `plan {
  ${DIFFERENCES} ${EFFECT} findingsOpened findingsClosed unmatched { path selector }
  findings(first: ${MOST_FINDINGS}) { rule severity message }
}`;

export function describeDifferences(differences: readonly Difference[]): string[] {
  return table(differences.map(({ kind, section: part, name }) => [`${SIGNS[kind]} ${part}`, name ?? '']));
}

export function describePlan(plan: Plan, dryRun: boolean): string[] {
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
