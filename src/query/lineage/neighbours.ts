// The datasets of a job, and the jobs of a dataset.
import { by, isDefined, mapAll, unique } from '../../base/collections.js';
import { keysOf } from '../../base/fields.js';
import { endOf, type Stamp } from '../../base/stamp.js';
import { jobOf } from '../../model/graph/sources.js';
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

export async function lastWriteOf(reader: Reader, { state, moment }: Dataset): Promise<Run | undefined> {
  const timelines = (await timelinesOf(reader, await subjectsOf(reader, state))).filter(({ source }) => jobOf(source));
  const points = await mapAll(timelines, (timeline) => timeline.last(ASPECT.alive, endOf(moment.at)));
  const run = points
    .filter(isDefined)
    .sort(by(({ stamp }) => stamp))
    .at(-1)?.run;
  return run === undefined ? undefined : reader.runs.get(run);
}

export async function jobsOf(reader: Reader, dataset: Dataset, side: Side): Promise<Job[]> {
  const { key, moment } = dataset;
  const [edges, lastWrite] = await Promise.all([
    edgesOn(reader, { side, types: ['FLOWS', 'READ_BY'], moment })(key),
    side === 'UPSTREAM' ? lastWriteOf(reader, dataset) : undefined,
  ]);
  const keys = unique([...edges.map(({ job }) => job), lastWrite?.job.key].filter(isDefined));
  return inNameOrder((await reader.all<JobState>(keys, moment)).filter(isLiveThen));
}
