import { listed } from '../../base/text.js';
import type { Approval, Check, Remark, Verdict } from '../../client/generated.js';
import { describePath, describeSeverity } from '../remarks.js';
import { style } from '../terminal.js';
import { indent, labelled, more, paragraphs, section, time } from '../text.js';
import { groupsOf, MEANINGS, placeOf, remedyFor, titleOf } from './report.js';

const PAINTS = { PASS: style.green, FAIL: style.red, UNKNOWN: style.yellow };

export function describeVerdict(verdict: Verdict): string {
  return PAINTS[verdict](verdict);
}

export function describeApproval({ environment, actor, at, reason }: Approval): string {
  return `approved for ${environment} by ${actor}, ${time(at)}${reason ? `: ${reason}` : ''}`;
}

function describeRemark(remark: Remark): string[] {
  const { kind, message, rule, severity, runbook, owners, path, downstream } = remark;
  if (kind === 'TAG_FLOW') return [message];
  const facts = labelled({
    at: placeOf(remark),
    rule: rule && `${rule} (${describeSeverity(severity ?? '')})`,
    runbook,
    path: describePath(path),
    further: listed(downstream),
    tell: owners.join(', '),
  });
  return [message, ...indent(facts)];
}

export function describeCheck(check: Check): string[] {
  const { verdict, remarks, omitted, approvals } = check;
  return paragraphs(
    ...groupsOf(check).map(([heading, some]) =>
      section(heading, [...some.flatMap(describeRemark), style.dim(remedyFor(some))]),
    ),
    more(remarks.length, remarks.length + omitted, 'remarks'),
    [
      `${style.bold(`${titleOf(check)}: ${describeVerdict(verdict)}`)}. ${MEANINGS[verdict]}`,
      ...indent(approvals.map(describeApproval)),
    ],
  );
}
