import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { InvalidInput } from '../../../../src/base/errors.js';
import { parseJson } from '../../../../src/base/json.js';
import { SEED } from './reading.js';

test.each(['9007199254740992', '-9223372036854775808', '1e999', '-1.5E+400', 'NaN', 'Infinity', '-Infinity'])(
  '%s is kept as text',
  (token) => {
    expect(parseJson(`{"a": ${token}, "b": [${token},\n${token}]}`)).toEqual({ a: token, b: [token, token] });
  },
);

test.each(['9007199254740991', '-9007199254740991', '1e300', '0.1234567890123456', '1.0E18'])(
  '%s stays a number',
  (token) => {
    expect(parseJson(`[${token}, NaN]`)).toEqual([Number(token), 'NaN']);
  },
);

test('no digit of a 64-bit id is lost, and the text around it is untouched', () => {
  const pieces = fc.constantFrom('"', '\\', ':', 'NaN', '12345678901234567890', ' ', '\n');
  const texts = fc.array(pieces).map((chosen) => chosen.join(''));
  fc.assert(
    fc.property(texts, fc.bigInt(2n ** 53n, 2n ** 64n), (text, id) => {
      const quoted = JSON.stringify(text);
      expect(parseJson(`[${quoted},${id},${quoted}]`)).toEqual([text, String(id), text]);
    }),
    SEED,
  );
});

test('a string with millions of escapes is read', () => {
  const text = '"\n'.repeat(5_000_000);
  const [read, id] = parseJson(`[${JSON.stringify(text)}, 12345678901234567890]`) as string[];
  expect([read === text, id]).toEqual([true, '12345678901234567890']);
});

test.each([
  ['nothing', ''],
  ['a cut body', '{"a": NaN'],
  ['a misspelt number', '[NaN, 1.2.3]'],
  ['a long string that never closes', `[NaN, "${'\\"'.repeat(2_000_000)}`],
])('%s is refused', (_, text) => {
  expect(() => parseJson(text)).toThrow(InvalidInput);
});
