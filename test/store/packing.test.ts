import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { FEED_LINE } from '../../src/features/backup/export-format.js';
import { Packer, unpacked } from '../../src/store/feed/packing.js';

// Texts that would be confused if they were only joined.
const TEXT = fc.constantFrom('', ' ', 'a', 'a b', 'b', '[]', '["a","b"]', '0');
const SUBJECT = fc.record({ kind: fc.constantFrom('dataset', 'job'), namespace: TEXT, name: TEXT });
const BUNDLE = fc.record(
  {
    kind: fc.constantFrom('TAG_ADDED', 'COMMAND'),
    cause: fc.constantFrom({ fact: 1, actor: 'a' }, { fact: 2, actor: 'a', why: 'INHERITED' }),
    places: fc.array(fc.record({ subject: SUBJECT, column: fc.constantFrom('', '.x') }), { maxLength: 2 }),
    labels: fc.array(TEXT, { maxLength: 2 }),
    columns: fc.array(TEXT, { minLength: 1, maxLength: 2 }),
    note: fc.record({ summary: TEXT }),
  },
  { requiredKeys: ['kind', 'cause', 'places', 'labels'] },
);

test('entries come out of a chunk, and out of its export, as they went in', () => {
  const survives = fc.property(fc.array(BUNDLE, { maxLength: 30, size: 'max' }), (bundles) => {
    const stored = JSON.parse(JSON.stringify(new Packer(bundles).packed));
    const { changes } = FEED_LINE.parse({ first: 1, last: 1, recordedAt: 1, changes: stored });
    expect([unpacked(stored), unpacked(changes)]).toEqual([bundles, bundles]);
  });
  fc.assert(survives, { seed: 1, numRuns: 200 });
});
