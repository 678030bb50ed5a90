import { by } from './collections.js';
import { EARLIEST, type Micros, parseTime } from './parse-time.js';

export { EARLIEST, type Micros, parseTime };

/** The `until` of a period that has not ended. */
export const FOREVER: Micros = Number.MAX_SAFE_INTEGER;
/** A time after every fact, even one whose sender's clock runs ahead. */
export const PRESENT: Micros = FOREVER - 1;
export const HOUR: Micros = 3_600_000_000;

/** Milliseconds are always shown, and microseconds where there are some. */
export function formatTime(time: Micros): string {
  const millis = Math.floor(time / 1000);
  const micros = time - millis * 1000;
  const text = new Date(millis).toISOString();
  return micros === 0 ? text : `${text.slice(0, -1)}${String(micros).padStart(3, '0')}Z`;
}

export function now(): Micros {
  return Date.now() * 1000;
}

/** Holds from `since`, that instant included, up to `until`. */
export interface Period {
  since: Micros;
  until: Micros;
}

export function holds(period: Period, at: Micros): boolean {
  return period.since <= at && at < period.until;
}

/** Whether a period holds at any time from `since` to `at`, both included. */
export function meets(period: Period, { since, at }: { since: Micros; at: Micros }): boolean {
  return period.since <= at && since < period.until;
}

/** The part of a period that lies within another. It is empty if they do not meet. */
export function overlap<P extends Period>(period: P, other: Period): P {
  return { ...period, since: Math.max(period.since, other.since), until: Math.min(period.until, other.until) };
}

/** What is left of some periods once the gaps are cut out of them. */
export function without<P extends Period>(periods: readonly P[], gaps: readonly Period[]): P[] {
  return gaps.reduce(
    (left, gap) =>
      left
        .flatMap((period) => [
          overlap(period, { since: EARLIEST, until: gap.since }),
          overlap(period, { since: gap.until, until: FOREVER }),
        ])
        .filter(({ since, until }) => since < until),
    periods.filter(({ since, until }) => since < until),
  );
}

/** Joins periods that touch or overlap and are alike by `keyOf`. Empty ones are dropped. */
export function mergePeriods<P extends Period>(periods: readonly P[], keyOf: (period: P) => string): P[] {
  const keyed = periods.filter(({ since, until }) => since < until).map((period) => ({ key: keyOf(period), period }));
  keyed.sort(
    by(
      ({ key }) => key,
      ({ period }) => period.since,
    ),
  );
  const merged: P[] = [];
  let previousKey: string | undefined;
  for (const { key, period } of keyed) {
    const last = merged.at(-1);
    if (last && key === previousKey && period.since <= last.until) last.until = Math.max(last.until, period.until);
    else merged.push({ ...period });
    previousKey = key;
  }
  return merged;
}

/** Cuts time at every start and end, and gives each piece with the periods that hold throughout it. */
export function slicePeriods<P extends Period>(periods: readonly P[]): (Period & { holding: P[] })[] {
  const cuts = [...new Set(periods.flatMap(({ since, until }) => [since, until]))].sort((a, b) => a - b);
  const waiting = periods.toSorted(by(({ since }) => -since));
  const slices: (Period & { holding: P[] })[] = [];
  let holding: P[] = [];
  for (const [index, since] of cuts.entries()) {
    holding = [...holding];
    while (waiting.at(-1)?.since === since) holding.push(waiting.pop() as P);
    holding = holding.filter(({ until }) => until > since);
    if (holding.length > 0) slices.push({ since, until: cuts[index + 1] as Micros, holding });
  }
  return slices;
}

/** A value that stands from its time until the next one's. */
export interface Dated<T> {
  at: Micros;
  value: T;
}

export function valueAt<T>(values: readonly Dated<T>[], at: Micros): T | undefined {
  return values.findLast((dated) => dated.at <= at)?.value;
}

/** The times at which something became live, was removed, became live again, and so on. */
export type Life = Micros[];

/** The earliest time at which two ascending lists of times differ, or FOREVER. */
export function firstDifference(a: readonly Micros[], b: readonly Micros[]): Micros {
  let index = 0;
  while (index < a.length && a[index] === b[index]) index += 1;
  return Math.min(a[index] ?? FOREVER, b[index] ?? FOREVER);
}

export function isLive(life: Life, at: Micros): boolean {
  let flips = 0;
  for (const time of life) if (time <= at) flips += 1;
  return flips % 2 === 1;
}

export function livePeriods(life: Life): Period[] {
  return life.flatMap((since, index) => (index % 2 === 0 ? [{ since, until: life[index + 1] ?? FOREVER }] : []));
}

export function removedAt(life: Life, at: Micros): Micros | null {
  return isLive(life, at) ? null : (life.findLast((time) => time <= at) ?? null);
}

/** The life of something that exists only while all of the given lives do. */
export function jointLife(...lives: Life[]): Life {
  const noneHasEnded = lives.length > 0 && lives.every(({ length }) => length === 1);
  if (noneHasEnded) return [Math.max(...lives.map(([born]) => born as Micros))];
  const flips = lives.flatMap((life) => life.map((time, index) => ({ time, step: index % 2 === 0 ? 1 : -1 })));
  flips.sort((a, b) => a.time - b.time);
  const joint: Life = [];
  let live = 0;
  for (const [index, { time, step }] of flips.entries()) {
    live += step;
    if (flips[index + 1]?.time !== time && (live === lives.length) !== (joint.length % 2 === 1)) joint.push(time);
  }
  return joint;
}
