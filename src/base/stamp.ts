import { EARLIEST, type Micros, PRESENT } from './time.js';

/** A fact's place in time, as text that sorts: its microsecond, then its rank among ties, then its digest. */
export type Stamp = string;

const TIME_LENGTH = 11;
const DIGEST_LENGTH = 12;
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
  return `${startOf(time)}${rank}${digest.slice(0, DIGEST_LENGTH)}`;
}

export function withDigest(stamp: Stamp, digest: string): Stamp {
  return stampOf(timeOf(stamp), Number(stamp[TIME_LENGTH]), digest);
}

/** How the digest of the event or snapshot with this stamp begins. */
export function digestStartOf(stamp: Stamp): string {
  return stamp.slice(TIME_LENGTH + 1, TIME_LENGTH + 1 + DIGEST_LENGTH);
}

export function timeOf(stamp: Stamp): Micros {
  return Number.parseInt(stamp.slice(0, TIME_LENGTH), 36) + EARLIEST;
}
