import { mapAll, unique } from '../../base/collections.js';
import { keysOf } from '../../base/fields.js';
import { collect } from '../../base/iterators.js';
import { endOn, type ReadEdge, type Side } from './edges.js';

type Ends = Pick<ReadEdge, 'from' | 'to'>;

export interface Visit<E extends Ends = ReadEdge> {
  key: string;
  depth: number;
  /** How the asset was first reached. Absent for a start. */
  via?: { edge: E; previous: Visit<E> };
}

/** Goes breadth-first over distinct assets, a level at a time, and reads no further than it is asked to. */
export async function* walk<E extends Ends = ReadEdge>(
  starts: Iterable<string>,
  side: Side,
  edgesOf: (key: string) => Promise<E[]>,
): AsyncGenerator<Visit<E>[]> {
  let level: Visit<E>[] = unique(starts).map((key) => ({ key, depth: 0 }));
  const seen = new Set(keysOf(level));
  while (level.length > 0) {
    yield level;
    const next: Visit<E>[] = [];
    const steps = await mapAll(level, async (previous) => ({ previous, edges: await edgesOf(previous.key) }));
    for (const { previous, edges } of steps) {
      for (const edge of edges) {
        const key = endOn(side, edge);
        if (seen.has(key)) continue;
        seen.add(key);
        next.push({ key, depth: previous.depth + 1, via: { edge, previous } });
      }
    }
    level = next;
  }
}

export async function closure<E extends Ends>(...route: Parameters<typeof walk<E>>): Promise<string[]> {
  return keysOf((await collect(walk(...route))).flat());
}

/** The edges from a visit back to its start. */
export function pathBack<E extends Ends>(visit: Visit<E>): E[] {
  const edges: E[] = [];
  for (let { via } = visit; via; { via } = via.previous) edges.push(via.edge);
  return edges;
}

export async function nearest(
  levels: AsyncIterable<Visit[]>,
  isGoal: (visit: Visit) => boolean,
): Promise<Visit | undefined> {
  for await (const level of levels) {
    const goal = level.find(isGoal);
    if (goal) return goal;
  }
  return undefined;
}
