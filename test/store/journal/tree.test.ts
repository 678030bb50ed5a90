import { hash } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { CompactRange, StoredTree } from '../../../src/store/journal/tree.js';
import { isConsistent, isIncluded, leafHash } from '../../../src/verifier/merkle.js';

const SIZE = 37;
const entries = Array.from({ length: SIZE }, (_, i) => `entry ${i} é`);
const sizes = entries.map((_, i) => i + 1);

/** RFC 9162, 2.1.1, as it is written. */
function definedRoot(leaves) {
  const sha = (...parts) => hash('sha256', Buffer.concat(parts), 'buffer');
  if (leaves.length === 1) return sha(Buffer.of(0), Buffer.from(leaves[0]));
  const k = 2 ** Math.ceil(Math.log2(leaves.length) - 1);
  return sha(Buffer.of(1), definedRoot(leaves.slice(0, k)), definedRoot(leaves.slice(k)));
}

const roots = [undefined, ...sizes.map((size) => definedRoot(entries.slice(0, size)))];
let frontier = new CompactRange();
const appended = entries.map((entry) => {
  frontier = new CompactRange(frontier.size, frontier.saved);
  return { hashes: frontier.append(entry), root: frontier.root };
});
const tree = new StoredTree({
  run: async (_, { positions }) => positions.map((position) => ({ position, ...appended[position - 1] })),
});

test('the root is the defined one at every size, when appending and from what facts keep', async () => {
  expect(appended.map(({ root }) => root)).toEqual(roots.slice(1));
  expect(await Promise.all(sizes.map((size) => tree.root(size)))).toEqual(roots.slice(1));
  expect(new CompactRange().root.toString('hex')).toBe(hash('sha256', ''));
});

test('an inclusion proof holds for its own leaf and place, and no other', async () => {
  for (const size of sizes) {
    for (const position of sizes.slice(0, size)) {
      const path = await tree.inclusion(position, size);
      const holds = (leaf, index) => isIncluded(leafHash(leaf), index, size, path, roots[size]);
      const own = entries[position - 1];
      expect([holds(own, position - 1), holds('other', position - 1), holds(own, position)]).toEqual([
        true,
        false,
        false,
      ]);
    }
  }
});

test('a consistency proof holds between its own roots, and no others', async () => {
  for (const size of sizes) {
    for (const older of sizes.slice(0, size)) {
      const path = await tree.consistency(older, size);
      const holds = (from, to) => isConsistent({ size: older, root: from }, { size, root: to }, path);
      const forged = leafHash('other');
      expect([holds(roots[older], roots[size]), holds(forged, roots[size]), holds(roots[older], forged)]).toEqual([
        true,
        false,
        false,
      ]);
    }
  }
});
