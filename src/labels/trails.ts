// Why an asset has a label. The graph stores only that it has; the way back is found when somebody asks.
import { flatMapAll, groupBy, mapAll, unique } from '../common/collections.js';
import { isLive } from '../common/time.js';
import { CARRIES } from '../facts/reports.js';
import type { Declaration } from '../graph/state.js';
import { edgesOn, endOn, type ReadEdge } from '../reading/edges.js';
import type { Asset, Column, Reader } from '../reading/reader.js';
import { closure, walk, wayBack } from '../reading/walk.js';
import { edgeTypesOf } from './definitions.js';
import { sourceSide } from './fixed-point.js';
import { declaredOn, labelsOf, rulesAt } from './labelling.js';
import { barrierOf, isPossible, type Label, labelOf, nameOf, namesOf, sortOf } from './labels.js';

/** A label on an asset. */
export interface Applied {
  asset: Asset;
  label: Label;
}

export interface Trail {
  /** The key of the asset that the label was declared on. */
  origin: string;
  declarations: Declaration[];
  /** In the order that the label travelled. */
  path(): ReadEdge[];
}

function trailsFrom(asset: Asset, label: Label, path: Trail['path']): Trail[] {
  const grants = declaredOn(asset).grants.filter((grant) => grant.label === label);
  return [...groupBy(grants, ({ origin }) => origin)].map(([origin, made]) => ({
    origin,
    declarations: made.map(({ declaration }) => declaration),
    path,
  }));
}

/** The masked edges at which a label starts on a column, each with the tag that it is the form of. */
export async function maskingsInto(
  reader: Reader,
  column: Asset,
  form: Label,
): Promise<{ edge: ReadEdge; tag: Label }[]> {
  const { key, moment } = column;
  const tags = (await rulesAt(reader, moment)).unmasked(form);
  if (tags.length === 0 || declaredOn(column).barriers.includes(form)) return [];
  const edges = await edgesOn(reader, { side: 'UPSTREAM', types: ['FEEDS'], moment })(key);
  return flatMapAll(
    edges.filter(({ carries }) => carries & CARRIES.pseudonym),
    async (edge) => {
      const held = await labelsOf(reader, await reader.get(edge.from, moment));
      return tags.filter((tag) => held.includes(tag)).map((tag) => ({ edge, tag }));
    },
  );
}

async function trailsAt(reader: Reader, column: Asset, label: Label, path: Trail['path']): Promise<Trail[]> {
  const formed = await flatMapAll(await maskingsInto(reader, column, label), async ({ edge, tag }) => {
    const trails = await collect(columnTrails(reader, [await reader.get(edge.from, column.moment)], tag));
    return trails.map((trail) => ({ ...trail, path: () => [...trail.path(), edge, ...path()] }));
  });
  return [...trailsFrom(column, label, path), ...formed];
}

async function* columnTrails(reader: Reader, columns: readonly Asset[], label: Label): AsyncGenerator<Trail> {
  const moment = columns[0]?.moment;
  if (!moment) return;
  const rules = await rulesAt(reader, moment);
  const side = sourceSide(rules, label);
  const edgesOf = edgesOn(reader, { side, types: edgeTypesOf(rules.routeOf(label).crosses), moment });
  const hasLabel = async (key: string): Promise<boolean> =>
    (await labelsOf(reader, await reader.get(key, moment))).includes(label);
  const carriers = async (key: string): Promise<ReadEdge[]> => {
    if (declaredOn(await reader.get(key, moment)).barriers.includes(barrierOf(label))) return [];
    const edges = (await edgesOf(key)).filter(({ carries }) => carries & rules.routeOf(label).crosses);
    return flatMapAll(edges, async (edge) => ((await hasLabel(endOn(side, edge))) ? [edge] : []));
  };
  const starts = await flatMapAll(columns, async ({ key }) => ((await hasLabel(key)) ? [key] : []));
  for await (const level of walk(starts, side, carriers)) {
    yield* await flatMapAll(level, async (visit) =>
      trailsAt(reader, await reader.get(visit.key, moment), label, () => wayBack(visit)),
    );
  }
}

async function* datasetTrails(
  reader: Reader,
  dataset: Asset,
  label: Label,
  counts: (column: Column) => boolean,
): AsyncGenerator<Trail> {
  const own = trailsFrom(dataset, label, () => []);
  yield* own;
  if (own.length === 0 || sortOf(label) === 'tag') {
    yield* columnTrails(reader, (await reader.columnsOf(dataset)).filter(counts), label);
  }
}

async function* possibleTrails(reader: Reader, { key, moment }: Asset, tag: Label): AsyncGenerator<Trail> {
  const side = sourceSide(await rulesAt(reader, moment), tag);
  const edgesOf = edgesOn(reader, { side, types: ['FLOWS'], moment });
  for await (const level of walk([key], side, edgesOf)) {
    const blind = await flatMapAll(level, async (visit) =>
      (await edgesOf(visit.key)).filter((edge) => edge.blind).map((edge) => ({ visit, edge })),
    );
    const found = await flatMapAll(blind, async ({ visit, edge }) => {
      const trails = await collect(datasetTrails(reader, await reader.get(endOn(side, edge), moment), tag, () => true));
      return trails.map((trail) => ({ ...trail, path: () => [...trail.path(), edge, ...wayBack(visit)] }));
    });
    yield* found.sort((a, b) => a.path().length - b.path().length);
  }
}

async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}

/** Nearest first. An origin may come more than once. */
function trailsOf(reader: Reader, { asset, label }: Applied): AsyncGenerator<Trail> {
  if (isPossible(label)) return possibleTrails(reader, asset, labelOf('tag', nameOf(label)));
  if (asset.state.kind === 'column') return columnTrails(reader, [asset], label);
  return datasetTrails(reader, asset, label, ({ state }) => isLive(state.life, asset.moment.at));
}

export async function nearestTrail(reader: Reader, applied: Applied): Promise<Trail | undefined> {
  for await (const trail of trailsOf(reader, applied)) return trail;
  return undefined;
}

export async function originsOf(reader: Reader, applied: Applied): Promise<string[]> {
  return unique((await collect(trailsOf(reader, applied))).map(({ origin }) => origin));
}

export function isInherited({ asset, label }: Applied): boolean {
  return !declaredOn(asset).grants.some((grant) => grant.label === label && !grant.declaration.cover);
}

export async function isAwaitingReview(reader: Reader, applied: Applied): Promise<boolean> {
  let found = false;
  for await (const { declarations } of trailsOf(reader, applied)) {
    if (declarations.some(({ cover }) => !cover?.awaitingReview)) return false;
    found = true;
  }
  return found;
}

/** The owners of the columns that nothing feeds. Where values only go round a cycle, of all that no such column reaches. */
export async function sourceOwnersOf(reader: Reader, { key, moment }: Column): Promise<string[]> {
  const edgesOf = edgesOn(reader, { side: 'UPSTREAM', types: ['FEEDS'], moment });
  const feeding = async (column: string): Promise<ReadEdge[]> =>
    (await edgesOf(column)).filter(({ carries }) => carries !== CARRIES.indirect);
  const region = await mapAll(await closure([key], 'UPSTREAM', feeding), async (column) => ({
    column,
    edges: await feeding(column),
  }));
  const roots = region
    .filter(({ column, edges }) => edges.every(({ from }) => from === column))
    .map(({ column }) => column);
  const leaving = groupBy(
    region.flatMap(({ edges }) => edges),
    ({ from }) => from,
  );
  const fed = new Set(await closure(roots, 'DOWNSTREAM', async (column) => leaving.get(column) ?? []));
  const sources = [...roots, ...region.map(({ column }) => column).filter((column) => !fed.has(column))];
  return namesOf(await flatMapAll(await reader.all(sources, moment), (column) => labelsOf(reader, column)), 'owner');
}
