import { execFileSync } from 'node:child_process';
import { expect, test } from '@jest/globals';
import { shellWord } from '../../src/cli/invocation.js';
import { connect, parseTime } from '../../src/cli/options.js';

test.each([
  ['2026-03-02', '2026-03-02T00:00:00Z'],
  ['2026-03-02 14:30', '2026-03-02T14:30:00Z'],
  ['2026-03-02 14:30:05 UTC', '2026-03-02T14:30:05Z'],
  ['2026-03-02T14:30:05.123456+0530', '2026-03-02T14:30:05.123456+05:30'],
  ['36h', '2026-03-08T12:00:00.000Z'],
  ['1w', '2026-03-03T00:00:00.000Z'],
])('reads the time %s', (text, instant) => {
  expect(parseTime(text, Date.parse('2026-03-10T00:00:00Z'))).toBe(instant);
});

test.each(['yesterday', '03/02/2026', '2026-02-30', '2026-13-01', '2026-03-02T25:00', ''])('refuses "%s"', (text) => {
  expect(() => parseTime(text)).toThrow('ISO 8601');
});

test('takes the address from --url, else HEADWATER_URL, else the default', () => {
  process.env.HEADWATER_URL = 'lineage.example:8080';
  expect(connect({ url: 'other.example' }).url).toBe('http://other.example');
  expect(connect({}).url).toBe('http://lineage.example:8080');
  delete process.env.HEADWATER_URL;
  expect(connect({}).url).toBe('http://127.0.0.1:5000');
});

test.each(['shop.orders', "it's $HOME; `x` *", '~', '#a'])('a shell reads %s back as it was', (text) => {
  expect(execFileSync('sh', ['-c', `printf %s ${shellWord(text)}`], { encoding: 'utf8' })).toBe(text);
});
