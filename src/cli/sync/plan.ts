/** Lines for a warehouse, and how many columns they bear on. */
export interface Steps {
  lines: string[];
  columns: number;
}

export interface Plan {
  /** What to run if nothing may be lifted. */
  restrict: Steps;
  /** What to run after that if it may, or in its place where the warehouse takes whole grants. */
  lift: Steps;
  liftReplaces?: boolean;
  /** What this plan cannot put right. */
  problems: string[];
}

export function noSteps(): Steps {
  return { lines: [], columns: 0 };
}

/** Lifts go all or not at all: a great many at once is more often a mistake upstream than a decision. */
export function linesOf(
  { restrict, lift, liftReplaces }: Plan,
  mostLifts: number,
): { batches: string[][]; lifted: boolean } {
  const lifted = lift.columns > 0 && lift.columns <= mostLifts;
  if (!lifted) return { batches: [restrict.lines], lifted };
  return { batches: liftReplaces ? [lift.lines] : [restrict.lines, lift.lines], lifted };
}
