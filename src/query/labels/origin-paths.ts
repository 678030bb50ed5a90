// Explains why an asset has a label. The graph stores only the label, and paths are found on request.
import { flatMapAll, groupBy, mapAll, unique } from '../../base/collections.js';
import { keysOf } from '../../base/fields.js';
import { collect } from '../../base/iterators.js';
import { isLive } from '../../base/time.js';
import { CARRIES } from '../../model/facts/reports.js';
import { isPossible, type Label, namesOf } from '../../model/labels/labels.js';
import { edgesOn, type ReadEdge } from '../reader/edges.js';
import { type Asset, type Column, isA, type Reader } from '../reader/reader.js';
import { closure } from '../reader/walk.js';
import { columnPaths, type Doubt, datasetPaths, type OriginPath } from './certain-paths.js';
import { declaredOn, labelsOf } from './labelling.js';
import { possiblePaths } from './possible-paths.js';

/** A label on an asset. */
export interface AppliedLabel {
  asset: Asset;
  label: Label;
}

/** Yields the paths of a label, nearest first. An origin may come more than once. */
async function* originPathsOf(reader: Reader, { asset, label }: AppliedLabel): AsyncGenerator<OriginPath> {
  const isInTable = ({ state }: Column): boolean => isLive(state.life, asset.moment.at);
  if (isPossible(label)) {
    const columns = isA('dataset', asset) ? (await reader.columnsOf(asset)).filter(isInTable) : [];
    yield* possiblePaths(reader, keysOf([asset, ...columns]), label, asset.moment);
  } else {
    yield* isA('column', asset) ? columnPaths(reader, [asset], label) : datasetPaths(reader, asset, label, isInTable);
  }
}

export async function nearestOriginPath(reader: Reader, applied: AppliedLabel): Promise<OriginPath | undefined> {
  for await (const path of originPathsOf(reader, applied)) return path;
  return undefined;
}

export async function doubtBehind(reader: Reader, applied: AppliedLabel): Promise<Doubt | undefined> {
  return isPossible(applied.label) ? (await nearestOriginPath(reader, applied))?.doubt : undefined;
}

export async function originsOf(reader: Reader, applied: AppliedLabel): Promise<string[]> {
  return unique((await collect(originPathsOf(reader, applied))).map(({ origin }) => origin));
}

export function isInherited({ asset, label }: AppliedLabel): boolean {
  return !declaredOn(asset).grants.some((grant) => grant.label === label && !grant.declaration.cover);
}

export async function isAwaitingReview(reader: Reader, applied: AppliedLabel): Promise<boolean> {
  let found = false;
  for await (const { declarations } of originPathsOf(reader, applied)) {
    if (declarations.some(({ cover }) => !cover?.awaitingReview)) return false;
    found = true;
  }
  return found;
}

/** The owners of the upstream columns that nothing feeds, and of those in cycles that no such column reaches. */
export async function sourceOwnersOf(reader: Reader, { key, moment }: Column): Promise<string[]> {
  const edgesOf = edgesOn(reader, { side: 'UPSTREAM', types: ['FEEDS'], moment });
  const feeding = async (column: string): Promise<ReadEdge[]> =>
    (await edgesOf(column)).filter(({ carries }) => carries !== CARRIES.indirect);
  const upstream = await closure([key], 'UPSTREAM', feeding);
  const region = await mapAll(upstream, async (column) => ({ column, edges: await feeding(column) }));
  const roots = region
    .filter(({ column, edges }) => edges.every(({ from }) => from === column))
    .map(({ column }) => column);
  const allEdges = region.flatMap(({ edges }) => edges);
  const leaving = groupBy(allEdges, ({ from }) => from);
  const fed = new Set(await closure(roots, 'DOWNSTREAM', async (column) => leaving.get(column) ?? []));
  const sources = [...roots, ...upstream.filter((column) => !fed.has(column))];
  return namesOf(await flatMapAll(await reader.all(sources, moment), (column) => labelsOf(reader, column)), 'owner');
}
