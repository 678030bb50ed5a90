import { expect, test } from '@jest/globals';
import { ALL_TIME } from '../../../../ingestors/connectors/marquez/event-log.js';
import { catchUp, emptySpan } from '../../../../ingestors/connectors/marquez/spans.js';

const eventsAt = (times, first = 0) => times.map((at, index) => ({ id: first + index, at }));
const minutes = (length) => Array.from({ length }, (_, minute) => minute * 60_000_000);

function logOf(events) {
  const within = ({ since, until }) => events.filter(({ at }) => since <= at && at < until);
  return { count: async (period) => within(period).length, read: async (period) => within(period) };
}

/** The ids that one pass moves. `onBatch` hears of each batch before it counts as moved. */
async function pass(events, span, onBatch = (_moved) => {}) {
  const moved = [];
  await catchUp(logOf(events), span, ALL_TIME, async (batch) => {
    onBatch(moved);
    moved.push(...batch.map(({ id }) => id));
    return true;
  });
  return moved;
}

test('each event is moved once, even where hundreds share a time', async () => {
  const events = eventsAt([...minutes(1000), ...Array(300).fill(7)]);
  const span = emptySpan();
  expect((await pass(events, span)).toSorted((a, b) => a - b)).toEqual(events.map(({ id }) => id));
  expect(await pass(events, span)).toEqual([]);
});

test('a pass that fails goes on from its saved span, and repeats nothing', async () => {
  const events = eventsAt(minutes(1000));
  const span = emptySpan();
  let before = [];
  const stopHalfway = (moved) => {
    before = moved;
    if (moved.length > 500) throw new Error('stopped');
  };
  await expect(pass(events, span, stopHalfway)).rejects.toThrow('stopped');
  const after = await pass(events, JSON.parse(JSON.stringify(span)));
  expect([...before, ...after]).toEqual(events.map(({ id }) => id));
});

test('an event that arrives behind a pass is found by the next, which reads only its span', async () => {
  const events = eventsAt(minutes(1000));
  const span = emptySpan();
  await pass(events, span, (moved) => {
    if (moved.length > 500 && events.length === 1000) events.push(...eventsAt([1], 1000));
  });
  const again = await pass(events, span);
  expect(again).toContain(1000);
  expect(again.length).toBeLessThanOrEqual(200);
});
