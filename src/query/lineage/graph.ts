import { by, flatMapAll, groupBy, mapAll, unique } from '../../base/collections.js';
import { InvalidInput } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { once } from '../../base/loader.js';
import { isSeenFrom } from '../../model/graph/environments.js';
import { datasetKeyOf, isColumnKey } from '../../model/graph/state.js';
import { edgesOn, endOn, layerOf, opposite, type ReadEdge, readAhead, type Side } from '../reader/edges.js';
import { inNameOrder } from '../reader/find.js';
import type { Moment } from '../reader/moment.js';
import { type Asset, isA, type Reader } from '../reader/reader.js';
import { nearest, pathBack, type Visit, walk } from '../reader/walk.js';
import { datasetKeysOf } from './neighbours.js';

export interface GraphBounds {
  direction: Side | 'BOTH';
  depth?: number | null;
  limit?: number | null;
  environment?: string | null;
}

export interface LineageNode {
  asset: Asset;
  depth: number;
  direction?: Side;
  hidden(side: Side): Promise<number>;
}

const DEFAULT_LIMIT = 1000;
const SHALLOW = 3;

/** The part of the graph around one asset. */
export class LineageGraph {
  truncated = false;
  readonly members = new Map<string, { depth: number; direction?: Side }>();

  private constructor(
    private readonly reader: Reader,
    private readonly start: Asset,
    private readonly moment: Moment,
    private readonly sides: Side[],
    private readonly environment: string | undefined,
  ) {}

  static async around(reader: Reader, start: Asset, moment: Moment, bounds: GraphBounds): Promise<LineageGraph> {
    const [depth, limit] = [bounds.depth ?? Number.POSITIVE_INFINITY, bounds.limit ?? DEFAULT_LIMIT];
    if (depth < 0) throw new InvalidInput(`depth must be 0 or more, but it is ${depth}.`);
    if (limit < 0 || limit > LIMITS.lineageNodes) {
      throw new InvalidInput(`limit must be from 0 to ${LIMITS.lineageNodes}, but it is ${limit}.`);
    }
    const sides: Side[] = bounds.direction === 'BOTH' ? ['UPSTREAM', 'DOWNSTREAM'] : [bounds.direction];
    const graph = new LineageGraph(reader, start, moment, sides, bounds.environment ?? undefined);
    await graph.explore(depth, limit);
    return graph;
  }

  /** The nodes, nearest first and then by name. */
  readonly nodes = once(async (): Promise<LineageNode[]> => {
    const assets = inNameOrder(await this.reader.all(this.members.keys(), this.moment));
    const nodes = assets.map((asset) => ({
      asset,
      ...(this.members.get(asset.key) as { depth: number }),
      hidden: async (side: Side) =>
        (await this.neighbours(asset.key, side)).filter((key) => !this.members.has(key)).length,
    }));
    return nodes.sort(by(({ depth }) => depth));
  });

  readonly edges = once(async (): Promise<ReadEdge[]> => {
    // Reading one side of every node finds every edge, and the walk has already read this side.
    const side = this.sides[0] as Side;
    const edges = await flatMapAll(this.members.keys(), (key) => this.edgesOf(side)(key));
    return newestPeriods(edges.filter((edge) => this.members.has(endOn(side, edge))));
  });

  private edgesOf(side: Side): (key: string) => Promise<ReadEdge[]> {
    const { reader, moment, environment } = this;
    const edgesOf = edgesOn(reader, { side, types: [layerOf(this.start.key)], moment });
    if (environment === undefined) return edgesOf;
    return async (key) =>
      flatMapAll(await edgesOf(key), async (edge) =>
        isSeenFrom(environment, (await reader.get(endOn(side, edge), moment)).container) ? [edge] : [],
      );
  }

  private async neighbours(key: string, side: Side): Promise<string[]> {
    if (key === this.start.key && isA('job', this.start)) {
      return datasetKeysOf(this.reader, this.start, side, this.moment);
    }
    return unique((await this.edgesOf(side)(key)).map((edge) => endOn(side, edge)));
  }

  private async explore(depth: number, limit: number): Promise<void> {
    const { key: start } = this.start;
    this.members.set(start, { depth: 0 });
    // Neo4j cannot be told a depth as a parameter, so a shallow graph is read by its levels.
    if (depth > SHALLOW) {
      await mapAll(this.sides, async (side) => {
        const keys = isA('job', this.start) ? await this.neighbours(start, side) : [start];
        await readAhead(this.reader, keys, side, this.moment, limit + 1);
      });
    }
    const walks = await mapAll(this.sides, async (side) => ({
      side,
      levels: walk(await this.neighbours(start, side), side, this.edgesOf(side)),
    }));
    for (let distance = 1; !this.truncated; distance += 1) {
      const levels = await Promise.all(
        walks.map(async ({ side, levels }) => ({ side, visits: ((await levels.next()).value ?? []) as Visit[] })),
      );
      if (levels.every(({ visits }) => visits.length === 0)) return;
      for (const { side, visits } of levels) {
        for (const { key } of visits.filter((visit) => !this.members.has(visit.key))) {
          if (distance > depth || this.members.size > limit) this.truncated = true;
          else this.members.set(key, { depth: distance, direction: side });
        }
      }
    }
  }
}

/** Over a range of time one job's edge may have several periods. The newest with each detail is shown. */
function newestPeriods(edges: readonly ReadEdge[]): ReadEdge[] {
  if (edges.every(({ moment }) => moment.since === moment.at)) return [...edges];
  const periods = groupBy(edges, ({ from, to, job, detail }) => JSON.stringify([from, to, job, detail]));
  return [...periods.values()].map((group) => group.at(-1) as ReadEdge);
}

/** A shortest path downstream. It is sought from the far end, since most assets have fewer sources than uses. */
export async function shortestPath(reader: Reader, from: Asset, to: Asset): Promise<ReadEdge[] | undefined> {
  const overColumns = isColumnKey(from.key) && isColumnKey(to.key);
  const endsOf = async (asset: Asset, side: Side): Promise<string[]> => {
    if (isA('job', asset)) return datasetKeysOf(reader, asset, opposite(side));
    return [overColumns ? asset.key : datasetKeyOf(asset.key)];
  };
  const [sources, targets] = await Promise.all([endsOf(from, 'UPSTREAM'), endsOf(to, 'DOWNSTREAM')]);
  const edgesOf = edgesOn(reader, { side: 'UPSTREAM', types: [overColumns ? 'FEEDS' : 'FLOWS'], moment: to.moment });
  const found = await nearest(walk(targets, 'UPSTREAM', edgesOf), ({ key }) => sources.includes(key));
  return found && pathBack(found);
}

export async function columnEdgesUnder(reader: Reader, { type, from, to, job, moment }: ReadEdge): Promise<ReadEdge[]> {
  if (type !== 'FLOWS') return [];
  const edgesOf = edgesOn(reader, { side: 'UPSTREAM', types: ['FEEDS'], moment });
  const edges = await flatMapAll(await reader.columnsOf(await reader.get(to, moment)), ({ key }) => edgesOf(key));
  return newestPeriods(edges.filter((edge) => edge.job === job && datasetKeyOf(edge.from) === from));
}
