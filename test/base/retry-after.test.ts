import { expect, test } from '@jest/globals';
import { retryAfterSeconds } from '../../src/base/retry-after.js';
import { newWebhookSecret } from '../../src/features/webhooks/commands.js';
import { send } from '../../src/features/webhooks/send.js';
import { startReceiver } from '../features/webhooks/receiver.js';

test.each([
  ['120', 120],
  ['0', 0],
  ['Mon, 02 Mar 2026 02:01:30 GMT', 90],
  ['Monday, 02-Mar-26 02:01:30 GMT', 90],
  ['Mon Mar  2 02:01:30 2026', 90],
  ['Mon, 02 Mar 2026 01:00:00 GMT', 0],
  ['Mon, 99 Mar 2026 02:01:30 GMT', undefined],
  ['-5', undefined],
  ['soon 1', undefined],
  [undefined, undefined],
])('Retry-After: %s asks for %s seconds', (header, seconds) => {
  expect(retryAfterSeconds(header, Date.parse('2026-03-02T02:00:00Z'))).toBe(seconds);
});

test("a webhook's receiver may name a date", async () => {
  const { url } = await startReceiver(() => [429, { 'retry-after': 'Fri, 01 Jan 2100 00:00:00 GMT' }]);
  const attempt = await send({ url, secret: newWebhookSecret() }, { id: 'a', type: 'text/plain', body: 'a' }, true);
  expect(attempt.retryAfterSeconds).toBeGreaterThan(86_400);
});
