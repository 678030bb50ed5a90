/** Lines for a warehouse, and how many columns they bear on. */
export interface Steps {
  lines: string[];
  columns: number;
}

export interface Plan {
  /** What to run if nothing may be lifted. */
  restrict: Steps;
  /** What to run if restrictions may be lifted: after `restrict` or, with `liftReplaces`, in its place. */
  lift: Steps;
  liftReplaces?: boolean;
  /** What this plan cannot put right. */
  problems: string[];
}

export function noSteps(): Steps {
  return { lines: [], columns: 0 };
}

/** Above `mostLifts`, no restriction is lifted: so many lost tags are more often a mistake upstream than a decision. */
export function linesOf(
  { restrict, lift, liftReplaces }: Plan,
  mostLifts: number,
): { batches: string[][]; lifted: boolean } {
  const lifted = lift.columns > 0 && lift.columns <= mostLifts;
  if (!lifted) return { batches: [restrict.lines], lifted };
  return { batches: liftReplaces ? [lift.lines] : [restrict.lines, lift.lines], lifted };
}
