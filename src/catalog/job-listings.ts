// The lists of jobs that `ingest dbt` and `scan` leave on a job of their own. By reading them back, they learn which jobs to end.
import { endOf, timeOf } from '../common/stamp.js';
import type { Micros } from '../common/time.js';
import { dig } from '../facts/json.js';
import type { Name } from '../facts/reports.js';
import { ASPECT } from '../graph/subjects.js';
import { findSubject } from '../reading/find.js';
import type { Reader } from '../reading/reader.js';
import { Timeline } from '../store/timeline.js';

const LISTING = `${ASPECT.facet}headwater_jobs`;

/** The nearest one before or after a time, and not at it. */
export async function jobListingOf(
  reader: Reader,
  job: Name,
  time: Micros,
  isLater: boolean,
): Promise<{ at: Micros; jobs: unknown } | undefined> {
  const subject = await findSubject(reader, 'job', job);
  const timeline = subject && (await Timeline.open(reader, subject.key, subject.key));
  const point = await (isLater ? timeline?.next(LISTING, endOf(time)) : timeline?.last(LISTING, endOf(time - 1)));
  if (!point?.value) return undefined;
  return { at: timeOf(point.stamp), jobs: dig(await reader.contents.get(point.value), 'jobs') ?? [] };
}
