import { expect, test } from '@jest/globals';
import { timeOf } from '../../../../src/base/stamp.js';
import { formatTime } from '../../../../src/base/time.js';
import { read, runEvent } from './reading.js';

const stampOf = (change): string => read(runEvent(change)).report.stamp;
const inHours = (hours) => new Date(Date.now() + hours * 3_600_000).toISOString();

test.each([
  ['2025-03-01T09:18:11.5Z', '2025-03-01T09:18:11.500Z'],
  ['2025-03-01T09:18:11.123456', '2025-03-01T09:18:11.123456Z'],
  ['2025-03-01T09:18:11.123456789+00:00', '2025-03-01T09:18:11.123456Z'],
  ['2025-03-01T09:18:11+10:00', '2025-02-28T23:18:11.000Z'],
  ['2025-03-01 09:18:11,25-0330', '2025-03-01T12:48:11.250Z'],
  ['2025-03-01T09:18+05:30[Asia/Kolkata]', '2025-03-01T03:48:00.000Z'],
  ['2016-12-31t23:59:60z', '2017-01-01T00:00:00.000Z'],
  ['2024-02-29', '2024-02-29T00:00:00.000Z'],
  ['1969-12-31T23:59:59.999999Z', '1969-12-31T23:59:59.999999Z'],
])('%s is %s', (eventTime, expected) => {
  expect(formatTime(timeOf(stampOf({ eventTime })))).toBe(expected);
});

test.each([
  undefined,
  null,
  '',
  'soon',
  1_735_689_600,
  '2025-02-29T00:00:00Z',
  '2025-01-01T25:00:00Z',
  '0001-01-01T00:00:00Z',
])('%p is refused', (eventTime) => {
  expect(() => stampOf({ eventTime })).toThrow(/^eventTime must be an ISO 8601 time/);
});

test("a sender's clock may be up to two days ahead", () => {
  const eventTime = inHours(47);
  expect(formatTime(timeOf(stampOf({ eventTime })))).toBe(eventTime);
  expect(() => stampOf({ eventTime: inHours(49) })).toThrow(/more than 2 days ahead/);
});

test('events are ordered by microsecond, then by type', () => {
  const types = ['START', 'RUNNING', 'OTHER', 'COMPLETE', 'ABORT', 'FAIL'];
  const stamps = ['2025-01-01T01:00:00+01:00', '2025-01-01T00:00:00.000001Z'].flatMap((eventTime) =>
    types.map((eventType) => stampOf({ eventTime, eventType })),
  );
  expect(stamps.toReversed().toSorted()).toEqual(stamps);
});
