// Finds the events that have not been moved. Marquez gives them no ids and no order of arrival, and a late one can have
// any time. So time is halved until each span is small, and a span is read again whenever its count has changed.

import type { JsonObject } from '../../../src/base/json.js';
import type { Period } from '../../../src/base/time.js';
import type { EventLog } from './event-log.js';

export interface Span {
  /** How many events the span had just before it was read. */
  count: number;
  /** How many of those the log would not give. */
  hidden: number;
  /** Headwater refused one of them, so the next import reads it again. */
  refused?: boolean | undefined;
  /** A span that has been split has its counts in its halves, and the fields above are unused. */
  halves?: [Span, Span] | undefined;
}

const EVENTS_PER_SPAN = 200;

export function emptySpan(): Span {
  return { count: 0, hidden: 0 };
}

export function total(span: Span, of: 'count' | 'hidden'): number {
  return span.halves ? total(span.halves[0], of) + total(span.halves[1], of) : span[of];
}

export function withoutRefused(span: Span): Span {
  if (span.halves) return { ...emptySpan(), halves: [withoutRefused(span.halves[0]), withoutRefused(span.halves[1])] };
  return span.refused ? { ...span, count: 0 } : span;
}

/** Brings `span` up to date. It may be saved at any moment. `move` returns whether all events were accepted. */
export async function catchUp(
  log: EventLog,
  span: Span,
  period: Period,
  move: (events: JsonObject[]) => Promise<boolean>,
): Promise<void> {
  // Counted before reading: an event that arrives between the two then makes the next count differ.
  const count = await log.count(period);
  if (count === total(span, 'count')) return;
  const { since, until } = period;
  if (span.halves || (count > EVENTS_PER_SPAN && until - since > 1)) {
    span.halves ??= [emptySpan(), emptySpan()];
    const middle = since + Math.floor((until - since) / 2);
    await catchUp(log, span.halves[0], { since, until: middle }, move);
    return catchUp(log, span.halves[1], { since: middle, until }, move);
  }
  const events = await log.read(period, count);
  const refused = !(await move(events));
  Object.assign(span, { count, hidden: Math.max(count - events.length, 0), refused });
}
