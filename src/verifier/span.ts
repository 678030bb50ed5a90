// The time that a proof is about.
import { timeIn } from './enclosed.js';
import type { Question } from './format.js';

export interface Period {
  since: string;
  until?: string;
}

/** A period that includes the time of any proof. */
export const ALWAYS: Period = { since: '1900-01-01T00:00:00Z' };

const PRESENT = Number.MAX_SAFE_INTEGER;

function boundsOf({ since, until }: Period): [since: number, until: number] {
  return [timeIn(since, 'A period'), until === undefined ? Number.POSITIVE_INFINITY : timeIn(until, 'A period')];
}

export class Span {
  readonly start: number;
  /** The proof's labels are those of this instant. */
  readonly end: number;

  constructor({ asOf, since }: Question) {
    this.end = asOf === undefined ? PRESENT : timeIn(asOf, 'The question');
    this.start = since === undefined ? this.end : timeIn(since, 'The question');
  }

  meets(period: Period): boolean {
    const [since, until] = boundsOf(period);
    return since <= this.end && until > this.start;
  }

  endsIn(period: Period): boolean {
    const [since, until] = boundsOf(period);
    return since <= this.end && until > this.end;
  }

  hasEnded(period: Period): boolean {
    return boundsOf(period)[1] <= this.end;
  }
}

/** The first instant, from a given one on, that none of the periods covers. */
export function firstGap(periods: readonly Period[], from: number): number {
  return periods
    .map(boundsOf)
    .sort(([a], [b]) => a - b)
    .reduce((reach, [since, until]) => (since <= reach ? Math.max(reach, until) : reach), from);
}
