import { z } from 'zod';
import type { JsonObject } from '../../../src/base/json.js';
import { EARLIEST, FOREVER, formatTime, type Micros, type Period } from '../../../src/base/time.js';
import type { MarquezApi } from './api.js';
import { asSent } from './as-sent.js';

/** Marquez's table of events, by event time. */
export interface EventLog {
  /** Counts run, job and dataset events alike. */
  count(period: Period): Promise<number>;
  /** Reads the events that the log can give, in no order. `expected` is what `count` has just returned. */
  read(period: Period, expected: number): Promise<JsonObject[]>;
}

export const ALL_TIME: Period = { since: EARLIEST, until: FOREVER };

export function instant(time: Micros): Period {
  return { since: time, until: time + 1 };
}

/**
 * The two ends reach further than Headwater's times, so that an event dated in the year 1 is refused and not missed.
 */
export function boundsOf({ since, until }: Period): [since: string, until: string] {
  return [
    since === EARLIEST ? '0001-01-01T00:00:00Z' : formatTime(since),
    until === FOREVER ? '9999-12-31T00:00:00Z' : formatTime(until),
  ];
}

const EVENTS = z.object({ events: z.array(z.record(z.string(), z.unknown())), totalCount: z.number() });

/** The API counts job and dataset events, but gives only run events. */
export function apiLog(api: MarquezApi): EventLog {
  const ask = (period: Period, limit: number): Promise<z.infer<typeof EVENTS>> => {
    const [after, before] = boundsOf(period);
    return api.get('events/lineage', EVENTS, { after, before, limit });
  };
  return {
    count: async (period) => (await ask(period, 0)).totalCount,
    // The limit grows and no offset is used, since paging skips events when others arrive, and equal times
    // have no order.
    async read(period, expected) {
      for (let limit = expected + 1; ; limit *= 2) {
        const { events } = await ask(period, limit);
        if (events.length < limit) return events.map(asSent);
      }
    },
  };
}
