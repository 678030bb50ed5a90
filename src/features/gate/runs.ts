// The runs that take part in a simulation.
import { mapAll } from '../../base/collections.js';
import { LAST_STAMP, type Stamp } from '../../base/stamp.js';
import { Content } from '../../model/facts/content.js';
import type { DatasetReport, JobEvent, Name } from '../../model/facts/reports.js';
import type { SqlAnswer } from '../../model/facts/sql.js';
import type { JobState } from '../../model/graph/state.js';
import type { Run } from '../../model/runs/run.js';
import type { Location } from '../../query/checks/checks.js';
import type { Reader } from '../../query/reader/reader.js';
import { SQL_ASPECT } from '../../query/runs/record.js';
import { ASPECT } from '../../store/documents/subjects.js';
import { Timeline } from '../../store/documents/timeline.js';

/** A run with SQL that takes part in the simulation. */
export interface SimulatedRun {
  /** The key of the run. */
  run: string;
  location?: Location;
  /** A run that `follows` is not in the change, but reads a table or calls a routine that the change alters. */
  role: 'changed' | 'unchanged' | 'follows';
  /** The key of the job's last run, or else of that of the job which it replaces. */
  previous?: string;
}

/** A run whose SQL is new, or reads a table whose schema the change alters. */
export interface AffectedRun {
  simulated: SimulatedRun;
  run: Run;
  /** The keys of the datasets that it reads. */
  inputs: string[];
  /** What the parser says of its SQL with types, after the change and before it. */
  answer?: SqlAnswer;
  previous?: SqlAnswer;
}

export async function lastRunWithDatasets(reader: Reader, { key }: Pick<JobState, 'key'>): Promise<Run | undefined> {
  const point = await (await Timeline.open(reader, key, key)).last(ASPECT.reads, LAST_STAMP);
  return point?.run === undefined ? undefined : reader.runs.get(point.run);
}

/** A later event may have had no SQL, as that of a model which its run of dbt did not compile. */
export async function lastRunWithSql(reader: Reader, job: Pick<JobState, 'key'>): Promise<Run | undefined> {
  const last = await lastRunWithDatasets(reader, job);
  if (last?.parse) return last;
  const point = await (await Timeline.open(reader, job.key, job.key)).lastWithRun(SQL_ASPECT, LAST_STAMP);
  const run = point?.value && point.run !== undefined ? await reader.runs.get(point.run) : undefined;
  return run?.parse && run;
}

/** An event that runs a job's latest SQL again, on the tables of its last run. Undefined if it has no SQL any more. */
export async function rerunOf(
  reader: Reader,
  { key, namespace, name }: JobState,
  last: Run,
  stamp: Stamp,
): Promise<JobEvent | undefined> {
  const point = await (await Timeline.open(reader, key, key)).last(SQL_ASPECT, LAST_STAMP);
  if (!point?.value) return undefined;
  const named = async (use: { key: string }): Promise<DatasetReport> => {
    const table = (await reader.records.get<Name>(use.key)) as Name;
    return { name: { namespace: table.namespace, name: table.name }, facets: new Map(), usage: new Map() };
  };
  const sql = new Content(undefined, await reader.contents.text(point.value));
  return {
    type: 'job',
    stamp,
    eventType: 'COMPLETE',
    job: { name: { namespace, name }, facets: new Map([['sql', sql]]) },
    inputs: await mapAll(last.inputs, named),
    outputs: await mapAll(last.outputs, named),
  };
}
