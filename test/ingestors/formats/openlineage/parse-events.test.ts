// Recognising facets by their text must give just what parsing all of the body gives.
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { night } from '../../../../bench/estate/events.js';
import { SentFacet } from '../../../../ingestors/formats/openlineage/facet-cache.js';
import { readEvent } from '../../../../ingestors/formats/openlineage/index.js';
import { parseEvents } from '../../../../ingestors/formats/openlineage/parse-events.js';
import { parseJson } from '../../../../src/base/json.js';

const [[event]] = night(20, 0);
const PADDING = 'x'.repeat(250);

function outcome(parse, text) {
  try {
    return [parse(text)].flat().map((one) => readEvent(one));
  } catch (error) {
    return error.message;
  }
}
const expectSame = (text) => expect(outcome(parseEvents, text)).toEqual(outcome(parseJson, text));

test('facets are left unparsed, in one event or a list, however it is laid out', () => {
  for (const text of [JSON.stringify(event), JSON.stringify([event, event], null, 2)]) {
    expect([parseEvents(text)].flat()[0].outputs[0].facets.columnLineage).toBeInstanceOf(SentFacet);
    expectSame(text);
  }
});

test('wherever an object called facets stands, and whatever it holds', () => {
  const awkward = fc.constantFrom('\\', '"', '\\"', '{', '}]', '"facets":{', 'password=hunter2');
  const facet = fc.record({ PADDING: fc.constant(PADDING), token: awkward, rest: fc.jsonValue({ maxDepth: 2 }) });
  const facets = fc.dictionary(fc.oneof(awkward, fc.constantFrom('schema', 'env', '__proto__')), facet, { maxKeys: 3 });
  const places = [
    (some) => ({ run: { runId: 'r', facets: some } }),
    (some) => ({ inputs: [{ namespace: 'n', name: 'facets', facets: some, inputFacets: some }] }),
    (some) => ({ inputs: { facets: some } }),
    (some) => ({ facets: some }),
    (some) => ({ environment: { facets: some } }),
    (some) => ({ other: ['facets', some] }),
    (some) => ({ job: undefined, run: undefined, dataset: { namespace: 'n', name: 'd', facets: some } }),
  ];
  fc.assert(
    fc.property(facets, fc.constantFrom(...places), (some, place) =>
      expectSame(JSON.stringify({ ...event, ...place(some) })),
    ),
    { seed: 5, numRuns: 300 },
  );
});

test('damage anywhere gives the same error', () => {
  const text = JSON.stringify([event, event]);
  fc.assert(
    fc.property(fc.nat(text.length - 1), fc.constantFrom('', '"', '{', '}', ']', ',', 'NaN'), (at, put) =>
      expectSame(text.slice(0, at) + put + text.slice(at + 1)),
    ),
    { seed: 5, numRuns: 300 },
  );
});

test('a facet may not nest too deeply, nor lose a digit', () => {
  const withFacet = (value) =>
    JSON.stringify({ ...event, run: { runId: 'r', facets: { odd: { PADDING, value: 0 } } } }).replace(
      '"value":0',
      `"value":${value}`,
    );
  expect(outcome(parseEvents, withFacet(`${'['.repeat(500)}${']'.repeat(500)}`))).toMatch(/nested/);
  const [{ report }] = outcome(parseEvents, withFacet('12345678901234567890'));
  expect(report.run.facets.get('odd').value.value).toBe('12345678901234567890');
});
