import { namedAs } from '../apply/feed/label-changes.js';
import type { Step } from '../apply/graph/step.js';
import type { Views } from '../apply/graph/views.js';
import { mapAll, required, uniqueBy } from '../base/collections.js';
import { count, listed } from '../base/text.js';
import type { Cause } from '../model/feed/cause.js';
import type { Entry, Place } from '../model/feed/entries.js';
import { columnPartOf } from '../model/graph/state.js';
import { displayName, type Target } from '../model/graph/target.js';
import { columnFinder } from '../model/schemas/spellings.js';
import type { DatasetSubject } from '../store/documents/subjects.js';
import { type Command, isErasure, targetsOf } from './command.js';

function labelsOf(command: Command): string[] {
  if ('names' in command) return command.names;
  if ('tag' in command) return [command.tag.name];
  return 'owner' in command ? [command.owner.name] : [];
}

function objectOf(command: Command, labels: readonly string[], targets: readonly Target[]): string {
  if ('name' in command) return command.name;
  if (command.command === 'policyApply') {
    return [command.commit && `at commit ${command.commit}`, command.author && `by ${command.author}`]
      .filter(Boolean)
      .join(' ');
  }
  if (command.command === 'checkRecord') return `${command.check.number}: ${command.check.verdict.toLowerCase()}`;
  if (command.command === 'checkApprove') return `${command.number} for ${command.environment}`;
  if ('findings' in command) return listed(command.findings.map(String));
  if (command.command === 'proofExport') return command.subject;
  if (command.command === 'journalRepair') {
    return `restored ${count(command.restored.length, 'fact')}, and accepted ${command.facts.length} as they were found`;
  }
  if (isErasure(command)) return `from ${count(command.facts.length, 'fact')}`;
  if (command.command === 'graphRebuild') {
    if (command.upgradesTo) return `to upgrade the store to format ${command.upgradesTo}`;
    const sql = command.ignoreSql !== undefined && `${command.ignoreSql ? 'without' : 'with'} lineage from SQL`;
    return [command.naming && 'with new naming rules', sql].filter(Boolean).join(', ');
  }
  return [listed(labels), listed(targets.map(displayName))].filter(Boolean).join(' on ');
}

export async function placeOf(step: Step, views: Views, target: Target, cause: Cause): Promise<Place> {
  const subject = await step.commanded(target.kind, target, 0, cause);
  const { key, namespace, name } = subject;
  // A view holds all columns, so it is read only where the name alone does not say.
  if (target.kind === 'job' || (target.column === undefined && (subject as DatasetSubject).shown)) {
    return { subject: { kind: target.kind, namespace, name }, column: '' };
  }
  const { dataset, columns } = required(await views.ofName(key), `the dataset of ${name}`);
  const [column] = target.column === undefined ? [] : columnFinder(columns)(target.column);
  return { subject: namedAs(dataset), column: columnPartOf(column?.key ?? '') };
}

/** The feed's entry for a command that has been applied. */
export async function announce(step: Step, views: Views, command: Command, cause: Cause): Promise<Entry> {
  const targets = uniqueBy(targetsOf(command), (target) =>
    JSON.stringify([target.kind, target.namespace, target.name, target.column]),
  );
  const labels = labelsOf(command);
  const summary = `${command.command} ${objectOf(command, labels, targets)}`.trimEnd();
  const places = await mapAll(targets, (target) => placeOf(step, views, target, cause));
  return {
    kind: 'COMMAND',
    cause,
    places,
    labels,
    note: {
      summary,
      aboutTags: command.command.startsWith('tag') || undefined,
      check: 'check' in command ? command.check.number : 'number' in command ? command.number : undefined,
    },
  };
}
