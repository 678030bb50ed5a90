// The scorecard has a row for each week and domain. Plots need it by week, or by domain.
import type { ScorecardQuery } from '../api/generated';
import { DAY } from '../ui/format';

export type Score = ScorecardQuery['scorecard'][number];

export const WEEKS = 12;

export const WEEK = 7 * DAY;

/** The start of each week up to the newest score's. A week in which nothing existed has no row, but it keeps its place. */
export function weeksOf(scores: Score[]): number[] {
  const last = Date.parse(scores.at(-1)?.week ?? '');
  return Array.from({ length: WEEKS }, (_, index) => last - (WEEKS - 1 - index) * WEEK);
}

/** By name, and last the assets that are in none. */
export function domainsOf(scores: Pick<Score, 'domain'>[]): (string | null)[] {
  const domains = [...new Set(scores.map(({ domain }) => domain))];
  return domains.sort((a, b) => Number(a === null) - Number(b === null) || String(a).localeCompare(String(b)));
}

export function scoreAt(scores: Score[], week: number, domain: string | null): Score | undefined {
  return scores.find((score) => Date.parse(score.week) === week && score.domain === domain);
}

export function domainLabel(domain: string | null): string {
  return domain ?? 'No domain';
}
