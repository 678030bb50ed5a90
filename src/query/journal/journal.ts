import { InvalidInput } from '../../base/errors.js';
import { once } from '../../base/loader.js';
import { type Fact, loadFacts, positionsAfter } from '../../store/journal/facts.js';
import type { Head } from '../../store/journal/head.js';
import type { Signer } from '../../store/journal/signer.js';
import { CompactRange, StoredTree } from '../../store/journal/tree.js';
import type { Cypher } from '../../store/neo4j/database.js';
import { type Listing, wholeNumber } from '../reader/pages.js';

export interface InclusionProof {
  position: number;
  size: number;
  root: string;
  hashes: string[];
}

export interface ConsistencyProof {
  from: number;
  to: number;
  fromRoot: string;
  toRoot: string;
  hashes: string[];
}

function base64(hash: Buffer): string {
  return hash.toString('base64');
}

function checkWithin(name: string, value: number, most: number): void {
  if (Number.isInteger(value) && value >= 1 && value <= most) return;
  throw new InvalidInput(`${name} must be a whole number from 1 to ${most}, but it is ${value}.`);
}

/** The journal as it stood at one head. */
export class Journal {
  readonly origin: string;
  readonly size: number;
  readonly root: Buffer;
  readonly tree: StoredTree;
  readonly key = once(() => this.signer.current());

  constructor(
    private readonly cypher: Cypher,
    { origin, facts, frontier }: Head,
    readonly signer: Signer,
  ) {
    this.origin = origin;
    this.size = facts;
    this.root = new CompactRange(facts, frontier).root;
    this.tree = new StoredTree(cypher);
  }

  async checkpoint(): Promise<string> {
    return (await this.key()).checkpoint(this.tree, this);
  }

  async fact(position: number): Promise<Fact | undefined> {
    return position <= this.size ? (await loadFacts(this.cypher, [position]))[0] : undefined;
  }

  facts(newestFirst: boolean): Listing<Fact> {
    const { size, cypher } = this;
    return {
      name: 'facts',
      async read(place, limit) {
        const from = Math.min(place === undefined ? (newestFirst ? size + 1 : 0) : wholeNumber(place), size + 1);
        const positions = newestFirst
          ? positionsAfter(Math.max(from - 1 - limit, 0), from - 1)
          : positionsAfter(from, Math.min(from + limit, size));
        const facts = await loadFacts(cypher, positions);
        return (newestFirst ? facts.reverse() : facts).map((fact) => [String(fact.position), fact]);
      },
      count: async () => size,
    };
  }

  async inclusionProof(position: number, size: number = this.size): Promise<InclusionProof> {
    checkWithin('size', size, this.size);
    checkWithin('position', position, size);
    const [root, hashes] = await Promise.all([this.tree.root(size), this.tree.inclusion(position, size)]);
    return { position, size, root: base64(root), hashes: hashes.map(base64) };
  }

  async consistencyProof(from: number, to: number = this.size): Promise<ConsistencyProof> {
    checkWithin('to', to, this.size);
    checkWithin('from', from, to);
    const { tree } = this;
    const [older, newer, hashes] = await Promise.all([tree.root(from), tree.root(to), tree.consistency(from, to)]);
    return { from, to, fromRoot: base64(older), toRoot: base64(newer), hashes: hashes.map(base64) };
  }
}
