// Finds the paths from where a tag or owner was declared to an asset that has it for certain.
import { flatMapAll, groupBy } from '../../base/collections.js';
import { collect } from '../../base/iterators.js';
import type { Declaration } from '../../model/graph/state.js';
import { barrierOf, type Label, sortOf } from '../../model/labels/labels.js';
import { edgesOn, endOn, type ReadEdge } from '../reader/edges.js';
import type { Asset, Column, Reader } from '../reader/reader.js';
import { pathBack, walk } from '../reader/walk.js';
import { edgeTypesOf } from './definitions.js';
import { sourceSide } from './fixed-point.js';
import { declaredOn, labelsOf, rulesAt } from './labelling.js';

/** A MAY_FEED edge, past which a certain tag is only possible. */
export interface Doubt {
  /** The possible tag. */
  label: Label;
  /** The key of the node where the possible tag starts. */
  start: string;
  edge: ReadEdge;
}

export interface OriginPath {
  /** The key of the asset that the label was declared on. */
  origin: string;
  declarations: Declaration[];
  /** The edges, in the order that the label travelled. */
  path(): ReadEdge[];
  /** For a possible tag: where on the path it stops being certain. */
  doubt?: Doubt;
}

function declaredPaths(asset: Asset, label: Label, path: OriginPath['path']): OriginPath[] {
  const grants = declaredOn(asset).grants.filter((grant) => grant.label === label);
  return [...groupBy(grants, ({ origin }) => origin)].map(([origin, made]) => ({
    origin,
    declarations: made.map(({ declaration }) => declaration),
    path,
  }));
}

/** The masked edges at which a masked form starts on a column, each with the tag that becomes the form. */
export async function maskingsInto(
  reader: Reader,
  column: Asset,
  form: Label,
): Promise<{ edge: ReadEdge; tag: Label }[]> {
  const { key, moment } = column;
  const rules = await rulesAt(reader, moment);
  const tags = rules.unmasked(form);
  if (tags.length === 0 || declaredOn(column).barriers.includes(form)) return [];
  const edges = await edgesOn(reader, { side: 'UPSTREAM', types: ['FEEDS', 'RETAINS'], moment })(key);
  return flatMapAll(
    edges.filter(({ carries }) => carries & rules.maskingOf(form)),
    async (edge) => {
      const held = await labelsOf(reader, await reader.get(edge.from, moment));
      return tags.filter((tag) => held.includes(tag)).map((tag) => ({ edge, tag }));
    },
  );
}

async function pathsAt(reader: Reader, column: Asset, label: Label, path: OriginPath['path']): Promise<OriginPath[]> {
  const formed = await flatMapAll(await maskingsInto(reader, column, label), async ({ edge, tag }) => {
    const paths = await collect(columnPaths(reader, [await reader.get(edge.from, column.moment)], tag));
    return paths.map((originPath) => ({ ...originPath, path: () => [...originPath.path(), edge, ...path()] }));
  });
  return [...declaredPaths(column, label, path), ...formed];
}

export async function* columnPaths(
  reader: Reader,
  columns: readonly Asset[],
  label: Label,
): AsyncGenerator<OriginPath> {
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
      pathsAt(reader, await reader.get(visit.key, moment), label, () => pathBack(visit)),
    );
  }
}

export async function* datasetPaths(
  reader: Reader,
  dataset: Asset,
  label: Label,
  counts: (column: Column) => boolean,
): AsyncGenerator<OriginPath> {
  const own = declaredPaths(dataset, label, () => []);
  yield* own;
  if (own.length === 0 || sortOf(label) === 'tag') {
    yield* columnPaths(reader, (await reader.columnsOf(dataset)).filter(counts), label);
  }
}
