// Queues runs to have their SQL parsed again, when a schema, routine or mask that it was read against has changed.

import { keysOf } from '../../base/fields.js';
import { FIRST_STAMP, LAST_STAMP, type Stamp } from '../../base/stamp.js';
import type { Cause } from '../../model/feed/cause.js';
import type { Run } from '../../model/runs/run.js';
import { runRows } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import type { Step } from '../graph/step.js';

const RUNS_WITHIN = statement<{ key: string; stretch: number }>('apply/parsing/runs-within');

/** A job's runs with SQL whose newest events lie between two stamps. */
export interface RunRange {
  job: string;
  from: Stamp;
  before: Stamp;
  onlyJobEvents?: boolean;
  cause: Cause;
}

export const ALL_TIME = { from: FIRST_STAMP, before: LAST_STAMP };

export async function reparseRuns(step: Step, ranges: readonly RunRange[]): Promise<void> {
  const rows = ranges.map(({ cause: _, ...range }, stretch) => ({ onlyJobEvents: false, ...range, stretch }));
  const found = await runRows(step.cypher, RUNS_WITHIN, rows);
  await step.runs.preload(keysOf(found));
  for (const { key, stretch } of found) {
    step.awaitSql((await step.runs.get(key)) as Run, (ranges[stretch] as RunRange).cause);
  }
}
