import { flatMapAll, getOrAdd, mapAll } from '../../base/collections.js';
import { type Stamp, timeOf } from '../../base/stamp.js';
import type { DatasetReport, JobEvent } from '../../model/facts/reports.js';
import type { Cause } from '../../model/feed/cause.js';
import type { KeyedName, Naming } from '../../model/identity/naming.js';
import { absorb, widen } from '../../model/runs/absorb.js';
import { blankRun, endingOf, programOf, type Run, runKey } from '../../model/runs/run.js';
import { volumesKey } from '../../query/runs/volumes.js';
import { claimLogKeys } from '../../store/documents/claims.js';
import { RepeatLog, repeatLogKey } from '../../store/documents/repeat-log.js';
import { ASPECT, ENDED, type Subject } from '../../store/documents/subjects.js';
import { type Aspects, timelineKey } from '../../store/documents/timeline.js';
import { runRows } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import type { Step } from '../graph/step.js';
import { describedAspects, mentionReported } from './aspects.js';
import { recordKeysOfRun } from './claim-run.js';
import { recordAspects, type SubjectAspects } from './record-aspects.js';
import { recordRun } from './record-run.js';

const CHILDREN = statement<{ key: string; parent: string }>('query/runs/children');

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

/** The job's key, and those of the datasets that it reads and writes. */
function subjectKeysOf(naming: Naming, event: JobEvent): { job: string; inputs: string[]; outputs: string[] } {
  const keyOf = ({ name }: DatasetReport): string => naming.resolve('dataset', name).key;
  const job = naming.resolve('job', event.job.name).key;
  return { job, inputs: event.inputs.map(keyOf), outputs: event.outputs.map(keyOf) };
}

/** The keys of the documents that an event needs if it is a repeat. */
export function recordKeysOf(naming: Naming, event: JobEvent): string[] {
  const { job, inputs, outputs } = subjectKeysOf(naming, event);
  const counted = [...event.inputs, ...event.outputs].filter(({ rowCount }) => rowCount !== undefined);
  return [
    job,
    repeatLogKey(job),
    ...inputs,
    ...outputs,
    ...outputs.flatMap((output) => claimLogKeys(job, output)),
    ...counted.map(({ name }) => volumesKey(naming.resolve('dataset', name).key)),
  ];
}

async function preload(step: Step, caused: readonly Caused<JobEvent>[]): Promise<void> {
  const events = caused.map(({ report }) => report);
  await Promise.all([
    step.runs.preload(events.flatMap((event) => runKeysOf(step.naming, event))),
    step.records.preload(events.flatMap((event) => recordKeysOf(step.naming, event))),
  ]);
  const timelines = await flatMapAll(events, async (event) => {
    const job = step.naming.resolve('job', event.job.name).key;
    if (!(await RepeatLog.open(step, job)).mayMiss(event.stamp)) return [];
    const { inputs, outputs } = subjectKeysOf(step.naming, event);
    return [job, ...inputs, ...outputs].map((subject) => timelineKey(job, subject));
  });
  await step.records.preload(timelines);
}

/** Sums up all of a run that its children depend on. */
function stateForChildren(run: Run): string {
  return `${Boolean(run.span)} ${endingOf(run)?.[0]} ${programOf(run)}`;
}

function withoutSighting({ [ASPECT.sighting]: _, ...others }: Aspects): Aspects {
  return others;
}

/** Records what an event says of its job and its datasets. */
async function recordEvent(step: Step, event: JobEvent, run: Run, cause: Cause): Promise<void> {
  const { stamp, job, producer, inputs, outputs, eventType } = event;
  const source = await step.mentionJob(run.job, timeOf(stamp), cause);
  const alive = run.definition === 'ENDED' ? ENDED : '';
  const ofJob = Object.assign(describedAspects(step, job), {
    [ASPECT.alive]: alive,
    [ASPECT.producer]: producer ?? '',
  });
  const reported = new Map<Subject, Aspects>([[source, ofJob]]);

  const { reads = [], targets = [] } = job.explicitLineage ?? {};
  for (const { statement: lineage } of targets) step.contents.add(lineage);
  for (const name of [...reads, ...targets.map((target) => target.name)]) {
    reported.set(await step.mentionDataset(step.naming.resolve('dataset', name), timeOf(stamp), cause), {});
  }
  const read = new Set<Subject>();
  for (const [index, report] of [...inputs, ...outputs].entries()) {
    const subject = await mentionReported(step, report, stamp, cause);
    const aspects = getOrAdd(reported, subject, (): Aspects => ({}));
    if (index < inputs.length) read.add(subject);
    Object.assign(aspects, describedAspects(step, report, index < inputs.length));
    // `record-run.ts` records the schema of a completed write, since any event of the run may have carried it.
    const isSighting = index < inputs.length || eventType !== 'COMPLETE';
    if (report.schema && isSighting) aspects[ASPECT.sighting] = report.schema.digest;
    const isStreamed = index >= inputs.length && (job.streaming || eventType === 'RUNNING');
    if (isStreamed && report.schema?.text.includes('"description":')) {
      aspects[ASPECT.streamedSchema] = report.schema.digest;
    }
  }
  const completion = (): SubjectAspects =>
    [...reported].map(([one, aspects]) => [one, read.has(one) ? aspects : withoutSighting(aspects)]);
  const occasion = { source: source.key, stamp, run: run.key, fact: cause.fact };
  await recordAspects(step, occasion, [...reported], cause, eventType === 'START' ? completion : undefined);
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

/** Applies run events and job events. */
export async function applyJobEvents(step: Step, events: readonly Caused<JobEvent>[]): Promise<void> {
  await preload(step, events);
  const touched = new Map<Run, Cause>();
  const movedParents = new Map<string, Cause>();
  for (const { report: event, cause } of events) {
    const run = await openRun(step, step.naming.resolve('job', event.job.name), runIdOf(event));
    const before = stateForChildren(run);
    absorb(run, event, step.naming);
    if (run.children && stateForChildren(run) !== before) movedParents.set(run.key, cause);
    if (!touched.has(run) || event.outputs.length > 0 || event.eventType === 'COMPLETE') touched.set(run, cause);
    await recordEvent(step, event, run, cause);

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
  await step.records.preload([...touched.keys()].flatMap(recordKeysOfRun));
  for (const [run, cause] of touched) await recordRun(step, run, cause);
}
