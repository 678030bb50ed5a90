/** Microseconds since 1970. A double holds them exactly until the year 2255. */
export type Micros = number;

export const EARLIEST: Micros = Date.UTC(1900, 0, 1) * 1000;

const DATE = String.raw`(\d{4})-(\d\d)-(\d\d)`;
const CLOCK = String.raw`[T ](\d\d):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?`;
const ZONE = String.raw` ?(?:Z|UTC|([+-])(\d\d)(?::?(\d\d))?)?(?:\[[^\]]+\])?`;
const ISO_TIME = new RegExp(`^${DATE}(?:${CLOCK}${ZONE})?$`, 'i');

/** Reads ISO 8601 as producers write it. A time with no zone is UTC. Null if it is no time from 1900 to 2199. */
export function parseTime(text: string): Micros | null {
  const match = ISO_TIME.exec(text.trim());
  if (!match) return null;
  const [year = 0, month = 0, day = 0, hour = 0, minute = 0, second = 0] = match.slice(1, 7).map((n) => Number(n ?? 0));
  const [fraction = '', sign, zoneHours = '0', zoneMinutes = '0'] = match.slice(7);
  const midnight = new Date(Date.UTC(year, month - 1, day));
  if (year < 1900 || year > 2199 || midnight.getUTCMonth() !== month - 1) return null;
  if (hour > 23 || minute > 59 || second > 60 || Number(zoneHours) > 23 || Number(zoneMinutes) > 59) return null;
  const offset = (sign === '-' ? -1 : 1) * (Number(zoneHours) * 60 + Number(zoneMinutes));
  const millis = midnight.getTime() + ((hour * 60 + minute - offset) * 60 + second) * 1000;
  const time = millis * 1000 + Number(fraction.padEnd(6, '0').slice(0, 6));
  return time < EARLIEST ? null : time;
}
