import { HOUR, type Micros } from '../../base/time.js';

export const DURATION = /^(\d{1,5})(m|h|d|w|mo|y)$/;
export const DAY: Micros = 24 * HOUR;

const UNITS: Record<string, Micros> = { m: HOUR / 60, h: HOUR, d: DAY, w: 7 * DAY, mo: 30 * DAY, y: 365 * DAY };

export function lengthOf(duration: string): Micros | undefined {
  const [, amount, unit = ''] = DURATION.exec(duration) ?? [];
  return amount === undefined ? undefined : Number(amount) * (UNITS[unit] as Micros);
}
