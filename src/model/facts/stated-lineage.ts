// How a lineage statement is stored. Most edges have the same attributes, so each such set, a sort, is written once.
import type { Whole } from '../../base/objects.js';
import { Content } from './content.js';
import type { PackedLineage, SortOfEdge, StatedEdge, StatedLineage, StatedSource, Transformation } from './reports.js';

/** Only this many sorts are searched, since each edge may have a description of its own. */
const COMMON_SORTS = 16;

type PackedEdge = PackedLineage['edges'][number];

export function sameTransformations(these: readonly Transformation[], those: readonly Transformation[]): boolean {
  const isSame = (a: Transformation, b: Transformation | undefined): boolean =>
    a.type === b?.type && a.subtype === b.subtype && a.description === b.description && a.masking === b.masking;
  return these.length === those.length && these.every((one, index) => isSame(one, those[index]));
}

function isOfSort(edge: StatedEdge, { transformations, carries, parsed, partial }: SortOfEdge): boolean {
  const isAlike = edge.carries === carries && edge.parsed === parsed && edge.partial === partial;
  return isAlike && sameTransformations(edge.transformations, transformations);
}

/** The index of the edge's sort, which is added to the list if it is not found there. */
function placeIn(sorts: SortOfEdge[], edge: StatedEdge): number {
  for (let place = 0; place < Math.min(sorts.length, COMMON_SORTS); place += 1) {
    if (isOfSort(edge, sorts[place] as SortOfEdge)) return place;
  }
  const { carries, parsed, partial } = edge;
  const transformations = edge.transformations.map(
    ({ type, subtype, description, masking }) =>
      ({ type, subtype, description, masking }) satisfies Whole<Transformation>,
  );
  return sorts.push({ transformations, carries, parsed, partial } satisfies Whole<SortOfEdge>) - 1;
}

/** Keys are put in one order, so that equal statements have one digest. */
export function packedLineage(statement: StatedLineage): Content<PackedLineage> {
  const { targets, coversDatasets, coversColumns, reconciled, unrelated, constants } = statement;
  const sources = statement.sources.map(
    ({ namespace, name, key, followed, gap, parsed }) =>
      ({ namespace, name, key, followed, gap, parsed }) satisfies Whole<StatedSource>,
  );
  const sorts: SortOfEdge[] = [];
  const pack = (edge: StatedEdge): PackedEdge => [edge.source, edge.from, edge.to, placeIn(sorts, edge)];
  const edges = statement.edges.map(pack);
  const packed = { sources, sorts, edges, targets, coversDatasets, coversColumns, reconciled, unrelated, constants };
  return Content.built<PackedLineage>(packed satisfies Whole<PackedLineage>);
}

/** Tells a lineage statement from the other values that a report holds. */
export function isPackedLineage(value: object): value is PackedLineage {
  return 'sorts' in value && 'edges' in value;
}

/** `sourceAt` gives what stands for the source at an index. */
export function edgesOf<S>(
  { sorts, edges }: PackedLineage,
  sourceAt: (index: number) => S,
): (Omit<StatedEdge, 'source'> & { source: S })[] {
  return edges.map(([source, from, to, sort]) => {
    const { transformations, carries, parsed, partial } = sorts[sort] as SortOfEdge;
    const edge = { source: sourceAt(source), from, to, transformations, carries, parsed, partial };
    return edge satisfies Whole<StatedEdge>;
  });
}
