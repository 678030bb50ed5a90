// The datasets of a job, and the jobs of a dataset.
import { by, flatMapAll, isDefined, mapAll, unique } from '../../base/collections.js';
import { keysOf } from '../../base/fields.js';
import { endOf, type Stamp } from '../../base/stamp.js';
import type { DatasetState, JobState } from '../../model/graph/state.js';
import type { Run } from '../../model/runs/run.js';
import { ASPECT, type DatasetSubject, timelinesOf } from '../../store/documents/subjects.js';
import { Timeline } from '../../store/documents/timeline.js';
import { edgesOfJob, edgesOn, endOn, type Side } from '../reader/edges.js';
import { datasetsNamed, inNameOrder, isLiveThen } from '../reader/find.js';
import type { Moment } from '../reader/moment.js';
import type { Asset, Dataset, Job, Reader } from '../reader/reader.js';

export async function subjectsOf(reader: Reader, dataset: DatasetState): Promise<DatasetSubject[]> {
  return (await mapAll(dataset.names, ({ key }) => reader.records.get<DatasetSubject>(key))).filter(isDefined);
}

/** The datasets that a job last wrote. Edges do not tell, since a write from no input leaves none. */
async function latestOutputs(reader: Reader, job: Asset): Promise<string[]> {
  if (!isLiveThen(job)) return [];
  return keysOf(await datasetsNamed(reader, await lastOutputsOf(reader, job.key, endOf(job.moment.at)), job.moment));
}

/** The keys of the names that a job wrote in its newest run up to a stamp, among the runs that used any dataset. */
export async function lastOutputsOf(reader: Reader, job: string, upTo: Stamp): Promise<string[]> {
  const point = await (await Timeline.open(reader, job, job)).last(ASPECT.reads, upTo);
  const run = point?.run === undefined ? undefined : await reader.runs.get(point.run);
  return keysOf(run?.outputs ?? []);
}

export async function datasetKeysOf(
  reader: Reader,
  job: Asset,
  side: Side,
  moment: Moment = job.moment,
): Promise<string[]> {
  const [edges, others] = await Promise.all([
    edgesOfJob(reader, job.key, moment),
    side === 'UPSTREAM'
      ? edgesOn(reader, { side, types: ['READ_BY'], moment })(job.key).then((reads) => reads.map(({ from }) => from))
      : latestOutputs(reader, job),
  ]);
  return unique([...edges.map((edge) => endOn(side, edge)), ...others]).sort();
}

export async function datasetsOf(reader: Reader, job: Job, side: Side): Promise<Dataset[]> {
  return inNameOrder(await reader.all<DatasetState>(await datasetKeysOf(reader, job, side), job.moment));
}

/** What jobs have reported of a dataset, of those jobs that have written it. */
export function timelinesOfWriters(reader: Reader, { key, state }: Dataset): Promise<Timeline[]> {
  return reader.memo(`writers ${key}`, async () => {
    const subjects = await subjectsOf(reader, state);
    return timelinesOf(
      reader,
      subjects.map((subject) => ({ key: subject.key, sources: subject.writers ?? [] })),
    );
  });
}

async function lastWrite(reader: Reader, dataset: Dataset): Promise<{ job: string; run: string } | undefined> {
  const writes = await flatMapAll(await timelinesOfWriters(reader, dataset), async (timeline) => {
    const point = await timeline.last(ASPECT.alive, endOf(dataset.moment.at));
    return point ? [{ ...point, job: timeline.source }] : [];
  });
  const { job, run } = writes.sort(by(({ stamp }) => stamp)).at(-1) ?? {};
  return job && run ? { job, run } : undefined;
}

export async function lastWriteOf(reader: Reader, dataset: Dataset): Promise<Run | undefined> {
  const write = await lastWrite(reader, dataset);
  return write && reader.runs.get(write.run);
}

/** Includes retired jobs. */
export async function jobKeysOf(reader: Reader, dataset: Dataset, side: Side): Promise<string[]> {
  const { key, moment } = dataset;
  const [edges, write] = await Promise.all([
    edgesOn(reader, { side, types: side === 'UPSTREAM' ? ['FLOWS'] : ['FLOWS', 'READ_BY'], moment })(key),
    side === 'UPSTREAM' ? lastWrite(reader, dataset) : undefined,
  ]);
  return unique([...edges.map(({ job }) => job), write?.job].filter(isDefined));
}

export async function jobsOf(reader: Reader, dataset: Dataset, side: Side): Promise<Job[]> {
  return inNameOrder(
    (await reader.all<JobState>(await jobKeysOf(reader, dataset, side), dataset.moment)).filter(isLiveThen),
  );
}
