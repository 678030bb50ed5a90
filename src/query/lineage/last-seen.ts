// When an edge was last asserted. This changes with every run, so it is read from the claim logs and not stored on the edge.

import { flatMapAll, groupBy, isDefined, mapAll } from '../../base/collections.js';
import { byFields } from '../../base/fields.js';
import { endOf, timeOf } from '../../base/stamp.js';
import type { Micros } from '../../base/time.js';
import type { PackedLineage } from '../../model/facts/reports.js';
import type { DatasetState } from '../../model/graph/state.js';
import { type ClaimedSources, type RunClaims, sourceKey } from '../../model/lineage/claims.js';
import type { Run } from '../../model/runs/run.js';
import { isPathWithin, rootOf } from '../../model/schemas/spellings.js';
import { openClaimLog } from '../../store/documents/claims.js';
import { detailOf, type ReadEdge, scopesOf } from '../reader/edges.js';
import type { Asset, Reader } from '../reader/reader.js';

export interface LastSeen {
  at: Micros;
  run?: Run;
}

/** True for the column itself, and for a struct that it is a field of. */
function covers(stated: string, { state }: Asset): boolean {
  return isPathWithin(state.name, stated);
}

/** Indexes a statement's edges by top-level target, or null for the whole output, since tables can be wide. */
function edgesByTarget(
  reader: Reader,
  digest: string,
): Promise<Pick<PackedLineage, 'sources'> & { edges: Map<string | null, PackedLineage['edges']> }> {
  return reader.memo(`edges by target ${digest}`, async () => {
    const { sources, edges } = await reader.contents.get<PackedLineage>(digest);
    return { sources, edges: groupBy(edges, ([, , to]) => to && rootOf(to)) };
  });
}

async function asserts(reader: Reader, claims: RunClaims, edge: ReadEdge, from: Asset, to: Asset): Promise<boolean> {
  if (claims.job !== edge.job) return false;
  const isSource = (key: string): boolean => (from.container as DatasetState).names.some((name) => name.key === key);
  // Any run that reads the source asserts a dataset edge or a doubt.
  if (edge.type === 'FLOWS' || edge.type === 'MAY_FEED') {
    const sources = await flatMapAll(claims.datasets?.values ?? [], (digest) =>
      reader.contents.get<ClaimedSources>(digest),
    );
    return sources.some(({ key }) => isSource(key));
  }
  const statements = await mapAll(claims.columns?.values ?? [], (digest) => edgesByTarget(reader, digest));
  const target = edge.type === 'SHAPES' ? null : rootOf(to.state.name);
  return statements.some(({ sources, edges }) =>
    edges.get(target)?.some(([index, start, end]) => {
      const source = sources[index];
      const endsThere = end === null || covers(end, to);
      return endsThere && covers(start, from) && source && isSource(sourceKey(reader.naming, source));
    }),
  );
}

/** For each claim log behind an edge, the claims that asserted it up to an instant, newest first. */
export async function claimsBehind(reader: Reader, edge: ReadEdge, at: Micros): Promise<AsyncGenerator<RunClaims>[]> {
  const [detail, from, to] = await Promise.all([
    detailOf(reader, edge),
    reader.get(edge.from, edge.moment),
    reader.get(edge.to, edge.moment),
  ]);
  async function* inLog(scope: string, output: string): AsyncGenerator<RunClaims> {
    for await (const claims of (await openClaimLog(reader.records, scope, output)).backFrom(endOf(at))) {
      if (await asserts(reader, claims, edge, from, to)) yield claims;
    }
  }
  const names = detail.declaration ? [] : (to.container as DatasetState).names;
  return names.flatMap(({ key }) => scopesOf(edge, detail).map((scope) => inLog(scope, key)));
}

/** The last instant within its moment at which an edge held. */
export function lastInstantOf({ moment, until }: ReadEdge): Micros {
  return Math.min(moment.at, until - 1);
}

async function findLastSeen(reader: Reader, edge: ReadEdge): Promise<LastSeen> {
  const logs = await claimsBehind(reader, edge, lastInstantOf(edge));
  const found = await mapAll(logs, async (log) => (await log.next()).value as RunClaims | undefined);
  const newest = found.filter(isDefined).sort(byFields('stamp')).at(-1);
  const run = newest?.run ?? (await detailOf(reader, edge)).renamedBy;
  return {
    at: Math.max(newest ? timeOf(newest.stamp) : edge.since, edge.firstSince),
    run: run === undefined ? undefined : await reader.runs.get(run),
  };
}

const lastSeenByEdge = new WeakMap<ReadEdge, Promise<LastSeen>>();

export function lastSeenOf(reader: Reader, edge: ReadEdge): Promise<LastSeen> {
  if (!lastSeenByEdge.has(edge)) lastSeenByEdge.set(edge, findLastSeen(reader, edge));
  return lastSeenByEdge.get(edge) as Promise<LastSeen>;
}
