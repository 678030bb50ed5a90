// The edges and doubts that the enclosed facts state, each with the periods in which the proof lists it.

import type { FactGroup, FactGroups } from './fact-groups.js';
import type { Carried, EdgeEffect, ProofAsset, ProofBody, ProofDoubt } from './format.js';
import { grouped } from './json.js';
import { type Place, placeId } from './names.js';
import type { Clearings } from './old-rows.js';
import { type OutputLineage, rootOf } from './reported-lineage.js';
import { ALWAYS, type Period, Span } from './span.js';

export interface StatedEdge extends EdgeEffect {
  group: FactGroup;
  from: Place;
  to: Place;
  doubt?: ProofDoubt['kind'];
  since: number;
  /** The first time at which an enclosed fact can have ended the edge. */
  until: number;
  listed: Period[];
}

/** Whether a run's lineage says where the values come from that a doubt is about. */
export function settles({ lineage }: FactGroup, { doubt, from, to }: StatedEdge): boolean {
  const output = lineage.ofOutput(to.dataset);
  if (!doubt || doubt === 'OLD_ROWS' || doubt === 'SQL_GAP' || !output?.traced.has(from.dataset)) return false;
  return doubt === 'BLIND_EDGE' || output.isFinal || output.fed.has(rootOf(to.column));
}

type Ends = Pick<StatedEdge, 'from' | 'to'>;
type BareEdge = Pick<StatedEdge, 'from' | 'to' | 'doubt' | keyof EdgeEffect>;

function edgesAndDoubtsIn({ sources, edges, traced, gaps }: OutputLineage, output: number): BareEdge[] {
  const open: EdgeEffect = { transformations: [], carries: ['VALUES'] };
  const doubting = (doubt: BareEdge['doubt'], { from, to }: Ends): BareEdge => ({ from, to, doubt, ...open });
  const between = [...sources].map(
    (dataset): BareEdge => ({ from: { dataset }, to: { dataset: output }, transformations: [], carries: [] }),
  );
  const ofColumns = edges.map(
    ({ source, from, to, transformations, carried }): BareEdge => ({
      from: { dataset: source, column: from },
      to: { dataset: output, column: to },
      transformations,
      carries: [carried],
    }),
  );
  return [
    ...between,
    ...ofColumns,
    ...between.filter(({ from }) => !traced.has(from.dataset)).map((edge) => doubting('BLIND_EDGE', edge)),
    ...gaps.map((gap) =>
      doubting('SQL_GAP', { from: { dataset: gap.source }, to: { dataset: output, column: gap.to } }),
    ),
    ...ofColumns
      .filter(({ to, carries }) => to.column !== undefined && carries[0] === 'INDIRECT')
      .map((edge) => doubting('INDIRECT_ONLY', edge)),
  ];
}

/** A gap on a whole output lets the same through as a blind edge, so the two have the same id. */
function idOf(from: Place, to: Place, doubt?: string): string {
  return JSON.stringify([placeId(from), placeId(to), doubt === 'SQL_GAP' ? 'BLIND_EDGE' : doubt]);
}

/** A doubt for the rows of each ended column edge, which the proof must list. A steward's edge leaves no rows. */
export function oldRowsOf(stated: readonly StatedEdge[], proof: ProofBody, clearings: Clearings): StatedEdge[] {
  const { assets, edges, doubts = [], question } = proof;
  const span = new Span(question);
  const holding = grouped(
    [
      ...edges.filter((edge) => (edge.retained && !edge.presumed) || span.endsIn(edge)),
      ...doubts.filter(({ kind }) => kind === 'OLD_ROWS'),
    ],
    ({ from, to }) => idOf(assets[from] as ProofAsset, assets[to] as ProofAsset),
  );
  return stated.flatMap((edge): StatedEdge[] => {
    const { group, from, to, doubt, carries, since, until } = edge;
    const hasEnded = since < until && until <= span.end;
    if (doubt || !to.column || group.isCommand || !hasEnded || clearings.mayHaveCleared(to.dataset, until)) return [];
    const isListed = holding
      .get(idOf(from, to))
      ?.some((one) => one.carries.some((carried) => carried === 'VALUES' || carries.includes(carried)));
    return [
      { ...edge, doubt: 'OLD_ROWS', since: until, until: Number.POSITIVE_INFINITY, listed: isListed ? [ALWAYS] : [] },
    ];
  });
}

export function statedEdges({ assets, edges, doubts = [] }: ProofBody, groups: FactGroups): StatedEdge[] {
  const listed = grouped<string, Period & { carries: Carried[]; from: number; to: number; kind?: string }>(
    [...edges, ...doubts],
    ({ from, to, kind }) => idOf(assets[from] as ProofAsset, assets[to] as ProofAsset, kind),
  );
  return groups.all.flatMap((group) =>
    [...group.lineage.outputs].flatMap((output) => {
      const lineage = output < 0 ? undefined : group.lineage.ofOutput(output);
      const ofSameJob = groups.writersOf(output).filter((other) => other.sharesJobWith(group));
      // All column edges between two datasets end together, so their end is worked out once.
      const ends = new Map<string, number>();
      return (lineage ? edgesAndDoubtsIn(lineage, output) : [])
        .map((bare): StatedEdge => {
          const { from, to, doubt, carries } = bare;
          const pair = `${from.dataset} ${from.column === undefined}`;
          if (!ends.has(pair)) ends.set(pair, groups.endOf(group, from, to));
          const alike = (listed.get(idOf(from, to, doubt)) ?? []).filter((one) =>
            carries.every((carried) => one.carries.includes(carried)),
          );
          return { ...bare, group, since: group.start, until: ends.get(pair) as number, listed: alike };
        })
        .filter((edge) => !edge.doubt || !ofSameJob.some((other) => settles(other, edge)));
    }),
  );
}
