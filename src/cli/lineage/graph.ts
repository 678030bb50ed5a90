import { by, groupBy, unique } from '../../base/collections.js';
import { InvalidInput } from '../../base/errors.js';
import type { Client } from '../../client/client.js';
import type { Asset } from '../../client/generated.js';
import type { Result } from '../../client/operations.js';
import { PRODUCTION } from '../../model/graph/environments.js';
import { ASSET, fullName } from '../assets.js';
import { printable } from '../terminal.js';
import { time } from '../text.js';

export type Side = 'UPSTREAM' | 'DOWNSTREAM';

export interface LineageQuestion {
  direction: Side | 'BOTH';
  depth?: number | undefined;
  limit?: number | undefined;
  asOf?: string | undefined;
  since?: string | undefined;
  currentLabels?: boolean | undefined;
  environment?: string | undefined;
}

export type LineageGraph = NonNullable<Result<typeof LINEAGE>['lineage']>;
export type LineageNode = LineageGraph['nodes'][number];
type LineageEdge = LineageGraph['edges'][number];

/** All the edges from one asset to another, as one arrow of a drawing. */
export interface Link {
  from: string;
  to: string;
  marks: string[];
  expressions: string[];
  jobs: NonNullable<LineageEdge['job']>[];
}

export const LEGEND: Record<string, string> = {
  masked: 'the values are obscured, as by a hash; tags stop here by default',
  indirect: 'it shapes the result, as in a join or filter, but its values are not copied',
  blind: 'the job sent no column lineage for this input; past it, tags are only possible',
  assumed: 'the job has several outputs and did not say which of them this input feeds',
  parsed: "added or typed from the job's SQL",
  unconfirmed: 'only column lineage names this dataset; it is often a CTE',
  orphaned: 'its dbt model has left the project; it keeps its rows and tags until it is dropped',
};

const LINEAGE = `query Lineage(
  $of: AssetRef!, $direction: Direction!, $depth: Int, $limit: Int,
  $asOf: DateTime, $since: DateTime, $currentLabels: Boolean, $environment: String
) {
  lineage(
    of: $of, direction: $direction, depth: $depth, limit: $limit,
    asOf: $asOf, since: $since, currentLabels: $currentLabels, environment: $environment
  ) {
    truncated parsePending
    nodes {
      depth direction hiddenUpstream hiddenDownstream
      asset {
        ${ASSET} tags { name }
        ... on Dataset { confirmed orphaned environment possibleTags { name } }
        ... on Column { possibleTags { name } rename { from { name } status } }
      }
    }
    edges {
      from { id } to { id } job { namespace name } transformations { type subtype masking }
      expression declared parsed assumed blind endedAt
    }
  }
}`;

export async function readLineage(client: Client, asset: Asset, question: LineageQuestion): Promise<LineageGraph> {
  const variables = { ...question, of: { id: asset.id } };
  const { lineage } = await client.graphql(LINEAGE, variables);
  if (!lineage) throw new InvalidInput(`${printable(fullName(asset))} was not known at that time.`);
  return lineage;
}

/** In order of name, so that a drawing does not depend on the order of the answer. */
export function linksOf({ nodes, edges }: LineageGraph): Link[] {
  const names = new Map(nodes.map(({ asset }) => [asset.id, `${fullName(asset)} ${asset.namespace}`]));
  const sorted = edges.toSorted(
    by(
      ({ from }) => names.get(from.id) ?? '',
      ({ to }) => names.get(to.id) ?? '',
    ),
  );
  const pairs = groupBy(sorted, (edge) => `${edge.from.id} ${edge.to.id}`);
  const links = [...pairs.values()].flatMap((parallel) =>
    parallel.slice(0, 1).map(({ from, to }) => ({
      from: from.id,
      to: to.id,
      marks: marksOf(parallel),
      expressions: unique(parallel.flatMap((edge) => edge.expression ?? [])),
      jobs: parallel.flatMap((edge) => edge.job ?? []),
    })),
  );
  // Edges join datasets, so a job at the start is tied to its inputs and outputs here.
  const job = nodes.find((node) => node.asset.type === 'Job')?.asset.id;
  if (job === undefined) return links;
  const ties = nodes
    .filter((node) => node.depth === 1)
    .map(({ asset: { id }, direction }) => (direction === 'UPSTREAM' ? { from: id, to: job } : { from: job, to: id }))
    .filter(({ from, to }) => !pairs.has(`${from} ${to}`));
  return [...ties.map((tie) => ({ ...tie, marks: [], expressions: [], jobs: [] })), ...links];
}

/**
 * A reassuring mark such as `masked` is shown only if it holds for every edge. `blind` is shown if it holds for any.
 */
function marksOf(edges: LineageEdge[]): string[] {
  const carrying = edges.filter((edge) => edge.transformations.length === 0 || directOf(edge).length > 0);
  const ends = edges.map((edge) => edge.endedAt);
  const ended = ends.every((end) => end !== null) ? ends.toSorted().at(-1) : undefined;
  const marks = {
    masked: carrying.length > 0 && carrying.every(isMasked),
    indirect: carrying.length === 0,
    blind: edges.some((edge) => edge.blind && !edge.declared),
    assumed: edges.every((edge) => edge.assumed),
    parsed: edges.every((edge) => edge.parsed),
    'declared by hand': edges.every((edge) => edge.declared),
  };
  const earned = Object.entries(marks).flatMap(([mark, holds]) => (holds ? mark : []));
  return ended ? [...earned, `ended ${time(ended)}`] : earned;
}

function directOf(edge: LineageEdge): LineageEdge['transformations'] {
  return edge.transformations.filter((transformation) => transformation.type === 'DIRECT');
}

function isMasked(edge: LineageEdge): boolean {
  return directOf(edge).length > 0 && directOf(edge).every((transformation) => transformation.masking);
}

export function marksOfNode({ asset }: LineageNode): string[] {
  const removal = asset.type === 'Job' ? 'retired' : 'removed';
  const { rename } = asset;
  const renamed = rename?.status === 'CONFIRMED' ? 'renamed' : 'likely renamed';
  return [
    ...(rename && rename.status !== 'REJECTED' ? [`${renamed} from ${rename.from.name}`] : []),
    ...(asset.removedAt ? [`${removal} ${time(asset.removedAt)}`] : []),
    ...(asset.confirmed === false ? ['unconfirmed'] : []),
    ...(asset.orphaned ? ['orphaned'] : []),
    ...(asset.environment && asset.environment !== PRODUCTION ? [`in ${asset.environment}`] : []),
  ];
}
