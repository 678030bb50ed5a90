// The assets, edges and runs that a proof needs beside its paths, so that its labels can be derived from it.
import { assetKeyOf } from '../../model/graph/state.js';
import type { ReadEdge } from '../../query/reader/edges.js';

/** Labels are read for an instant and the region for a period, so two objects may be the same edge. */
export function identityOfEdge({ type, from, to, job, since, detail }: ReadEdge): string {
  return JSON.stringify([type, from, to, job, since, detail]);
}

export class SupportingGraph {
  readonly keys = new Set<string>();
  /** The assets for whose labels the chains have all been added. */
  readonly explained = new Set<string>();
  /** The keys of runs that must be witnesses even if no listed edge needs them, such as one that ended an edge. */
  readonly runs = new Set<string>();
  private readonly all = new Map<string, ReadEdge>();

  get edges(): ReadEdge[] {
    return [...this.all.values()].filter(({ type }) => type !== 'MAY_FEED');
  }

  get doubts(): ReadEdge[] {
    return [...this.all.values()].filter(({ type }) => type === 'MAY_FEED');
  }

  get size(): number {
    return this.keys.size + this.explained.size + this.runs.size + this.all.size;
  }

  /** Returns whether any of the edges was new. */
  add(edges: readonly ReadEdge[]): boolean {
    const before = this.all.size;
    for (const edge of edges) {
      const [from, to] = [assetKeyOf(edge.from), assetKeyOf(edge.to)];
      this.all.set(`${identityOfEdge(edge)} ${edge.carries}`, { ...edge, from, to });
      this.keys.add(from).add(to);
    }
    return this.all.size > before;
  }
}
