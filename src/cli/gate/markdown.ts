// A check as a comment on a pull request.

import { listed } from '../../base/text.js';
import type { Check, Remark } from '../../client/generated.js';
import { stepName } from '../remarks.js';
import { printable } from '../terminal.js';
import { groupsOf, MEANINGS, placeOf, remedyFor, titleOf } from './report.js';

/** GitHub refuses a comment of more than 65,536 characters. */
const MOST_CHARACTERS = 60_000;
const MARKS = { PASS: '✅', FAIL: '❌', UNKNOWN: '❔' };

/** A word joiner keeps a name from becoming a mention, a reference, an emoji or a link. */
function plain(text: string): string {
  return printable(text)
    .replace(/[\\`*_[\]<>&|~$]/g, '\\$&')
    .replace(/^(\d*)([-+#.)])/, '$1\\$2')
    .replace(/(?:[@#:]|\bwww)(?=\S)/gi, '$&&#8288;');
}

function code(text: string): string {
  const fence = '`'.repeat(Math.max(0, ...(text.match(/`+/g) ?? []).map(({ length }) => length)) + 1);
  return fence.length > 1 ? `${fence} ${printable(text)} ${fence}` : `\`${printable(text)}\``;
}

function itemOf(remark: Remark): string {
  const { kind, message, rule, severity, runbook, owners, path, downstream } = remark;
  const link = runbook ? `, [runbook](<${runbook.replace(/[<>\\]/g, encodeURIComponent)}>)` : '';
  const details = [
    placeOf(remark) && `At ${code(placeOf(remark))}`,
    rule && `Rule ${code(rule)} (${severity?.toLowerCase()})${link}`,
    path.length > 1 && path.map((step) => code(stepName(step))).join(' → '),
    downstream.length > 0 && `Then ${listed(downstream.map(code))}`,
    owners.length > 0 && `Tell ${owners.map(code).join(', ')}`,
  ].filter((detail) => detail && kind !== 'TAG_FLOW');
  return [`- ${plain(message)}`, ...details.map((detail) => `  - ${detail}`)].join('\n');
}

export function markdownOf(check: Check): string {
  const { verdict, digest, commit } = check;
  let text = `## ${MARKS[verdict]} Headwater: ${verdict.toLowerCase()}\n\n${MEANINGS[verdict]}\n`;
  let { omitted } = check;
  for (const [heading, remarks] of groupsOf(check)) {
    text += `\n### ${heading} (${remarks.length})\n\n${remedyFor(remarks)}\n\n`;
    for (const item of remarks.map(itemOf)) {
      if (text.length + item.length < MOST_CHARACTERS) text += `${item}\n`;
      else omitted += 1;
    }
  }
  if (omitted > 0) text += `\n… and ${omitted.toLocaleString('en')} more remarks.\n`;
  return `${text}\n${titleOf(check)}, of ${code(digest.slice(0, 12))}${commit ? ` in ${code(commit)}` : ''}\n`;
}
