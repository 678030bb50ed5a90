// What a proof holds beside its paths, so that its labels follow from it. It grows until nothing is left out.
import { assetKeyOf } from '../../model/graph/state.js';
import type { ReadEdge } from '../../query/reader/edges.js';

/** Labels are read for an instant and the region for a period, so one edge may be two objects. */
export function identityOfEdge({ type, from, to, job, since, detail }: ReadEdge): string {
  return JSON.stringify([type, from, to, job, since, detail]);
}

export class Grounds {
  readonly keys = new Set<string>();
  /** The assets whose labels are all explained. */
  readonly explained = new Set<string>();
  /** The keys of runs that are witnesses though no edge may rest on them, such as one that ended an edge. */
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

  /** True if any was new. */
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
