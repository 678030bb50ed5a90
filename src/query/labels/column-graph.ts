// Every column and column edge of a stretch of time, as node ids. A million columns must fit in memory, so the edges
// are linked lists in arrays of numbers, and not objects.
import { chunks, getOrAdd, required } from '../../base/collections.js';
import { holds, type Life, type Micros, type Period } from '../../base/time.js';
import type { Cypher } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import type { Side } from '../reader/edges.js';
import { carriesMatching } from './definitions.js';

const COLUMN_GRAPH = statement<{
  columns: [dataset: string, life: Life, ids: number[]][];
  edges: [carries: number, since: Micros, until: Micros, sources: number[], targets: number[]][];
}>('query/labels/column-graph');

const DATASETS_AT_ONCE = 1000;
const NONE = -1;

type EdgeKind = Period & { carries: number };

class EdgeLists {
  private readonly newest = new Map<number, number>();
  private readonly previous: number[] = [];
  private readonly ends: number[] = [];
  private readonly kinds: EdgeKind[] = [];

  add(kind: EdgeKind, nears: readonly number[], fars: readonly number[]): void {
    for (const [index, near] of nears.entries()) {
      this.previous.push(this.newest.get(near) ?? NONE);
      this.newest.set(near, this.ends.length);
      this.ends.push(fars[index] as number);
      this.kinds.push(kind);
    }
  }

  from<T>(near: number, at: Micros, describe: (far: number, carries: number) => T): T[] {
    const found: T[] = [];
    for (let edge = this.newest.get(near) ?? NONE; edge !== NONE; edge = this.previous[edge] as number) {
      const kind = this.kinds[edge] as EdgeKind;
      if (holds(kind, at)) found.push(describe(this.ends[edge] as number, kind.carries));
    }
    return found;
  }
}

export interface ColumnGraph {
  /** By dataset, in groups that have one life. */
  columns: Map<string, { life: Life; ids: number[] }[]>;
  /** The edges by which labels that come from a side go on. */
  edges: Record<Side, EdgeLists>;
}

/** `crossed` has, for each side, the bits of CARRIES that labels from that side cross. */
export async function readColumnGraph(
  cypher: Cypher,
  datasets: readonly string[],
  times: { first: Micros; last: Micros },
  crossed: Record<Side, number>,
): Promise<ColumnGraph> {
  const graph: ColumnGraph = { columns: new Map(), edges: { UPSTREAM: new EdgeLists(), DOWNSTREAM: new EdgeLists() } };
  const crosses = carriesMatching(crossed.UPSTREAM | crossed.DOWNSTREAM);
  for (const keys of chunks(datasets, DATASETS_AT_ONCE)) {
    const { columns, edges } = required((await cypher.run(COLUMN_GRAPH, { keys, crosses, ...times }))[0], 'columns');
    for (const [dataset, life, ids] of columns) getOrAdd(graph.columns, dataset, () => []).push({ life, ids });
    for (const [carries, since, until, sources, targets] of edges) {
      const kind = { carries, since, until };
      if (carries & crossed.UPSTREAM) graph.edges.UPSTREAM.add(kind, sources, targets);
      if (carries & crossed.DOWNSTREAM) graph.edges.DOWNSTREAM.add(kind, targets, sources);
    }
  }
  return graph;
}
