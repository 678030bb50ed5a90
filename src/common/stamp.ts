import { EARLIEST, type Micros, PRESENT } from './time.js';

/** A fact's place in time, as text that sorts: its microsecond, then its rank among ties, then its digest. */
export type Stamp = string;

const TIME_LENGTH = 11;
export const FIRST_STAMP: Stamp = '';
export const LAST_STAMP: Stamp = '~';

/** Sorts before every stamp of that instant. */
export function startOf(time: Micros): Stamp {
  return time >= PRESENT ? LAST_STAMP : (time - EARLIEST).toString(36).padStart(TIME_LENGTH, '0');
}

/** Sorts after every stamp of that instant. */
export function endOf(time: Micros): Stamp {
  return `${startOf(time)}~`;
}

export function stampOf(time: Micros, rank: number, digest: string): Stamp {
  return `${startOf(time)}${rank}${digest.slice(0, 12)}`;
}

export function timeOf(stamp: Stamp): Micros {
  return Number.parseInt(stamp.slice(0, TIME_LENGTH), 36) + EARLIEST;
}
