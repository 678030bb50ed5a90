// Finds the failed runs that a dataset has not recovered from. A job may have a run per table, as a mapped task does.
import { by, flatMapAll, groupBy, isDefined, least, mapAll, uniqueBy } from '../../base/collections.js';
import { dig, textAt } from '../../base/json.js';
import { endOf, type Stamp, timeOf } from '../../base/stamp.js';
import { type Micros, parseTime } from '../../base/time.js';
import { jobOf } from '../../model/graph/sources.js';
import type { JobState } from '../../model/graph/state.js';
import { endingOf, type Run, type RunDataset, type RunState } from '../../model/runs/run.js';
import { datasetKeysOf, jobsOf } from '../../query/lineage/neighbours.js';
import { edgesOfJob } from '../../query/reader/edges.js';
import { isLiveThen } from '../../query/reader/find.js';
import { momentKey } from '../../query/reader/moment.js';
import type { Dataset, Job, Reader } from '../../query/reader/reader.js';
import { datasetsUsed } from '../../query/runs/datasets.js';
import { errorOf } from '../../query/runs/read.js';
import { lastRetirement, timelinesAbout } from '../../query/runs/record.js';
import { ASPECT } from '../../store/documents/subjects.js';
import { type Point, Timeline } from '../../store/documents/timeline.js';

export interface JobFailure {
  job: Job;
  /** Absent if the failure is known only from dbt's artifacts. */
  run?: Run;
  at: Micros;
  state: RunState;
  error?: string;
}

interface EndedRun {
  run: Run;
  stamp: Stamp;
  state: RunState;
}

/** The limits on reading a timeline backwards: points in all, and successive job events or heartbeats of one run. */
const [MOST_POINTS, MOST_REPEATS] = [5000, 50];
/** How many parent runs to search back for a table that the last parent run did not write. */
const MOST_PARENTS = 8;

async function* backwards(timeline: Timeline, aspect: string, at: Micros): AsyncGenerator<Point> {
  let point = await timeline.last(aspect, endOf(at));
  for (let count = 0; point && count < MOST_POINTS; count += 1) {
    yield point;
    // A stamp less its last character sorts just before it, so other points of the same instant are not skipped.
    point = await timeline.last(aspect, point.stamp.slice(0, -1));
  }
}

function ended(run: Run | undefined, at: Micros): EndedRun | undefined {
  const ending = run && !run.static ? endingOf(run, at) : undefined;
  return run && ending && { run, stamp: ending[0], state: ending[1] };
}

function areSiblings(a: EndedRun, b: EndedRun): boolean {
  return a.run.parent !== undefined && a.run.parent[1].run === b.run.parent?.[1].run;
}

/** The run of a job that ended last by a time, with the job's other runs under the same parent run. */
async function findLastRuns(reader: Reader, { key }: Job, at: Micros): Promise<EndedRun[]> {
  const found = new Map<string, EndedRun>();
  let [previous, repeats]: [string | undefined, number] = [undefined, 0];
  for await (const point of backwards(await Timeline.open(reader, key, key), ASPECT.alive, at)) {
    const run = point.run === undefined ? undefined : await reader.runs.get(point.run);
    repeats = !run || run.static || run.key === previous ? repeats + 1 : 0;
    previous = run?.key;
    const [one, [first]] = [ended(run, at), found.values()];
    if (repeats > MOST_REPEATS || (one && first && !areSiblings(first, one))) break;
    if (one) found.set(one.run.key, one);
    if (one && !one.run.parent) break;
  }
  return [...found.values()];
}

async function mapIndexOf(reader: Reader, { facets }: Run): Promise<number | undefined> {
  const digest = facets.find(([key]) => key === 'airflow')?.[2];
  const index = digest ? dig(await reader.contents.get(digest), 'taskInstance', 'map_index') : undefined;
  return typeof index === 'number' ? index : undefined;
}

/** Whether a completed run redid the work of a failed run, instead of being another instance of a mapped task. */
async function recovers(reader: Reader, later: EndedRun, failed: EndedRun): Promise<boolean> {
  if (later.state !== 'COMPLETED' || later.stamp < failed.stamp) return false;
  if (!areSiblings(later, failed)) return true;
  const [mine, theirs] = [await mapIndexOf(reader, later.run), await mapIndexOf(reader, failed.run)];
  if (mine !== undefined && theirs !== undefined) return mine === theirs;
  const readsAll = failed.run.inputs.every(({ key }) => later.run.inputs.some((input) => input.key === key));
  return readsAll && timeOf(later.run.span?.[0] ?? later.stamp) >= timeOf(failed.stamp);
}

/** Works out whether one job has a failure on one dataset that no later run has recovered from. */
class JobHistory {
  constructor(
    private readonly reader: Reader,
    private readonly dataset: Dataset,
    private readonly job: Job,
    /** What the job reported under each name of the dataset. */
    private readonly timelines: readonly Timeline[],
  ) {}

  async failure(): Promise<JobFailure | undefined> {
    const { reader, job } = this;
    const { moment } = job;
    const last = await this.lastRuns(moment.at);
    const retired = await lastRetirement(reader, job.key, moment.at);
    const [newest] = [...(await this.named(last)), ...(await this.unnamed(last)), ...(await this.missed(last))]
      .filter(({ stamp }) => timeOf(stamp) >= retired)
      .sort(by(({ stamp }) => -timeOf(stamp)));
    if (!newest) return this.failedBuild(last);
    const { run, stamp, state } = newest;
    return { job, run, at: timeOf(stamp), state, error: (await errorOf(reader, { run, moment }))?.message };
  }

  private lastRuns(at: Micros): Promise<EndedRun[]> {
    const { reader, job } = this;
    return reader.memo(`last runs ${job.key} ${momentKey(job.moment)} ${at}`, () => findLastRuns(reader, job, at));
  }

  /** The runs that failed under the first parent run that left the dataset unwritten, if none has written it since. */
  private async missed(last: readonly EndedRun[]): Promise<EndedRun[]> {
    let runs = last;
    for (let count = 0; count < MOST_PARENTS && runs[0]?.run.parent; count += 1) {
      const mayHaveWritten = runs.some(({ state, run }) => state === 'COMPLETED' && run.outputs.length === 0);
      if (mayHaveWritten || (await this.writtenBy(runs)).has(this.dataset.key)) break;
      const earlier = await this.lastRuns(least(runs.map(({ stamp }) => timeOf(stamp))) - 1);
      if ((await this.writtenBy(earlier)).has(this.dataset.key)) return runs.length > 1 ? this.unnamed(runs) : [];
      runs = earlier;
    }
    return [];
  }

  private writtenBy(runs: readonly EndedRun[]): Promise<Set<string>> {
    return this.keysOf(runs.flatMap(({ state, run }) => (state === 'COMPLETED' ? run.outputs : [])));
  }

  private async endedAt(key: string | undefined): Promise<EndedRun | undefined> {
    return key === undefined ? undefined : ended(await this.reader.runs.get(key), this.job.moment.at);
  }

  /** The runs that completed a write of the dataset after a stamp, newest first under each of its names. */
  private async *writes(after: Stamp): AsyncGenerator<EndedRun> {
    for (const timeline of this.timelines) {
      for await (const point of backwards(timeline, ASPECT.alive, this.job.moment.at)) {
        if (point.stamp < after) break;
        const write = await this.endedAt(point.run);
        if (write) yield write;
      }
    }
  }

  /** The later run that recovered from a failure. A run that names no output is taken to have written them all. */
  private async recoveryOf(failed: EndedRun, last: readonly EndedRun[]): Promise<EndedRun | undefined> {
    for await (const write of this.writes(failed.stamp)) if (await recovers(this.reader, write, failed)) return write;
    for (const other of last) {
      if (other.run.outputs.length === 0 && (await recovers(this.reader, other, failed))) return other;
    }
    return undefined;
  }

  /** The unrecovered failures among the runs that name the dataset as an output. */
  private named(last: readonly EndedRun[]): Promise<EndedRun[]> {
    return flatMapAll(this.timelines, async (timeline) => {
      for await (const { value } of backwards(timeline, ASPECT.failed, this.job.moment.at)) {
        const failed = await this.endedAt(value);
        if (!failed || failed.state === 'COMPLETED') continue;
        const recovery = await this.recoveryOf(failed, last);
        if (!recovery) return [failed];
        // A retry recovers only one instance, but a run under a later parent recovers all earlier failures.
        if (!areSiblings(recovery, failed)) break;
      }
      return [];
    });
  }

  /** The unrecovered failures that name no output. The job's current edges say what they would have written. */
  private unnamed(last: readonly EndedRun[]): Promise<EndedRun[]> {
    const failures = last.filter(({ state, run }) => state !== 'COMPLETED' && run.outputs.length === 0);
    return flatMapAll(failures, async (failed) =>
      (await this.recoveryOf(failed, last)) || (await this.isOfOthers(failed, last)) ? [] : [failed],
    );
  }

  private async keysOf(uses: readonly RunDataset[]): Promise<Set<string>> {
    const datasets = await datasetsUsed(this.reader, uses, this.job.moment);
    return new Set(datasets.map(({ key }) => key));
  }

  /** Whether a failed run was for other tables: its inputs feed only those, or only those were left unwritten. */
  private async isOfOthers(failed: EndedRun, last: readonly EndedRun[]): Promise<boolean> {
    const { reader, dataset, job } = this;
    if (last.length === 1 && ((await mapIndexOf(reader, failed.run)) ?? -1) < 0) return false;
    const read = await this.keysOf(failed.run.inputs);
    const fed = (await edgesOfJob(reader, job.key, job.moment)).filter(({ from }) => read.has(from));
    if (fed.length > 0 && fed.every(({ to }) => to !== dataset.key)) return true;
    if (!(await this.writtenBy(last)).has(dataset.key)) return false;
    const taken = await this.writtenBy(last.filter(({ run }) => (run.span?.[0] ?? '') < failed.stamp));
    return (await datasetKeysOf(reader, job, 'DOWNSTREAM')).some((key) => !taken.has(key));
  }

  /** `ingest dbt` sends no runs, so a failure of the last build is read from a facet. */
  private async failedBuild(last: readonly EndedRun[]): Promise<JobFailure | undefined> {
    const { reader, job } = this;
    const points = await mapAll(this.timelines, (timeline) => timeline.last(ASPECT.build, endOf(job.moment.at)));
    const point = points
      .filter(isDefined)
      .sort(by(({ stamp }) => stamp))
      .at(-1);
    const build = point?.value ? await reader.contents.get(point.value) : undefined;
    const at = parseTime(textAt(build, 'failedAt') ?? '');
    if (at === null || last.some(({ stamp }) => timeOf(stamp) > at)) return undefined;
    return { job, at, state: 'FAILED' };
  }
}

/** The unrecovered failures of a dataset, at most one for each job. */
export async function failuresOf(reader: Reader, dataset: Dataset): Promise<JobFailure[]> {
  const { moment } = dataset;
  const timelines = (await timelinesAbout(reader, dataset)).filter(({ source }) => jobOf(source));
  // A job that has only ever failed may have no edge. Its failure counts until any job writes the dataset.
  const tried = await flatMapAll(timelines, async (timeline) => {
    const aspect = timeline.has(ASPECT.failed) ? ASPECT.failed : ASPECT.build;
    const failure = await timeline.last(aspect, endOf(moment.at));
    if (!failure) return [];
    const writes = await mapAll(timelines, (other) => other.last(ASPECT.alive, endOf(moment.at)));
    const isOver = writes.some((write) => write && write.stamp > failure.stamp);
    const job = await reader.get<JobState>(timeline.source, moment);
    return isOver || !isLiveThen(job) ? [] : [job];
  });
  const jobs = uniqueBy([...(await jobsOf(reader, dataset, 'UPSTREAM')), ...tried], ({ key }) => key);
  const byJob = groupBy(timelines, ({ source }) => source);
  const failures = await mapAll(jobs, (job) =>
    new JobHistory(reader, dataset, job, byJob.get(job.key) ?? []).failure(),
  );
  return failures.filter(isDefined);
}
