// The row counts of a dataset's latest runs, and whether the newest is out of line.

import { flatMapAll, isDefined } from '../../base/collections.js';
import { byFields } from '../../base/fields.js';
import { type Stamp, timeOf } from '../../base/stamp.js';
import type { Micros } from '../../base/time.js';
import type { DatasetState } from '../../model/graph/state.js';
import type { Records } from '../../store/documents/records.js';

export type RowCount = [stamp: Stamp, run: string, rows: number];
/** Row counts by job, oldest first. Jobs write different amounts, so each has a history of its own. */
export type Volumes = Record<string, RowCount[]>;

/** A job's newest count of a dataset. */
export interface Volume {
  job: string;
  at: Micros;
  rows: number;
  /** The median of the earlier counts. Set only if this count is far from it. */
  usual?: number;
}
const LEAST_HISTORY = 7;
/** Six standard deviations, as estimated from the median absolute deviation. */
const FAR = 6 * 1.4826;
const LEAST_SHARE = 0.5;
const LEAST_ROWS = 10;
/** A count is no surprise if enough earlier ones were near it, as on weekends. */
const [ALIKE_SHARE, ALIKE_COUNTS] = [0.25, 2];

export function volumesKey(name: string): string {
  return `volumes ${name}`;
}

export function median(numbers: readonly number[]): number | undefined {
  const [sorted, middle] = [numbers.toSorted((a, b) => a - b), (numbers.length - 1) / 2];
  return numbers.length > 0
    ? ((sorted[Math.floor(middle)] as number) + (sorted[Math.ceil(middle)] as number)) / 2
    : undefined;
}

export function usualIfFar(rows: number, earlier: readonly number[]): number | undefined {
  if (earlier.length < LEAST_HISTORY) return undefined;
  const usual = median(earlier) as number;
  const spread = median(earlier.map((count) => Math.abs(count - usual))) as number;
  const isFar = Math.abs(rows - usual) > Math.max(FAR * spread, LEAST_SHARE * usual, LEAST_ROWS);
  const similar = earlier.filter((count) => Math.abs(count - rows) <= ALIKE_SHARE * rows);
  return isFar && similar.length < ALIKE_COUNTS ? usual : undefined;
}

export function newestOf(job: string, counts: readonly RowCount[]): Volume | undefined {
  const [stamp, , rows] = counts.at(-1) ?? [];
  if (stamp === undefined || rows === undefined) return undefined;
  const earlier = counts.slice(0, -1).map((count) => count[2]);
  return { job, at: timeOf(stamp), rows, usual: usualIfFar(rows, earlier) };
}

/** The newest count that any job has given. */
export async function volumeOf(records: Records, { names }: DatasetState): Promise<Volume | undefined> {
  const volumes = await flatMapAll(names, async ({ key }) =>
    Object.entries((await records.get<Volumes>(volumesKey(key))) ?? {}).map(([job, counts]) => newestOf(job, counts)),
  );
  return volumes.filter(isDefined).sort(byFields('at')).at(-1);
}
