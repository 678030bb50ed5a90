// Reads from timelines when a dataset was written, and which SQL its jobs ran.
import { isDefined, mapAll } from '../../base/collections.js';
import { byFields } from '../../base/fields.js';
import { textAt } from '../../base/json.js';
import { endOf, type Stamp, startOf, timeOf } from '../../base/stamp.js';
import { EARLIEST, type Micros, parseTime } from '../../base/time.js';
import { jobOf } from '../../model/graph/sources.js';
import type { JobState } from '../../model/graph/state.js';
import { ASPECT, type JobSubject, timelinesOf } from '../../store/documents/subjects.js';
import { type Point, Timeline } from '../../store/documents/timeline.js';
import { subjectsOf, timelinesOfWriters } from '../lineage/neighbours.js';
import type { Dataset, Reader } from '../reader/reader.js';

export const SQL_ASPECT = `${ASPECT.facet}sql`;

export async function timelinesAbout(reader: Reader, { state }: Dataset): Promise<Timeline[]> {
  return timelinesOf(reader, await subjectsOf(reader, state));
}

/** When a source's job was last retired. What it reported before then no longer counts. */
export async function lastRetirement(reader: Reader, source: string, at: Micros): Promise<Micros> {
  const job = jobOf(source) && (await reader.records.get<JobSubject>(source));
  return (job ? job.retirements.findLast((time) => time <= at) : undefined) ?? EARLIEST;
}

/** `ingest dbt` sends a build again with each later catalog, so such a write is dated by its facet. */
async function asBuilt(reader: Reader, timeline: Timeline, write: Point | undefined): Promise<Point | undefined> {
  const build = write && timeline.has(ASPECT.build) ? await timeline.last(ASPECT.build, write.stamp) : undefined;
  if (!write || !build?.value || timeOf(build.stamp) !== timeOf(write.stamp)) return write;
  const builtAt = parseTime(textAt(await reader.contents.get(build.value), 'builtAt') ?? '');
  return builtAt !== null && builtAt < timeOf(write.stamp) ? { ...write, stamp: endOf(builtAt) } : write;
}

/** The newest completed writes by jobs up to a time, newest first. */
export async function writesOf(
  reader: Reader,
  dataset: Dataset,
  most: number,
  at: Micros = dataset.moment.at,
): Promise<Point[]> {
  const timelines = await timelinesOfWriters(reader, dataset);
  const writes: Point[] = [];
  for (let upTo: Stamp = endOf(at); writes.length < most; ) {
    const points = await mapAll(timelines, async (timeline) =>
      asBuilt(reader, timeline, await timeline.last(ASPECT.alive, upTo)),
    );
    const newest = points.filter(isDefined).sort(byFields('stamp')).at(-1);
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
