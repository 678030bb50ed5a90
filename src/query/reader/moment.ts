import { InvalidInput } from '../../base/errors.js';
import { formatTime, type Micros, PRESENT } from '../../base/time.js';

/** When an answer is for. An edge counts if it held at any time from `since` to `at`. */
export interface Moment {
  at: Micros;
  since: Micros;
  /** Today's declarations and rules travel over those edges. */
  currentLabels: boolean;
}

export function instant(at: Micros | null | undefined): Moment {
  return { at: at ?? PRESENT, since: at ?? PRESENT, currentLabels: false };
}

export const NOW: Moment = instant(PRESENT);

type MomentArguments = { asOf?: Micros | null; since?: Micros | null; currentLabels?: boolean | null };

export function momentOf({ asOf, since, currentLabels }: MomentArguments): Moment {
  const at = asOf ?? PRESENT;
  if ((since ?? at) > at) {
    throw new InvalidInput(`since (${formatTime(since as Micros)}) is after asOf (${formatTime(at)}).`);
  }
  return { at, since: since ?? at, currentLabels: Boolean(currentLabels) };
}

export function isNow({ since }: Moment): boolean {
  return since === PRESENT;
}

/** An asset is read for one instant, unless its labels depend on the whole range of time. */
export function assetMoment(moment: Moment): Moment {
  if (isNow(moment)) return NOW;
  return moment.currentLabels || moment.since === moment.at ? moment : instant(moment.at);
}

export function momentKey({ at, since, currentLabels }: Moment): string {
  return `${at} ${since} ${currentLabels}`;
}
