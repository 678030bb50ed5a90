// Whether a completed write kept the rows that its output had. A tag goes with the rows, so any sign that some were
// kept outranks a sign that all were replaced.
import { textAt } from '../../base/json.js';
import type { Name } from '../../model/facts/reports.js';
import { effectsOn, type TableWrite, writesIn } from '../../model/facts/sql-writes.js';
import { isSeries } from '../../model/identity/parts.js';
import type { Run, RunOutput } from '../../model/runs/run.js';
import type { Step } from '../graph/step.js';

export type WriteMode = 'KEEPS' | 'REPLACES';

// Spark puts the last node of its plan in the job's name. It reports several of these as an OVERWRITE.
const CHANGES_PART =
  /\.(?:execute_)?(?:overwrite_partitions_dynamic|replace_(?:iceberg_)?data|write_(?:iceberg_)?delta|merge_into(?:_\w+)?|(?:update|delete|delete_from)_(?:table|command))(?:_exec(?:_v1)?|_edge)?(?:\.|$)/;
const ADDS_ROWS = /\.(?:execute_)?(?:append_data|insert_into)\w*(?:\.|$)/;

const NO_EFFECTS: ReadonlySet<TableWrite['effect']> = new Set();

async function effectsOfSql(step: Step, { sql }: Run, { name }: Name): Promise<typeof NO_EFFECTS> {
  if (!sql?.[1]) return NO_EFFECTS;
  const writes = await step.contents.derived(sql[1], 'writes', (facet) => writesIn(textAt(facet, 'query') ?? ''));
  return effectsOn(writes, name);
}

/** Undefined if neither the events nor the SQL tell. */
export async function writeModeOf(step: Step, run: Run, output: RunOutput): Promise<WriteMode | undefined> {
  const name = await step.dataset(output.key);
  const effects = await effectsOfSql(step, run, name);
  const [change, materialization] = [output.lifecycle?.[1].change, output.materialization?.[1]];
  const plan = run.namedByPlan?.[1] ? run.job.name : '';
  const isPartial = output.subset || isSeries(name) || run.dynamicOverwrite || CHANGES_PART.test(plan);
  if (isPartial || (effects.has('PART') && !effects.has('CLEARS'))) return 'KEEPS';

  const isRebuilt = materialization === 'REBUILT' || (materialization === 'INCREMENTAL' && run.fullRefresh);
  if (change === 'OVERWRITE' || isRebuilt || effects.has('CLEARS')) {
    // A table that is made anew from itself may get its old rows back.
    const readsItself = effects.has('READS') || run.inputs.some(({ key }) => key === output.key);
    return readsItself && !isRebuilt ? undefined : 'REPLACES';
  }
  return materialization || effects.has('ADDS') || ADDS_ROWS.test(plan) ? 'KEEPS' : undefined;
}
