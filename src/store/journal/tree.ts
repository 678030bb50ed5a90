// The journal's Merkle tree. Each fact keeps the hashes of the complete subtrees that end with it, its own leaf first,
// and the head keeps those that the next fact will be joined to.
import type DataLoader from 'dataloader';
import { mapAll } from '../../base/collections.js';
import { Conflict } from '../../base/errors.js';
import { loaderOf } from '../../base/loader.js';
import { EMPTY_ROOT, HASH_BYTES, leafHash, nodeHash, type TreeHead } from '../../verifier/merkle.js';
import type { Cypher } from '../neo4j/database.js';
import { statement } from '../neo4j/statements.js';

const HASHES = statement<{ position: number; hashes: string }>('store/journal/hashes');

export function splitHashes(joined: string): Buffer[] {
  const bytes = Buffer.from(joined, 'base64');
  return Array.from({ length: bytes.length / HASH_BYTES }, (_, index) =>
    bytes.subarray(index * HASH_BYTES, (index + 1) * HASH_BYTES),
  );
}

function joinHashes(hashes: readonly Buffer[]): string {
  return Buffer.concat(hashes).toString('base64');
}

function rootHashOf(subtrees: readonly Buffer[]): Buffer {
  return subtrees.length === 0 ? EMPTY_ROOT : subtrees.reduceRight((right, left) => nodeHash(left, right));
}

/** The largest complete subtrees of a tree, which is all that appending needs. */
export class CompactRange implements TreeHead {
  private readonly subtrees: Buffer[];

  constructor(
    public size: number = 0,
    saved: string = '',
  ) {
    this.subtrees = splitHashes(saved);
  }

  get root(): Buffer {
    return rootHashOf(this.subtrees);
  }

  get saved(): string {
    return joinHashes(this.subtrees);
  }

  /** Returns the hashes for the entry's fact to keep. */
  append(entry: string): string {
    const made = [leafHash(entry)];
    this.size += 1;
    for (let size = this.size; size % 2 === 0; size /= 2) {
      made.push(nodeHash(this.subtrees.pop() as Buffer, made.at(-1) as Buffer));
    }
    this.subtrees.push(made.at(-1) as Buffer);
    return joinHashes(made);
  }
}

/** The leaves from `start` up to `end`, counted from 0. */
type Range = [start: number, end: number];

/** The level of the largest complete subtree with at most this many leaves. */
function levelOf(leaves: number): number {
  return leaves.toString(2).length - 1;
}

function halves([start, end]: Range): [Range, Range] {
  const middle = start + 2 ** levelOf(end - start - 1);
  return [
    [start, middle],
    [middle, end],
  ];
}

function inclusionRanges(index: number, range: Range): Range[] {
  if (range[1] - range[0] === 1) return [];
  const [left, right] = halves(range);
  return index < left[1] ? [...inclusionRanges(index, left), right] : [...inclusionRanges(index, right), left];
}

function consistencyRanges(size: number, range: Range): Range[] {
  if (size === range[1]) return range[0] === 0 ? [] : [range];
  const [left, right] = halves(range);
  return size <= left[1] ? [...consistencyRanges(size, left), right] : [...consistencyRanges(size, right), left];
}

/** Roots and proofs for any size that the journal has had. */
export class StoredTree {
  private readonly kept: DataLoader<string, Buffer[] | undefined>;

  constructor(cypher: Cypher) {
    this.kept = loaderOf(async (keys) => {
      const rows = await cypher.run(HASHES, { positions: keys.map(Number) });
      return new Map(rows.map(({ position, hashes }) => [String(position), splitHashes(hashes)]));
    });
  }

  root(size: number): Promise<Buffer> {
    return this.hashOf([0, size]);
  }

  inclusion(position: number, size: number): Promise<Buffer[]> {
    return mapAll(inclusionRanges(position - 1, [0, size]), (range) => this.hashOf(range));
  }

  consistency(older: number, newer: number): Promise<Buffer[]> {
    return mapAll(consistencyRanges(older, [0, newer]), (range) => this.hashOf(range));
  }

  private async hashOf([start, end]: Range): Promise<Buffer> {
    const subtrees: { position: number; level: number }[] = [];
    for (let position = start; position < end; ) {
      const level = levelOf(end - position);
      position += 2 ** level;
      subtrees.push({ position, level });
    }
    return rootHashOf(
      await mapAll(subtrees, async ({ position, level }) => {
        const hash = (await this.kept.load(String(position)))?.[level];
        if (!hash) throw new Conflict(`The journal lacks fact ${position}. Run \`headwater journal verify\`.`);
        return hash;
      }),
    );
  }
}
