import { flatMapAll, getOrAdd, least } from '../../base/collections.js';
import { edgesOn, type ReadEdge } from '../reader/edges.js';
import type { Moment } from '../reader/moment.js';
import type { Reader } from '../reader/reader.js';

/** One edge of a path to a dataset that lies past a blind edge. */
export interface BlindHop {
  depth: number;
  edge: ReadEdge;
  /** Absent if `edge` is the blind one. */
  previous?: BlindHop;
}

export interface BlindReach {
  /** By dataset, the last hop of a shortest path to it. */
  datasets: Map<string, BlindHop>;
  jobs: Set<string | undefined>;
}

/** Finds every dataset downstream of the blind edges that leave some datasets, and the jobs in between. */
export async function walkPastBlindEdges(
  reader: Reader,
  sources: readonly [key: string, depth: number][],
  moment: Moment,
): Promise<BlindReach> {
  const choice = { side: 'DOWNSTREAM', types: ['FLOWS'], moment } as const;
  const [blindEdgesOf, edgesOf] = [edgesOn(reader, { ...choice, blindOnly: true }), edgesOn(reader, choice)];
  const { datasets, jobs }: BlindReach = { datasets: new Map(), jobs: new Set() };
  const levels = new Map<number, BlindHop[]>();
  const offer = (hops: readonly BlindHop[]): void => {
    for (const hop of hops) getOrAdd(levels, hop.depth, () => []).push(hop);
  };
  const firstHops = await flatMapAll(sources, async ([key, depth]) =>
    (await blindEdgesOf(key)).map((edge) => ({ depth: depth + 1, edge })),
  );
  offer(firstHops);
  while (levels.size > 0) {
    const depth = least(levels.keys());
    const fresh: BlindHop[] = [];
    for (const hop of levels.get(depth) ?? []) {
      jobs.add(hop.edge.job);
      if (!datasets.has(hop.edge.to)) fresh.push(getOrAdd(datasets, hop.edge.to, () => hop));
    }
    levels.delete(depth);
    offer(
      await flatMapAll(fresh, async (previous) =>
        (await edgesOf(previous.edge.to)).map((edge) => ({ depth: depth + 1, edge, previous })),
      ),
    );
  }
  return { datasets, jobs };
}
