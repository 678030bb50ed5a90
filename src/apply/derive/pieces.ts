// A piece is one statement of one edge for a period. This file adds up the pieces that overlap.
import { by, unique, uniqueBy } from '../../base/collections.js';
import { mergePeriods, type Period, slicePeriods } from '../../base/time.js';
import { canonical } from '../../model/facts/content.js';
import type { Transformation } from '../../model/facts/reports.js';
import type { Edge } from '../../model/graph/state.js';
import type { Assertion } from './claimed.js';

export type EdgePiece = Omit<Edge, 'firstSince'>;

export type EdgeAttributes = Pick<
  EdgePiece,
  'type' | 'carries' | 'transformations' | 'blind' | 'assumed' | 'doubt' | 'parsed'
>;

/** The fields are spelled out, since object spreads would take most of the time of a large first load. */
export function pieceOf(
  assertion: Assertion,
  link: EdgeAttributes,
  { from, to }: Pick<EdgePiece, 'from' | 'to'>,
  period: Period,
): EdgePiece {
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
    doubt: link.doubt,
    parsed: link.parsed,
  };
}

/** What the periods of one edge have in common. */
export function identityOf({ type, from, to, job, declaration, doubt }: EdgePiece): string {
  return `${type} ${doubt} ${job} ${Boolean(declaration)} ${from.length} ${from}${to}`;
}

function tidy(transformations: readonly Transformation[]): Transformation[] {
  if (transformations.length < 2) return [...transformations];
  return uniqueBy(transformations, (item) => canonical(item)).sort(by((item) => `${item.type} ${canonical(item)}`));
}

/** Turns the pieces of one job's edge between two assets into periods, with a new one wherever an attribute changes. */
export function combine(pieces: readonly [EdgePiece, ...EdgePiece[]]): Edge[] {
  const [only] = pieces;
  if (pieces.length === 1) {
    return [Object.assign(only, { transformations: tidy(only.transformations), firstSince: only.since })];
  }
  const scopes = unique(pieces.flatMap((piece) => piece.scopes)).sort();
  const slices = slicePeriods(pieces).map(({ since, until, holding }): EdgePiece => {
    const first = holding.toSorted(
      by(
        ({ declaration }) => declaration?.at ?? 0,
        (piece) => piece.since,
        (piece) => (piece.renamedBy ? pieces.indexOf(piece) : -1),
      ),
    )[0] as EdgePiece;
    return {
      ...first,
      since,
      until,
      carries: holding.reduce((bits, { carries }) => bits | carries, 0),
      transformations: tidy(holding.flatMap(({ transformations }) => transformations)),
      blind: holding.every(({ blind }) => blind) || undefined,
      assumed: holding.every(({ assumed }) => assumed) || undefined,
      parsed: holding.some(({ parsed }) => parsed) || undefined,
      scopes,
    };
  });
  const merged =
    slices.length === 1
      ? slices
      : mergePeriods(slices, ({ since: _, until: __, ...attributes }) => canonical(attributes));
  return merged.map((edge) => ({ ...edge, firstSince: (slices[0] as EdgePiece).since }));
}
