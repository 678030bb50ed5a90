import { by, groupBy, mapAll, unique, uniqueBy } from '../common/collections.js';
import { extended } from '../common/objects.js';
import { mergePeriods, type Period, slicePeriods } from '../common/time.js';
import { canonical } from '../facts/content.js';
import { CARRIES, type Transformation } from '../facts/reports.js';
import type { DatasetView, Edge } from '../graph/state.js';
import { outlineOf, type Views } from '../graph/views.js';
import type { Assertion } from './assertions.js';
import { ColumnIndex, columnPairs, wholeOutputPairs } from './column-pairs.js';

/** One statement of one edge. Several may overlap. */
type Piece = Omit<Edge, 'firstSince'>;

function overlap(a: Period, b: Period): Period {
  return { since: Math.max(a.since, b.since), until: Math.min(a.until, b.until) };
}

type Link = Pick<Piece, 'type' | 'carries' | 'transformations' | 'blind' | 'assumed' | 'parsed'>;

/** Spelled out, since spreading objects is what a first night's derivation would spend most of its time on. */
function pieceOf(assertion: Assertion, link: Link, { from, to }: Pick<Piece, 'from' | 'to'>, period: Period): Piece {
  return {
    type: link.type,
    from,
    to,
    since: period.since,
    until: period.until,
    job: assertion.job,
    declaration: assertion.declaration,
    renamedBy: assertion.renamedBy,
    scopes: [assertion.scope],
    carries: link.carries,
    transformations: link.transformations,
    blind: link.blind,
    assumed: link.assumed,
    parsed: link.parsed,
  };
}

const DATASET_LINK: Link = { type: 'FLOWS', carries: CARRIES.values, transformations: [] };

function periodsBySource(periods: readonly (Period & { source: string })[]): Map<string, Period[]> {
  return groupBy(
    mergePeriods(periods, ({ source }) => source),
    ({ source }) => source,
  );
}

/** The pieces that the assertions of one scope give. */
function piecesOf(
  assertions: readonly Assertion[],
  target: ColumnIndex,
  indexOf: (name: string) => ColumnIndex,
): Piece[] {
  const datasetOf = (name: string): string => indexOf(name).outline.key;
  const periods = (namesIn: (assertion: Assertion) => string[]): Map<string, Period[]> =>
    periodsBySource(
      assertions.flatMap(({ since, until }, index) =>
        unique(namesIn(assertions[index] as Assertion).map(datasetOf)).map((source) => ({ source, since, until })),
      ),
    );
  const held = periods(({ sources }) => sources.map(({ key }) => key));
  const described = periods(({ edges }) => edges.filter(({ partial }) => !partial).map(({ source }) => source));

  const pieces: Piece[] = [];
  for (const assertion of assertions) {
    for (const { key, assumed, parsed } of assertion.sources) {
      const ends = { from: datasetOf(key), to: target.outline.key };
      pieces.push(pieceOf(assertion, extended(DATASET_LINK, { assumed, parsed, blind: true }), ends, assertion));
      for (const period of described.get(ends.from) ?? []) {
        pieces.push(pieceOf(assertion, DATASET_LINK, ends, overlap(assertion, period)));
      }
    }
    for (const { source, from, to, transformations, carries, parsed } of assertion.edges) {
      const pairs =
        to === null
          ? wholeOutputPairs(indexOf(source), from, target.outline)
          : columnPairs(indexOf(source), from, target, to);
      const link: Link = { type: to === null ? 'SHAPES' : 'FEEDS', carries, transformations, parsed };
      for (const period of held.get(datasetOf(source)) ?? []) {
        const stated = overlap(assertion, period);
        for (const pair of pairs) pieces.push(pieceOf(assertion, link, pair, overlap(stated, pair)));
      }
    }
  }
  return pieces.filter(({ since, until }) => since < until);
}

function tidy(transformations: readonly Transformation[]): Transformation[] {
  if (transformations.length < 2) return [...transformations];
  return uniqueBy(transformations, (item) => canonical(item)).sort(by((item) => `${item.type} ${canonical(item)}`));
}

/** The periods of one job's edge between two assets: a new one wherever what is said of it changes. */
function combine(pieces: readonly [Piece, ...Piece[]]): Edge[] {
  const [only] = pieces;
  if (pieces.length === 1) {
    return [Object.assign(only, { transformations: tidy(only.transformations), firstSince: only.since })];
  }
  const slices = slicePeriods(pieces).map(({ since, until, holding }): Piece => {
    const first = holding.toSorted(
      by(
        ({ declaration }) => declaration?.at ?? 0,
        (piece) => piece.since,
        (piece) => (piece.renamedBy ? pieces.indexOf(piece) : -1),
      ),
    )[0] as Piece;
    return {
      ...first,
      since,
      until,
      carries: holding.reduce((bits, { carries }) => bits | carries, 0),
      transformations: tidy(holding.flatMap(({ transformations }) => transformations)),
      blind: holding.every(({ blind }) => blind) || undefined,
      assumed: holding.every(({ assumed }) => assumed) || undefined,
      parsed: holding.some(({ parsed }) => parsed) || undefined,
      scopes: unique(pieces.flatMap(({ scopes }) => scopes)).sort(),
    };
  });
  const merged =
    slices.length === 1 ? slices : mergePeriods(slices, ({ since: _, until: __, ...said }) => canonical(said));
  return merged.map((edge) => extended(edge, { firstSince: (slices[0] as Piece).since }));
}

/** All edges that have ever led into a dataset or its columns. */
export async function deriveEdges(views: Views, view: DatasetView, assertions: readonly Assertion[]): Promise<Edge[]> {
  const names = unique(
    assertions.flatMap(({ sources, edges }) => [
      ...sources.map(({ key }) => key),
      ...edges.map(({ source }) => source),
    ]),
  );
  const indexes = new Map(
    await mapAll(names, async (name) => [name, new ColumnIndex(await views.outlineOfName(name))] as const),
  );
  const target = new ColumnIndex(outlineOf(view));
  const pieces = [...groupBy(assertions, ({ scope }) => scope).values()].flatMap((ofScope) =>
    piecesOf(ofScope, target, (name) => indexes.get(name) as ColumnIndex),
  );
  const identity = ({ type, from, to, job, declaration }: Piece): string =>
    `${type} ${job} ${Boolean(declaration)} ${from.length} ${from}${to}`;
  return [...groupBy(pieces, identity).values()].flatMap(combine);
}
