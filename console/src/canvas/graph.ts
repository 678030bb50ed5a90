// The tables and edges that have been read so far, and the choice of few enough of them to be readable.
import type { EdgeTraitsFragment, TableGraphQuery } from '../api/generated';
import { type Key, keyOf, SIDES, type Side } from './view';

export interface Table {
  key: Key;
  namespace: string;
  name: string;
  kind: string | null;
  isRemoved: boolean;
  tags: { name: string }[];
  possibleTags: { name: string }[];
  /** How many direct neighbours it has on the server. */
  degree: Record<Side, number>;
}

/** All that flows from one table to another: an edge for each job. */
export interface Flow {
  from: Key;
  to: Key;
  edges: EdgeTraitsFragment[];
}

export const PER_RANK = 7;
const PER_SIDE = 24;

export const pairOf = (from: string, to: string): string => JSON.stringify([from, to]);

export class Links {
  private readonly sides: Record<Side, Map<Key, Set<Key>>> = { up: new Map(), down: new Map() };

  add(from: Key, to: Key): void {
    if (from === to) return;
    this.sides.down.set(from, (this.sides.down.get(from) ?? new Set<Key>()).add(to));
    this.sides.up.set(to, (this.sides.up.get(to) ?? new Set<Key>()).add(from));
  }

  of(key: Key, side: Side): Key[] {
    return [...(this.sides[side].get(key) ?? [])].sort();
  }
}

export class Graph {
  readonly tables = new Map<Key, Table>();
  readonly flows = new Map<string, Flow>();
  readonly links = new Links();

  add({ nodes, edges }: NonNullable<TableGraphQuery['lineage']>): void {
    const keys = new Map(nodes.map(({ asset }) => [asset.id, keyOf(asset)]));
    const flows = new Map<string, Flow>();
    const own = new Links();
    for (const edge of edges) {
      const [from, to] = [keys.get(edge.from.id), keys.get(edge.to.id)];
      if (from === undefined || to === undefined) continue;
      flows.set(pairOf(from, to), { from, to, edges: [...(flows.get(pairOf(from, to))?.edges ?? []), edge] });
      own.add(from, to);
      this.links.add(from, to);
    }
    for (const [pair, flow] of flows) this.flows.set(pair, flow);
    for (const { asset, hiddenUpstream, hiddenDownstream } of nodes) {
      if (asset.__typename !== 'Dataset') continue;
      const { namespace, name, kind, tags, possibleTags, removedAt } = asset;
      const key = keyOf(asset);
      const degree = {
        up: hiddenUpstream + own.of(key, 'up').length,
        down: hiddenDownstream + own.of(key, 'down').length,
      };
      this.tables.set(key, { key, namespace, name, kind, tags, possibleTags, degree, isRemoved: removedAt !== null });
    }
  }
}

export function preferring(keys: Key[], isPreferred: (key: Key) => boolean): Key[] {
  return keys.toSorted((a, b) => Number(isPreferred(b)) - Number(isPreferred(a)));
}

/** Walks both ways from a table, and takes only a few at each distance: one from each parent in turn. */
export function nearest(start: Key, links: Links, depth: number, preferred = new Set<Key>()): Set<Key> {
  const taken = new Set([start]);
  for (const side of SIDES) {
    // In a cycle, a table is on both sides.
    const seen = new Set([start]);
    let [rank, room] = [[start], PER_SIDE];
    for (let distance = 1; distance <= depth && rank.length > 0; distance += 1) {
      const inTurn = rank
        .flatMap((parent) =>
          links
            .of(parent, side)
            .filter((key) => !seen.has(key))
            .map((key, turn) => ({ key, turn })),
        )
        .sort((a, b) => a.turn - b.turn)
        .map(({ key }) => key);
      rank = preferring([...new Set(inTurn)], (key) => preferred.has(key)).slice(0, Math.min(PER_RANK, room));
      room -= rank.length;
      for (const key of rank) seen.add(key);
    }
    for (const key of seen) taken.add(key);
  }
  return taken;
}
