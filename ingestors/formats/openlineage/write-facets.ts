// The facets that tell whether a write keeps the rows that were there.
import { dig, isObject, type JsonObject, textAt } from '../../../src/base/json.js';
import type { DatasetReport, Materialization, RunReport } from '../../../src/model/facts/reports.js';

const MATERIALIZATIONS = new Map<string | undefined, Materialization>([
  ['table', 'REBUILT'],
  ['view', 'REBUILT'],
  ['materialized_view', 'REBUILT'],
  ['dynamic_table', 'REBUILT'],
  ['seed', 'REBUILT'],
  ['incremental', 'INCREMENTAL'],
  ['snapshot', 'NEVER_REBUILT'],
  ['streaming_table', 'NEVER_REBUILT'],
]);

/** A model's own `full_refresh` outranks the flag of the run. A custom materialization may do anything. */
export function readDbtModel({ config }: JsonObject): Pick<DatasetReport, 'materialization'> {
  const materialization = MATERIALIZATIONS.get(textAt(config, 'materialized'));
  const fullRefresh = dig(config, 'incremental', 'full_refresh');
  if (materialization !== 'INCREMENTAL' || typeof fullRefresh !== 'boolean') return { materialization };
  return { materialization: fullRefresh ? 'REBUILT' : 'NEVER_REBUILT' };
}

export function readDbtRun({ full_refresh }: JsonObject): Pick<RunReport, 'fullRefresh'> {
  return { fullRefresh: full_refresh === true };
}

export function readSubset({ outputCondition }: JsonObject): Pick<DatasetReport, 'subset'> {
  return { subset: isObject(outputCondition) };
}

export function readSparkProperties({ properties }: JsonObject): Pick<RunReport, 'dynamicOverwrite'> {
  const mode = textAt(properties, 'spark.sql.sources.partitionOverwriteMode');
  return { dynamicOverwrite: mode?.toLowerCase() === 'dynamic' };
}
