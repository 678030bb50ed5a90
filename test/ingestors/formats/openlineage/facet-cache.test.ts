import { expect, test } from '@jest/globals';
import { night } from '../../../../bench/estate/events.js';
import { compress, decompress } from '../../../../ingestors/formats/openlineage/facet-cache.js';
import { readEvent } from '../../../../ingestors/formats/openlineage/index.js';
import { parseJson } from '../../../../src/base/json.js';

const [[event]] = night(20, 0);

test('a facet may not nest too deeply, nor lose a digit', () => {
  const withFacet = (value) =>
    JSON.stringify({ ...event, run: { runId: 'r', facets: { odd: { value: 0 } } } }).replace(
      '"value":0',
      `"value":${value}`,
    );
  expect(() => readEvent(parseJson(withFacet(`${'['.repeat(500)}${']'.repeat(500)}`)))).toThrow(/nested/);
  const { report } = readEvent(parseJson(withFacet('12345678901234567890')));
  expect(report.run.facets.get('odd').value.value).toBe('12345678901234567890');
});

test('a packed facet comes back whole', () => {
  const { facets, columnLineage } = readEvent(event).report.outputs[0];
  const known = { context: 'context', read: { content: facets.get('columnLineage'), meaning: { columnLineage } } };
  expect(decompress(compress(known))).toStrictEqual(known);
});
