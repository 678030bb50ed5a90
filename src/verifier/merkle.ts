// The Merkle tree of RFC 9162, section 2.1. Sizes can pass 32 bits, so this divides where the RFC shifts.
import { hash } from 'node:crypto';

export const HASH_BYTES = 32;
export const EMPTY_ROOT: Buffer = hash('sha256', '', 'buffer');

export function leafHash(entry: string): Buffer {
  return hash('sha256', `\0${entry}`, 'buffer');
}

export function nodeHash(left: Buffer, right: Buffer): Buffer {
  return hash('sha256', Buffer.concat([Buffer.of(1), left, right]), 'buffer');
}

const half = (index: number): number => Math.floor(index / 2);

/** For each sibling from a node up to the root, whether it is on the left. `last` is the level's last node. */
function sidesAbove(node: number, last: number): boolean[] {
  const sides: boolean[] = [];
  for (let [index, end] = [node, last]; end > 0; [index, end] = [half(index), half(end)]) {
    if (index % 2 === 1 || index < end) sides.push(index % 2 === 1);
  }
  return sides;
}

function areSound(numbers: readonly number[], hashes: readonly Buffer[]): boolean {
  return (
    numbers.every((number) => Number.isSafeInteger(number) && number >= 0) &&
    hashes.every(({ length }) => length === HASH_BYTES)
  );
}

/** Whether a leaf is number `index`, counted from 0, of the tree with that size and root. */
export function isIncluded(leaf: Buffer, index: number, size: number, path: readonly Buffer[], root: Buffer): boolean {
  if (!areSound([index, size], [leaf, ...path]) || index >= size) return false;
  const sides = sidesAbove(index, size - 1);
  const top = path.reduce(
    (node, sibling, level) => (sides[level] ? nodeHash(sibling, node) : nodeHash(node, sibling)),
    leaf,
  );
  return path.length === sides.length && top.equals(root);
}

export interface TreeHead {
  size: number;
  root: Buffer;
}

/** Whether the newer tree begins with all of the older. As in the RFC, the older must not be empty. */
export function isConsistent(older: TreeHead, newer: TreeHead, path: readonly Buffer[]): boolean {
  if (!areSound([older.size, newer.size], path) || older.size === 0 || older.size > newer.size) return false;
  if (older.size === newer.size) return path.length === 0 && older.root.equals(newer.root);

  // The path starts at the largest complete subtree that ends the older tree, unless that is all of it.
  let [index, last] = [older.size - 1, newer.size - 1];
  while (index % 2 === 1) [index, last] = [half(index), half(last)];
  const [start, ...siblings] = index === 0 ? [older.root, ...path] : path;
  const sides = sidesAbove(index, last);
  if (!start || siblings.length !== sides.length) return false;
  let [oldRoot, newRoot] = [start, start];
  for (const [level, sibling] of siblings.entries()) {
    if (sides[level]) oldRoot = nodeHash(sibling, oldRoot);
    newRoot = sides[level] ? nodeHash(sibling, newRoot) : nodeHash(newRoot, sibling);
  }
  return oldRoot.equals(older.root) && newRoot.equals(newer.root);
}
