import { getOrAdd, mapAll } from '../common/collections.js';
import { type Stamp, timeOf } from '../common/stamp.js';
import type { DatasetReport, JobEvent } from '../facts/reports.js';
import type { Cause, Step } from '../graph/step.js';
import { ASPECT, type DatasetSubject } from '../graph/subjects.js';
import type { KeyedName, Naming } from '../identity/naming.js';
import { claimLogKeys } from '../lineage/claim-log.js';
import { runRows } from '../neo4j/database.js';
import { statement } from '../neo4j/statements.js';
import { absorb, widen } from '../runs/absorb.js';
import { blankRun, endingOf, type Run, runKey, scopeOf } from '../runs/run.js';
import { type Aspects, timelineKey } from '../store/timeline.js';
import { postRun } from './post-run.js';
import { describedAspects, mentionReported } from './statements.js';

const CHILDREN = statement<{ key: string; parent: string }>('runs/children');

export interface Caused<T> {
  report: T;
  cause: Cause;
}

/** A job event stands for a run of its own. */
function runIdOf(event: JobEvent): string {
  return event.run?.runId ?? `job event ${event.stamp}`;
}

export function runKeysOf(naming: Naming, event: JobEvent): string[] {
  const own = { job: event.job.name, runId: runIdOf(event) };
  const runs = event.run?.parent ? [own, event.run.parent] : [own];
  return runs.map(({ job, runId }) => runKey(naming.resolve('job', job).key, runId));
}

export function recordKeysOf(naming: Naming, event: JobEvent): string[] {
  const job = naming.resolve('job', event.job.name).key;
  const keyOf = ({ name }: DatasetReport): string => naming.resolve('dataset', name).key;
  const outputs = event.outputs.map(keyOf);
  return [
    ...[job, ...event.inputs.map(keyOf), ...outputs].flatMap((subject) => [subject, timelineKey(job, subject)]),
    ...outputs.flatMap((output) => claimLogKeys(job, output)),
  ];
}

function postedKeysOf(run: Run): string[] {
  return [
    ...[run.job, ...run.inputs, ...run.outputs].flatMap(({ key }) => [key, timelineKey(run.job.key, key)]),
    ...run.outputs.flatMap(({ key }) => claimLogKeys(scopeOf(run), key)),
  ];
}

/** All that a run's children depend on. */
function standingOf(run: Run): string {
  return `${Boolean(run.span)} ${endingOf(run)?.[0]}`;
}

async function sayOfDatasets(step: Step, event: JobEvent, run: Run, cause: Cause): Promise<void> {
  const { stamp, inputs, outputs, eventType } = event;
  const said = new Map<DatasetSubject, Aspects>();
  for (const [index, report] of [...inputs, ...outputs].entries()) {
    const aspects = getOrAdd(said, await mentionReported(step, report, stamp, cause), (): Aspects => ({}));
    Object.assign(aspects, describedAspects(step, report));
    // The schema of a completed write is the run's to report, since any of its events may have carried it.
    const isSighting = index < inputs.length || eventType !== 'COMPLETE';
    if (report.schema && isSighting) aspects[ASPECT.sighting] = report.schema.digest;
  }
  for (const [subject, aspects] of said) {
    if (Object.keys(aspects).length > 0 || !subject.sources.includes(run.job.key)) {
      await step.say(subject, { source: run.job.key, stamp, aspects, run: run.key }, cause);
    }
  }
}

async function sayOfJob(step: Step, event: JobEvent, run: Run, cause: Cause): Promise<void> {
  const { stamp, job, producer } = event;
  const aspects = { ...describedAspects(step, job), [ASPECT.alive]: '', [ASPECT.producer]: producer ?? '' };
  const subject = await step.mentionJob(run.job, timeOf(stamp), cause);
  await step.say(subject, { source: subject.key, stamp, aspects, run: run.key, fact: cause.fact }, cause);

  const { reads = [], targets = [] } = job.explicitLineage ?? {};
  for (const { statement: lineage } of targets) step.contents.add(lineage);
  for (const name of [...reads, ...targets.map((target) => target.name)]) {
    const dataset = await step.mentionDataset(step.naming.resolve('dataset', name), timeOf(stamp), cause);
    // A dataset's runs are found through its sources.
    if (!dataset.sources.includes(subject.key)) {
      await step.say(dataset, { source: subject.key, stamp, aspects: {}, run: run.key }, cause);
    }
  }
}

function openRun(step: Step, job: KeyedName, runId: string): Promise<Run> {
  return step.runs.open(runKey(job.key, runId), () => blankRun(job, runId));
}

function noteChild(step: Step, parent: Run, stamp: Stamp): void {
  const children = widen(parent.children, stamp);
  if (children.join() === parent.children?.join()) return;
  parent.children = children;
  step.runs.put(parent.key, parent);
}

/** Takes in run events and job events. */
export async function takeJobEvents(step: Step, events: readonly Caused<JobEvent>[]): Promise<void> {
  await Promise.all([
    step.runs.preload(events.flatMap(({ report }) => runKeysOf(step.naming, report))),
    step.records.preload(events.flatMap(({ report }) => recordKeysOf(step.naming, report))),
  ]);
  const touched = new Map<Run, Cause>();
  const movedParents = new Map<string, Cause>();
  for (const { report: event, cause } of events) {
    const run = await openRun(step, step.naming.resolve('job', event.job.name), runIdOf(event));
    const standing = standingOf(run);
    absorb(run, event, step.naming);
    if (run.children && standingOf(run) !== standing) movedParents.set(run.key, cause);
    if (!touched.has(run) || event.outputs.length > 0 || event.eventType === 'COMPLETE') touched.set(run, cause);
    await sayOfJob(step, event, run, cause);
    await sayOfDatasets(step, event, run, cause);

    const parent = event.run?.parent;
    if (!parent) continue;
    const parentJob = await step.mentionJob(step.naming.resolve('job', parent.job), timeOf(event.stamp), cause);
    noteChild(step, await openRun(step, parentJob, parent.runId), event.stamp);
  }

  for (const run of touched.keys()) {
    const parent = run.parent && (await step.runs.get(run.parent[1].run));
    if (parent && run.span) noteChild(step, parent, run.span[0]);
  }
  const children = await runRows(step.cypher, CHILDREN, [...movedParents.keys()]);
  await mapAll(children, async ({ key, parent }) => {
    const child = await step.runs.get(key);
    if (child && child.outputs.length > 0 && !touched.has(child)) touched.set(child, movedParents.get(parent) as Cause);
  });
  await step.records.preload([...touched.keys()].flatMap(postedKeysOf));
  for (const [run, cause] of touched) await postRun(step, run, cause);
}
