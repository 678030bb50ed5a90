// The lists of jobs that `ingest dbt` and `scan` leave on a job of their own. By reading them back, they learn which jobs to end.

import { endOf, timeOf } from '../../base/stamp.js';
import type { Micros } from '../../base/time.js';
import type { Caller } from '../../model/access/roles.js';
import { type Listing, listingOf } from '../../model/facts/listings.js';
import type { Name } from '../../model/facts/reports.js';
import { ASPECT } from '../../store/documents/subjects.js';
import { Timeline } from '../../store/documents/timeline.js';
import { factAt } from '../journal/fact-at.js';
import { findSubject } from '../reader/find.js';
import type { Reader } from '../reader/reader.js';

const LISTING = `${ASPECT.facet}headwater_jobs`;

/**
 * The nearest list strictly before or after a time. A producer may not read the catalog, so it is given only a list
 * that it sent itself. The server asks with no caller.
 */
export async function jobListingOf(
  reader: Reader,
  job: Name,
  time: Micros,
  isLater: boolean,
  caller?: Caller,
): Promise<Listing | undefined> {
  const subject = await findSubject(reader, 'job', job);
  const timeline = subject && (await Timeline.open(reader, subject.key, subject.key));
  if (!timeline) return undefined;
  const point = await (isLater ? timeline.next(LISTING, endOf(time)) : timeline.lastWithRun(LISTING, endOf(time - 1)));
  if (!point?.value) return undefined;
  if (caller?.roles.every((role) => role === 'PRODUCER')) {
    const [position] = await timeline.factsOf(point.run ?? '', point.stamp, point.stamp);
    if (position === undefined || (await factAt(reader, position)).actor !== caller.actor) return undefined;
  }
  return listingOf(await reader.contents.get(point.value), timeOf(point.stamp));
}
