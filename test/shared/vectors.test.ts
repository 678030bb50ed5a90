// The Merkle test vectors of transparency-dev/merkle, which are read in place and not committed.
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { packagePath } from '../../src/base/package-root.js';
import { isConsistent, isIncluded } from '../../src/verifier/merkle.js';

const bytes = (text) => Buffer.from(text ?? '', 'base64');
const VERIFIERS = {
  inclusion: (v, path) => isIncluded(bytes(v.leafHash), v.leafIdx, v.treeSize, path, bytes(v.root)),
  consistency: (v, path) =>
    isConsistent({ size: v.size1, root: bytes(v.root1) }, { size: v.size2, root: bytes(v.root2) }, path),
};

test.each(Object.entries(VERIFIERS))('every %s vector is accepted or refused as it should be', (kind, verify) => {
  const lines = readFileSync(packagePath('..', 'shared', 'vectors', `merkle-${kind}.ndjson`), 'utf8')
    .trim()
    .split('\n');
  const vectors = lines.map((line) => JSON.parse(line));
  expect(vectors).toHaveLength(98);
  expect(
    vectors
      .filter((vector) => verify(vector, (vector.proof ?? []).map(bytes)) === vector.wantErr)
      .map(({ file }) => file),
  ).toEqual([]);
});
