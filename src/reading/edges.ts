import type DataLoader from 'dataloader';
import { by } from '../common/collections.js';
import { loaderOf } from '../common/loader.js';
import type { Micros, Period } from '../common/time.js';
import { type EdgeDetail, type EdgeType, ENDED_TYPE, isColumnKey } from '../graph/state.js';
import type { Parameters } from '../neo4j/database.js';
import { mirrored, presentOnly, type Statement, statement } from '../neo4j/statements.js';
import { isNow, type Moment, momentKey } from './moment.js';
import type { Reader } from './reader.js';

type Row = [
  type: string,
  from: string,
  to: string,
  since: Micros,
  until: Micros,
  first: Micros | null,
  job: string | null,
  carries: number,
  blind: boolean | null,
  detail: string,
];
type EdgeStatement = Statement<{ key: string; edges: Row[] }>;

const EDGES_FROM: EdgeStatement = statement('lineage/edges-from', 'lineage/edge-rows');
const EDGES_OF_JOBS: EdgeStatement = statement('lineage/edges-of-jobs', 'lineage/edge-rows');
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
export function endOn(side: Side, edge: ReadEdge): string {
  return side === 'UPSTREAM' ? edge.from : edge.to;
}

/** The type of the edges that join assets of this one's kind. */
export function layerOf(key: string): EdgeType {
  return isColumnKey(key) ? 'FEEDS' : 'FLOWS';
}

function edgeLoader(
  reader: Reader,
  edges: EdgeStatement,
  moment: Moment,
  parameters: Parameters,
): DataLoader<string, ReadEdge[] | undefined> {
  const edgeOf = ([type, from, to, since, until, first, job, carries, blind, detail]: Row): ReadEdge => ({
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
  });
  // A fixed order, so that the choice among equally short paths does not depend on how Neo4j stored them.
  const order = by<ReadEdge>(
    ({ from }) => from,
    ({ to }) => to,
    ({ job }) => job ?? '',
    ({ since }) => since,
    ({ detail }) => detail,
  );
  return loaderOf(async (keys) => {
    const rows = await reader.cypher.run(edges, { ...parameters, keys, at: moment.at, since: moment.since });
    return new Map(rows.map((row) => [row.key, row.edges.map(edgeOf).sort(order)]));
  });
}

export interface EdgeChoice {
  side: Side;
  types: readonly EdgeType[];
  moment: Moment;
  blindOnly?: boolean;
}

/** Returns a function that gives the edges on one side of an asset. Its calls are batched. */
export function edgesOn(
  reader: Reader,
  { side, types, moment, blindOnly = false }: EdgeChoice,
): (key: string) => Promise<ReadEdge[]> {
  const loader = reader.memo(`edges ${side} ${types.join()} ${blindOnly} ${momentKey(moment)}`, () => {
    const facing = side === 'UPSTREAM' ? mirrored(EDGES_FROM) : EDGES_FROM;
    const parameters = { types: types.flatMap((type) => [type, ENDED_TYPE[type]]), blindOnly };
    return edgeLoader(reader, isNow(moment) ? presentOnly(facing) : facing, moment, parameters);
  });
  return async (key) => (await loader.load(key)) ?? [];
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
