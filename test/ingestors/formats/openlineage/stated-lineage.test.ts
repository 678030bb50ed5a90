import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { edgesOf, packedLineage } from '../../../../src/model/facts/stated-lineage.js';
import { reverseKeys, SEED } from './reading.js';

const maybe = (...values) => fc.constantFrom(undefined, ...values);
const transformation = fc.record({
  type: fc.constantFrom('DIRECT', 'INDIRECT'),
  subtype: maybe('IDENTITY'),
  description: maybe('sum'),
  masking: fc.boolean(),
});
const edge = fc.record({
  source: fc.nat(1),
  from: fc.constantFrom('x', 'y'),
  to: fc.constantFrom('x', null),
  transformations: fc.array(transformation, { maxLength: 2 }),
  carries: fc.constantFrom(1, 2),
  parsed: maybe(true),
  partial: maybe(true),
});
const statementOf = (edges) => ({
  sources: ['a', 'b'].map((name) => ({ namespace: 'db', name })),
  edges,
  targets: ['x'],
  coversDatasets: false,
  coversColumns: true,
});

test('a stored statement gives back its edges, and its digest does not depend on the order of keys', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(edge, { maxLength: 80, size: 'max' }), async (edges) => {
      const content = packedLineage(statementOf(edges));
      expect(edgesOf(content.value, Number)).toEqual(edges);
      expect(packedLineage(reverseKeys(statementOf(edges))).digest).toBe(content.digest);
    }),
    { seed: SEED },
  );
});

test('edges that differ only in their ends share a sort', () => {
  const copy = (from) => ({
    source: 0,
    from,
    to: from,
    transformations: [{ type: 'DIRECT', masking: false }],
    carries: 1,
  });
  expect(packedLineage(statementOf(['x', 'y', 'z'].map(copy))).value.sorts).toHaveLength(1);
});
