// What has changed at a dataset since a time.

import { summaryOfDrift } from '../../apply/feed/structure-changes.js';
import { flatMapAll, mapAll } from '../../base/collections.js';
import { textAt } from '../../base/json.js';
import { LIMITS } from '../../base/limits.js';
import { endOf, timeOf } from '../../base/stamp.js';
import { count } from '../../base/text.js';
import { formatTime, HOUR, type Micros, now } from '../../base/time.js';
import { DATE, fingerprintOf } from '../../model/checks/fingerprint.js';
import { redactText } from '../../model/facts/redaction/index.js';
import { jobKeysOf, jobsOf } from '../../query/lineage/neighbours.js';
import type { Dataset, Job, Reader } from '../../query/reader/reader.js';
import { SQL_ASPECT, sqlAt, writesOf } from '../../query/runs/record.js';
import { median } from '../../query/runs/volumes.js';
import { listDrift, type SchemaChange } from '../../query/schemas/read.js';
import { Timeline } from '../../store/documents/timeline.js';
import type { Incident } from './health.js';

const RHYTHM_WRITES = 8;
const LEAST_GAPS = 2;
const LATE_FACTOR = 1.5;

export async function driftIn(
  reader: Reader,
  datasets: readonly string[],
  since?: Micros,
  until?: Micros,
): Promise<SchemaChange[]> {
  const rows = await listDrift(reader, { datasets: [...datasets], since, until }).read(undefined, LIMITS.pageSize);
  return rows.map(([, change]) => change);
}

export async function driftIncident(reader: Reader, dataset: Dataset, change: SchemaChange): Promise<Incident> {
  const column =
    change.column === undefined ? undefined : await reader.find(dataset.key + change.column, dataset.moment);
  const summary = summaryOfDrift(change, column?.state.name ?? '');
  const message = `${summary.charAt(0).toUpperCase()}${summary.slice(1)}.`;
  return { kind: 'DRIFT', dataset, at: change.at, message, isMild: !change.breaking };
}

function hoursIn(length: Micros): string {
  return length < 2 * HOUR
    ? count(Math.round((60 * length) / HOUR), 'minute')
    : count(Math.round(length / HOUR), 'hour');
}

/** Finds a dataset late by its usual interval between writes, so that it needs no freshness rule. */
export async function lateness(reader: Reader, dataset: Dataset): Promise<Incident[]> {
  const times = (await writesOf(reader, dataset, RHYTHM_WRITES)).map(({ stamp }) => timeOf(stamp));
  const gaps = times.slice(1).map((time, index) => (times[index] as Micros) - time);
  const [last, usual] = [times[0] as Micros, median(gaps) as Micros];
  // A write is not late before the longest recent gap has passed, which allows for weekends.
  const due = last + Math.max(LATE_FACTOR * usual, ...gaps);
  if (gaps.length < LEAST_GAPS || due >= Math.min(dataset.moment.at, now())) return [];
  const message = `Last written at ${formatTime(last)}, and usually written every ${hoursIn(usual)}.`;
  return [{ kind: 'LATE', dataset, at: Math.round(last + usual), message }];
}

function shapeOf(sql: string | undefined): string {
  // Format 1 kept values that are now redacted, which is no change of the SQL. Nor is a scheduler's date.
  return fingerprintOf(redactText(sql ?? '', 'sql').replace(DATE, '0'));
}

async function firstOtherSql(reader: Reader, job: Job, since: Micros): Promise<Micros | undefined> {
  const [before, after] = [await sqlAt(reader, job, since), await sqlAt(reader, job, job.moment.at)];
  if (!before || !after || shapeOf(before.sql) === shapeOf(after.sql)) return undefined;
  const timeline = await Timeline.open(reader, job.key, job.key);
  let point = await timeline.next(SQL_ASPECT, endOf(since));
  while (point) {
    const sql = point.value ? textAt(await reader.contents.get(point.value), 'query') : undefined;
    if (shapeOf(sql) !== shapeOf(before.sql)) return timeOf(point.stamp);
    point = await timeline.next(SQL_ASPECT, point.stamp);
  }
  return after.at;
}

export async function sqlChanges(reader: Reader, dataset: Dataset, since: Micros): Promise<Incident[]> {
  const timelines = await mapAll(await jobKeysOf(reader, dataset, 'UPSTREAM'), (key) =>
    Timeline.open(reader, key, key),
  );
  if (!timelines.some((timeline) => timeline.has(SQL_ASPECT))) return [];
  return flatMapAll(await jobsOf(reader, dataset, 'UPSTREAM'), async (job): Promise<Incident[]> => {
    const at = await firstOtherSql(reader, job, since);
    if (at === undefined) return [];
    return [{ kind: 'SQL_CHANGED', dataset, at, job, message: `The SQL of ${job.state.name} changed.` }];
  });
}
