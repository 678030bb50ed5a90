import { groupBy, unique } from '../../../src/base/collections.js';
import { dig, type JsonObject, textAt } from '../../../src/base/json.js';
import type { Micros } from '../../../src/base/time.js';
import type { Name } from '../../../src/model/facts/reports.js';

/** A dataset or job, or with `column` a column, under the name that its events use. */
export interface Subject extends Name {
  kind: 'dataset' | 'job';
  column?: string;
}

/** The time of the newest event that names each subject, by its key. */
export type Named = Record<string, Micros>;

export function keyOf({ kind, namespace, name, column }: Subject): string {
  return JSON.stringify([kind, namespace, name, column ?? []].flat());
}

export function subjectOf(key: string): Subject {
  const [kind, namespace, name] = JSON.parse(key);
  return { kind, namespace, name };
}

export function describe({ kind, namespace, name, column }: Subject): string {
  return column === undefined ? `${kind} ${name} in ${namespace}` : `column ${name}.${column} in ${namespace}`;
}

export function subjectsIn(event: JsonObject): Subject[] {
  const named = (kind: Subject['kind'], value: unknown): Subject[] => {
    const [namespace, name] = [textAt(value, 'namespace'), textAt(value, 'name')];
    return namespace && name ? [{ kind, namespace, name }] : [];
  };
  const datasets = ['dataset', 'inputs', 'outputs'].flatMap((member) => dig(event, member));
  return [...named('job', event.job), ...datasets.flatMap((dataset) => named('dataset', dataset))];
}

/** What Marquez makes of a job's namespace. */
export function marquezNamespace(namespace: string): string {
  return namespace.replace(/[^\w:/.@+-]/gu, '_');
}

/**
 * Marquez puts a parent's name before that of its child, unless the event has already. This returns a way to find
 * what events may have called a job, the likeliest first.
 */
export function jobFinder(named: Named): (job: Name & { simpleName: string }) => Subject[] {
  const jobs = Object.keys(named)
    .map(subjectOf)
    .filter(({ kind }) => kind === 'job');
  const byName = groupBy(jobs, ({ name }) => name);
  return ({ namespace, name, simpleName }) =>
    unique([name, simpleName])
      .flatMap((each) => byName.get(each) ?? [])
      .filter((job) => marquezNamespace(job.namespace) === marquezNamespace(namespace));
}
