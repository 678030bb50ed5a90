// What the timelines say of how a dataset and its jobs have fared.
import { by, flatMapAll, indexBy, isDefined, mapAll } from '../common/collections.js';
import { endOf, type Stamp, startOf, timeOf } from '../common/stamp.js';
import type { Micros } from '../common/time.js';
import { textAt } from '../facts/json.js';
import type { TestResult } from '../facts/reports.js';
import type { JobState } from '../graph/state.js';
import { ASPECT, jobOf, timelinesOf } from '../graph/subjects.js';
import { subjectsOf } from '../lineage/neighbours.js';
import { isLiveThen } from '../reading/find.js';
import type { Dataset, Job, Reader } from '../reading/reader.js';
import { endingOf, type Run } from '../runs/run.js';
import { type Point, Timeline } from '../store/timeline.js';

export interface Test extends TestResult {
  at: Micros;
  /** The key of the job that ran it. */
  job?: string;
}

/** How far back it looks past runs that have not ended. */
const MOST_UNENDED = 20;
export const SQL_ASPECT = `${ASPECT.facet}sql`;

export function testName({ name, type, column }: TestResult): string {
  return name ?? (column === undefined ? type : `${type}(${column})`);
}

export function isBlocking({ passed, warnsOnly }: TestResult): boolean {
  return !passed && !warnsOnly;
}

async function timelinesAbout(reader: Reader, { state }: Dataset): Promise<Timeline[]> {
  return timelinesOf(reader, await subjectsOf(reader, state));
}

/** The newest result of each test in the last report of each job that is not retired. */
export async function testsOf(reader: Reader, dataset: Dataset, at: Micros = dataset.moment.at): Promise<Test[]> {
  const tests = await flatMapAll(await timelinesAbout(reader, dataset), async (timeline) => {
    const [point, job] = [await timeline.last(ASPECT.tests, endOf(at)), jobOf(timeline.source)];
    if (!point || (job !== undefined && !isLiveThen(await reader.get(job, dataset.moment)))) return [];
    const results = await reader.contents.get<TestResult[]>(point.value);
    return results.map((result): Test => ({ ...result, at: timeOf(point.stamp), job }));
  });
  // Among tests that one report cannot tell apart, a failure counts.
  const inOrder = tests.sort(
    by(
      (test) => test.at,
      ({ passed }) => (passed ? 0 : 1),
    ),
  );
  return [...indexBy(inOrder, (test) => JSON.stringify([testName(test), test.column])).values()].sort(by(testName));
}

/** The newest completed writes by jobs up to a time, newest first. */
export async function writesOf(
  reader: Reader,
  dataset: Dataset,
  most: number,
  at: Micros = dataset.moment.at,
): Promise<Point[]> {
  const timelines = (await timelinesAbout(reader, dataset)).filter(({ source }) => jobOf(source));
  const writes: Point[] = [];
  for (let upTo: Stamp = endOf(at); writes.length < most; ) {
    const points = await mapAll(timelines, (timeline) => timeline.last(ASPECT.alive, upTo));
    const [newest] = points
      .filter(isDefined)
      .sort(by(({ stamp }) => stamp))
      .reverse();
    if (!newest) break;
    writes.push(newest);
    upTo = startOf(timeOf(newest.stamp));
  }
  return writes;
}

export async function lastWrittenAt(reader: Reader, dataset: Dataset): Promise<Micros | undefined> {
  const [write] = await writesOf(reader, dataset, 1);
  return write && timeOf(write.stamp);
}

/** The run that ended last. A job event is none. */
export async function lastEndedRun(reader: Reader, { key, moment }: Job): Promise<Run | undefined> {
  const timeline = await Timeline.open(reader, key, key);
  let upTo = endOf(moment.at);
  for (let passed = 0; passed < MOST_UNENDED; passed += 1) {
    const point = await timeline.last(ASPECT.alive, upTo);
    const run = point?.run === undefined ? undefined : await reader.runs.get(point.run);
    if (!point || (run && !run.static && endingOf(run, moment.at))) return run;
    upTo = startOf(timeOf(point.stamp));
  }
  return undefined;
}

/** The SQL that a job last reported by a time, and when it did. */
export async function sqlAt(
  reader: Reader,
  job: Pick<JobState, 'key'>,
  at: Micros,
): Promise<{ sql: string; at: Micros } | undefined> {
  const point = await (await Timeline.open(reader, job.key, job.key)).last(SQL_ASPECT, endOf(at));
  const sql = point?.value ? textAt(await reader.contents.get(point.value), 'query') : undefined;
  return point && sql?.trim() ? { sql, at: timeOf(point.stamp) } : undefined;
}
