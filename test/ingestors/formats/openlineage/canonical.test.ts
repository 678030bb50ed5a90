// The digest of a fact must be what anyone gets from another implementation of RFC 8785.
import { createHash } from 'node:crypto';
import { expect, test } from '@jest/globals';
import canonicalize from 'canonicalize';
import * as fc from 'fast-check';
import { canonical } from '../../../../src/model/facts/content.js';
import {
  journalled,
  journalText,
  read,
  reverseKeys,
  runEvent,
  SEED,
  withOutputFacets,
  withRunFacets,
} from './reading.js';

const awkward = [
  '__proto__',
  'toString',
  '10',
  '9',
  '',
  '\u0001',
  '$&',
  '\u{1F600}',
  '\uFB33',
  'password',
  'env',
  'fields',
];
const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom(...awkward));
const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(text, fc.double({ noNaN: true, noDefaultInfinity: true }), fc.integer(), fc.boolean(), fc.constant(null)),
    fc.array(tie('json'), { maxLength: 4 }),
    fc.array(fc.tuple(text, tie('json')), { maxLength: 4 }).map((entries) => Object.fromEntries(entries)),
  ),
}));
const events = fc.oneof(
  json.map((facets) => withRunFacets(facets)),
  json.map((body) =>
    withOutputFacets({ custom: body, schema: body, columnLineage: { fields: body }, tags: { tags: body } }),
  ),
  json.map((extra) => runEvent({ extra, eventType: extra })),
);

test('any JSON value has the form that the canonicalize package gives it', () => {
  fc.assert(
    fc.property(json, (value) => canonical(value) === canonicalize(value)),
    { ...SEED, numRuns: 2000 },
  );
});

test("an event's digest is the SHA-256 of its journalled payload in that form", () => {
  fc.assert(
    fc.property(events, (event) => {
      const expected = canonicalize(journalled(event)) as string;
      expect(journalText(event)).toBe(expected);
      expect(read(event).payload.digest).toBe(createHash('sha256').update(expected).digest('hex'));
    }),
    SEED,
  );
});

test('the order of keys changes nothing, and nor does reading the journalled payload again', () => {
  fc.assert(
    fc.property(events, (event) => {
      const { payload, warnings } = read(event);
      for (const other of [read(reverseKeys(event)), read(journalled(event))]) {
        expect([other.payload.digest, other.warnings]).toEqual([payload.digest, warnings]);
      }
    }),
    SEED,
  );
});

test('an event with no secret is journalled as it was sent', () => {
  const event = runEvent({
    inputs: null,
    outputs: [{ namespace: '', name: 'b', facets: { a: null, b: 1 }, x: [] }],
    y: {},
  });
  expect(journalled(event)).toEqual(event);
});

test('half a surrogate pair, which RFC 8785 forbids, becomes U+FFFD', () => {
  const { facets } = journalled(withRunFacets({ 'a\ud800': { 'b\udc00': 'c\ud800' } })).run;
  expect(facets).toEqual({ 'a\ufffd': { 'b\ufffd': 'c\ufffd' } });
});
