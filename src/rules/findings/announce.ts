import type { Step } from '../../apply/graph/step.js';
import type { Views } from '../../apply/graph/views.js';
import { mapAll, required } from '../../base/collections.js';
import { placeOf } from '../../commands/announce.js';
import type { Command } from '../../commands/command.js';
import type { Cause } from '../../model/feed/cause.js';
import type { ChangeKind, Entry } from '../../model/feed/entries.js';
import { isStanding } from '../../model/findings/finding.js';

function numbersIn(command: Command): number[] {
  if (command.command !== 'findingsRecord') return 'findings' in command ? command.findings : [];
  const { opened, revised, expired, resolved } = command;
  return [...[...opened, ...revised].map(({ number }) => number), ...expired, ...resolved];
}

/** The feed's entries for the findings that a command has changed. */
export function announceFindings(step: Step, views: Views, command: Command, cause: Cause): Promise<Entry[]> {
  const opened = new Set(command.command === 'findingsRecord' ? command.opened.map(({ number }) => number) : []);
  return mapAll(new Set(numbersIn(command)), async (number) => {
    const finding = required(await step.findings.get(String(number)), 'a finding');
    const later: ChangeKind = isStanding(finding) ? 'FINDING_CHANGED' : 'FINDING_CLOSED';
    const summary = `${finding.rule} (${finding.status.toLowerCase()}): ${finding.message}`;
    return {
      kind: opened.has(number) ? 'FINDING_OPENED' : later,
      cause,
      places: [await placeOf(step, views, finding.target, cause)],
      labels: [],
      note: { summary, finding: number },
    };
  });
}
