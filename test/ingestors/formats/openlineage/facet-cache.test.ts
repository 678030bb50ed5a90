import { expect, test } from '@jest/globals';
import { night } from '../../../../bench/estate/events.js';
import { compress, decompress } from '../../../../ingestors/formats/openlineage/facet-cache.js';
import { readEvent } from '../../../../ingestors/formats/openlineage/index.js';

const [[event]] = night(20, 0);

test('a packed facet comes back whole', () => {
  const { facets, columnLineage } = readEvent(event).report.outputs[0];
  const known = { context: 'context', read: { content: facets.get('columnLineage'), meaning: { columnLineage } } };
  expect(decompress(compress(known))).toStrictEqual(known);
});
