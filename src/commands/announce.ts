// What the feed, and so the audit trail, says of a command that has been applied.

import { namedAs } from '../apply/feed/label-changes.js';
import type { Step } from '../apply/graph/step.js';
import type { Views } from '../apply/graph/views.js';
import { mapAll, required } from '../base/collections.js';
import type { Cause } from '../model/feed/cause.js';
import type { ChangeKind, Entry, Place } from '../model/feed/entries.js';
import { isUnresolved } from '../model/findings/finding.js';
import { columnPartOf } from '../model/graph/state.js';
import type { Target } from '../model/graph/target.js';
import { columnFinder } from '../model/schemas/spellings.js';
import type { DatasetSubject } from '../store/documents/subjects.js';
import { type Command, definitionOf } from './index.js';
import { distinct, targetsOf } from './targets.js';

async function placeOf(step: Step, views: Views, target: Target, cause: Cause): Promise<Place> {
  const subject = await step.subjectNamed(target.kind, target, 0, cause);
  const { key, namespace, name } = subject;
  // Loading a dataset loads all its columns, so that is skipped when the name alone is enough.
  if (target.kind === 'job' || (target.column === undefined && (subject as DatasetSubject).shown)) {
    return { subject: { kind: target.kind, namespace, name }, column: '' };
  }
  const { dataset, columns } = required(await views.ofName(key), `the dataset of ${name}`);
  const [column] = target.column === undefined ? [] : columnFinder(columns)(target.column);
  return { subject: namedAs(dataset), column: columnPartOf(column?.key ?? '') };
}

export async function announce(step: Step, views: Views, command: Command, cause: Cause): Promise<Entry[]> {
  const { line, labels = [], check } = definitionOf(command).audit(command);
  if (line === null) return [];
  const places = await mapAll(distinct(targetsOf(command)), (target) => placeOf(step, views, target, cause));
  const note = {
    summary: `${command.command} ${line}`.trimEnd(),
    aboutTags: command.command.startsWith('tag') || undefined,
    check,
  };
  return [{ kind: 'COMMAND', cause, places, labels, note }];
}

/** The feed's entries for the findings that a command has changed. */
export function announceFindings(step: Step, views: Views, command: Command, cause: Cause): Promise<Entry[]> {
  const { opened = [], changed = [] } = definitionOf(command).audit(command).findings ?? {};
  const isNew = new Set(opened);
  return mapAll(new Set([...opened, ...changed]), async (number) => {
    const finding = required(await step.findings.get(String(number)), 'a finding');
    const later: ChangeKind = isUnresolved(finding) ? 'FINDING_CHANGED' : 'FINDING_CLOSED';
    const summary = `${finding.rule} (${finding.status.toLowerCase()}): ${finding.message}`;
    return {
      kind: isNew.has(number) ? 'FINDING_OPENED' : later,
      cause,
      places: [await placeOf(step, views, finding.target, cause)],
      labels: [],
      note: { summary, finding: number },
    };
  });
}
