import type DataLoader from 'dataloader';
import { by, required } from '../../base/collections.js';
import { loaderOf } from '../../base/loader.js';
import type { Micros, Period } from '../../base/time.js';
import { CARRIES } from '../../model/facts/reports.js';
import { type EdgeDetail, type EdgeType, ENDED_TYPE, isColumnKey } from '../../model/graph/state.js';
import type { Parameters } from '../../store/neo4j/database.js';
import { mirrored, presentOnly, type Statement, statement } from '../../store/neo4j/statements.js';
import { isNow, type Moment, momentKey } from './moment.js';
import type { NodeRow, Reader } from './reader.js';

type Properties = [
  since: Micros,
  until: Micros,
  first: Micros | null,
  job: string | null,
  carries: number,
  blind: boolean | null,
  detail: string,
];
type Row = [type: string, from: string, to: string, ...Properties];
type EdgeStatement = Statement<{ key: string; edges: Row[] }>;

const EDGES_FROM: EdgeStatement = statement('query/lineage/edges-from', 'query/lineage/edge-rows');
const EDGES_OF_JOBS: EdgeStatement = statement('query/lineage/edges-of-jobs', 'query/lineage/edge-rows');
const REGION = statement<{
  assets: [...NodeRow, edges: [other: string, ...Properties][]][];
  datasets: NodeRow[];
}>('query/lineage/region');
const TYPE_OF = new Map(
  Object.entries(ENDED_TYPE).map(([type, ended]): [string, EdgeType] => [ended, type as EdgeType]),
);

export type Side = 'UPSTREAM' | 'DOWNSTREAM';

/** One period of one job's edge, read for a moment. */
export interface ReadEdge extends Period {
  type: EdgeType;
  from: string;
  to: string;
  firstSince: Micros;
  job: string | undefined;
  carries: number;
  blind: boolean;
  /** The digest of its EdgeDetail. */
  detail: string;
  moment: Moment;
}

export function opposite(side: Side): Side {
  return side === 'UPSTREAM' ? 'DOWNSTREAM' : 'UPSTREAM';
}

/** The end of an edge that lies on a side. */
export function endOn(side: Side, edge: Pick<ReadEdge, 'from' | 'to'>): string {
  return side === 'UPSTREAM' ? edge.from : edge.to;
}

/** The type of the edges that join assets of this one's kind. */
export function layerOf(key: string): EdgeType {
  return isColumnKey(key) ? 'FEEDS' : 'FLOWS';
}

/** A fixed order, so that the choice among equally short paths does not depend on how Neo4j stored them. */
const EDGE_ORDER = by<ReadEdge>(
  ({ from }) => from,
  ({ to }) => to,
  ({ job }) => job ?? '',
  ({ since }) => since,
  ({ detail }) => detail,
);

/** Users see old rows as the ended edge that brought them. Only `carries` tells the two apart. */
function asEnded(edge: ReadEdge): ReadEdge {
  if (!(edge.carries & CARRIES.retained)) return edge;
  return { ...edge, type: edge.type === 'RETAINS' ? 'FEEDS' : edge.type, since: edge.firstSince, until: edge.since };
}

function edgesOf(rows: readonly Row[], moment: Moment): ReadEdge[] {
  const edges = rows.map(([type, from, to, since, until, first, job, carries, blind, detail]) => ({
    type: TYPE_OF.get(type) ?? (type as EdgeType),
    from,
    to,
    since,
    until,
    firstSince: first ?? since,
    job: job ?? undefined,
    carries,
    blind: Boolean(blind),
    detail,
    moment,
  }));
  return edges.map(asEnded).sort(EDGE_ORDER);
}

type EdgeLoader = DataLoader<string, ReadEdge[] | undefined>;

function edgeLoader(reader: Reader, edges: EdgeStatement, moment: Moment, parameters: Parameters): EdgeLoader {
  return loaderOf(async (keys) => {
    const rows = await reader.cypher.run(edges, { ...parameters, keys, at: moment.at, since: moment.since });
    for (const row of rows) reader.hold(row.edges.length);
    return new Map(rows.map((row) => [row.key, edgesOf(row.edges, moment)]));
  });
}

export interface EdgeChoice {
  side: Side;
  types: readonly EdgeType[];
  moment: Moment;
  blindOnly?: boolean;
}

/** Adapts a statement that is written for downstream and any time to a side and a moment. */
export function variantFor<Row>(
  original: Statement<Row>,
  { side, moment }: Pick<EdgeChoice, 'side' | 'moment'>,
): Statement<Row> {
  const facing = side === 'UPSTREAM' ? mirrored(original) : original;
  return isNow(moment) ? presentOnly(facing) : facing;
}

function loaderFor(reader: Reader, choice: EdgeChoice): EdgeLoader {
  const { side, types, moment, blindOnly = false } = choice;
  return reader.memo(`edges ${side} ${types.join()} ${blindOnly} ${momentKey(moment)}`, () =>
    edgeLoader(reader, variantFor(EDGES_FROM, choice), moment, {
      types: types.flatMap((type) => [type, ENDED_TYPE[type]]),
      blindOnly,
    }),
  );
}

/** Returns a function that gives the edges on one side of an asset. Its calls are batched. */
export function edgesOn(reader: Reader, choice: EdgeChoice): (key: string) => Promise<ReadEdge[]> {
  const loader = loaderFor(reader, choice);
  return async (key) => (await loader.load(key)) ?? [];
}

/** Reads at once what a walk from some columns, or some datasets, would ask for level by level. */
export async function readAhead(
  reader: Reader,
  starts: readonly string[],
  side: Side,
  moment: Moment,
  limit: number,
): Promise<void> {
  const done = reader.memo(`read ahead ${side} ${momentKey(moment)}`, () => new Set<string>());
  const keys = starts.filter((key) => !done.has(key));
  if (keys[0] === undefined) return;
  const type = layerOf(keys[0]);
  const choice = { side, types: [type], moment };
  const loader = loaderFor(reader, choice);
  const parameters = { keys, limit, now: isNow(moment), at: moment.at, since: moment.since };
  const { assets, datasets } = required(
    (await reader.cypher.run(variantFor(REGION, choice), parameters))[0],
    'a region',
  );
  for (const dataset of datasets) reader.admit(...dataset);
  for (const [detail, labels, edges] of assets) {
    const key = reader.admit(detail, labels);
    const rows = edges.map(
      ([other, ...rest]): Row => (side === 'UPSTREAM' ? [type, other, key, ...rest] : [type, key, other, ...rest]),
    );
    reader.hold(rows.length);
    done.add(key);
    loader.prime(key, edgesOf(rows, moment));
  }
}

export async function edgesOfJob(reader: Reader, job: string, moment: Moment): Promise<ReadEdge[]> {
  const loader = reader.memo(`job edges ${momentKey(moment)}`, () =>
    edgeLoader(reader, EDGES_OF_JOBS, moment, { withEnded: !isNow(moment) }),
  );
  return (await loader.load(job)) ?? [];
}

export function detailOf(reader: Reader, edge: ReadEdge): Promise<EdgeDetail> {
  return reader.contents.get<EdgeDetail>(edge.detail);
}

/** The claim logs that stand behind an edge. */
export function scopesOf({ job }: ReadEdge, { scopes }: EdgeDetail): string[] {
  return scopes ?? [required(job, "an edge's job")];
}
