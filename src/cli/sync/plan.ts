import { count } from '../../base/text.js';

export interface SyncRequest {
  rulesFile: string;
  apply: boolean;
  /** Zero if nothing may be lifted. */
  mostLifts: number;
  /** For PostgreSQL. Without it, the PG variables say where. */
  database?: string;
  /** For a warehouse that is not seen: the cursor up to which lost tags have been dealt with. */
  after?: string;
  /** For Lake Formation: the files that list its grants. */
  permissions?: string[];
}

export interface Outcome {
  lines: string[];
  restricted: number;
  liftable: number;
  lifted: boolean;
  problems: string[];
  warnings: string[];
  /** The warehouse is not as the rules ask. Absent if it is not seen. */
  differs?: boolean;
  /** For `after`, next time. PostgreSQL needs none. */
  cursor?: string;
}

/** Something that a role can read, and may not. */
export interface Opening {
  role: string;
  what: string;
  /** The server's name of the table that the tag is on or comes from. */
  origin: string;
}

/** Lines for a warehouse, and how many columns they bear on. */
export interface Steps {
  lines: string[];
  columns: number;
}

export interface Plan {
  /** What to run if nothing may be lifted. */
  restrict: Steps;
  /** What to run if restrictions may be lifted, after `restrict`. */
  lift: Steps;
  /** What this plan cannot put right. */
  problems: string[];
}

export function noSteps(): Steps {
  return { lines: [], columns: 0 };
}

/** Above `mostLifts`, no restriction is lifted: so many lost tags are more often a mistake upstream than a decision. */
export function linesOf({ restrict, lift }: Plan, mostLifts: number): { batches: string[][]; lifted: boolean } {
  const lifted = lift.columns > 0 && lift.columns <= mostLifts;
  return { batches: lifted ? [restrict.lines, lift.lines] : [restrict.lines], lifted };
}

export function outcomeOf(plan: Plan, mostLifts: number): Outcome {
  const { batches, lifted } = linesOf(plan, mostLifts);
  const [restricted, liftable, problems] = [plan.restrict.columns, plan.lift.columns, [...plan.problems]];
  if (mostLifts > 0 && liftable > mostLifts) {
    problems.push(`Nothing is lifted: that would be ${count(liftable, 'column')}, and --max-lifts is ${mostLifts}.`);
  }
  return { lines: batches.flat(), restricted, liftable, lifted, problems, warnings: [] };
}
