// Gives a path through the graph by names, so that it can be journalled and outlast the edges.

import { mapAll } from '../../base/collections.js';
import type { Name } from '../../model/facts/reports.js';
import type { PathStep, Target } from '../../model/graph/target.js';
import type { ReadEdge } from '../reader/edges.js';
import type { Asset, Reader } from '../reader/reader.js';

/** `name` is another name of the asset's dataset or job, to use in place of the one that it is shown under. */
export function targetOf({ state, container }: Asset, { namespace, name }: Name = container): Target {
  return { kind: container.kind, namespace, name, column: state.kind === 'column' ? state.name : undefined };
}

/** The edges are in the order of travel, which for a tag may be against their direction. `end` is the last asset. */
export async function stepsOf(
  reader: Reader,
  edges: readonly ReadEdge[],
  end: Asset,
  against: boolean = false,
): Promise<PathStep[]> {
  const [near, far] = against ? (['to', 'from'] as const) : (['from', 'to'] as const);
  const targetAt = async (key: string): Promise<Target> => targetOf(await reader.get(key, end.moment));
  const steps = await mapAll(edges, async (edge) => ({
    ...(await targetAt(edge[far])),
    via: edge.job === undefined ? undefined : (await targetAt(edge.job)).name,
    blind: edge.blind || undefined,
  }));
  return [await targetAt(edges[0]?.[near] ?? end.key), ...steps];
}
