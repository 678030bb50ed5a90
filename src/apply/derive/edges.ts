import { groupBy, mapAll, unique } from '../../base/collections.js';
import { keysOf } from '../../base/fields.js';
import { mergePeriods, type Period, without } from '../../base/time.js';
import { CARRIES } from '../../model/facts/reports.js';
import { ColumnIndex, outlineOf } from '../../model/graph/outline.js';
import type { DatasetView, Edge } from '../../model/graph/state.js';
import type { Views } from '../graph/views.js';
import { type Assertion, namesIn } from './claimed.js';
import { columnPairs, wholeOutputPairs } from './column-pairs.js';
import { Doubts } from './doubts.js';
import { combine, type EdgeAttributes, type EdgePiece, identityOf, pieceOf } from './pieces.js';

/** As `overlap`, but faster, since it copies no other field of the first period. */
function within(a: Period, b: Period): Period {
  return { since: Math.max(a.since, b.since), until: Math.min(a.until, b.until) };
}

const DATASET_LINK: EdgeAttributes = { type: 'FLOWS', carries: CARRIES.values, transformations: [] };

/** Turns the assertions of one scope into pieces of edges. */
function piecesOf(
  assertions: readonly Assertion[],
  view: DatasetView,
  target: ColumnIndex,
  indexOf: (name: string) => ColumnIndex,
): EdgePiece[] {
  const datasetOf = (name: string): string => indexOf(name).outline.key;
  const periods = (namesOf: (assertion: Assertion) => string[]): Map<string, Period[]> => {
    const all = assertions.flatMap((assertion) => {
      const { since, until } = assertion;
      return unique(namesOf(assertion).map(datasetOf)).map((source) => ({ source, since, until }));
    });
    const merged = mergePeriods(all, ({ source }) => source);
    return groupBy(merged, ({ source }) => source);
  };
  const held = periods(({ sources }) => keysOf(sources));
  const described = periods(({ edges, account }) => [
    ...edges.filter(({ partial }) => !partial).map(({ source }) => source),
    ...(account?.unrelated ?? []),
  ]);
  // An edge is blind wherever the SQL has a gap, even one that only decides rows, so that impact passes it.
  const gapped = periods(({ sources, account }) => [
    ...sources.filter(({ gap }) => gap).map(({ key }) => key),
    ...(account?.gaps.map(({ source }) => source) ?? []),
  ]);
  for (const [source, gaps] of gapped) described.set(source, without(described.get(source) ?? [], gaps));

  const pieces: EdgePiece[] = [];
  const feeding = new Map<Assertion, EdgePiece[]>();
  for (const assertion of assertions) {
    const first = pieces.length;
    for (const { key, assumed, parsed } of assertion.sources) {
      const ends = { from: datasetOf(key), to: target.outline.key };
      pieces.push(pieceOf(assertion, { ...DATASET_LINK, assumed, parsed, blind: true }, ends, assertion));
      for (const period of described.get(ends.from) ?? []) {
        pieces.push(pieceOf(assertion, DATASET_LINK, ends, within(assertion, period)));
      }
    }
    for (const { source, from, to, transformations, carries, parsed } of assertion.edges) {
      const pairs =
        to === null
          ? wholeOutputPairs(indexOf(source), from, target.outline)
          : columnPairs(indexOf(source), from, target, to);
      const link: EdgeAttributes = { type: to === null ? 'SHAPES' : 'FEEDS', carries, transformations, parsed };
      for (const period of held.get(datasetOf(source)) ?? []) {
        const stated = within(assertion, period);
        for (const pair of pairs) pieces.push(pieceOf(assertion, link, pair, within(stated, pair)));
      }
    }
    const feeds = pieces.slice(first).filter(({ type, since, until }) => type === 'FEEDS' && since < until);
    feeding.set(assertion, feeds);
  }
  const doubts = new Doubts({ view, target, feeding, held, datasetOf }).all();
  return [...pieces, ...doubts].filter(({ since, until }) => since < until);
}

/** The edges into a dataset or its columns that follow from these assertions. */
export async function deriveEdges(views: Views, view: DatasetView, assertions: readonly Assertion[]): Promise<Edge[]> {
  const names = unique(assertions.flatMap(namesIn));
  const indexes = new Map(
    await mapAll(names, async (name) => [name, new ColumnIndex(await views.outlineOfName(name))] as const),
  );
  const target = new ColumnIndex(outlineOf(view));
  const pieces = [...groupBy(assertions, ({ scope }) => scope).values()].flatMap((ofScope) =>
    piecesOf(ofScope, view, target, (name) => indexes.get(name) as ColumnIndex),
  );
  return [...groupBy(pieces, identityOf).values()].flatMap(combine);
}
