// Says how dbt writes a table, which decides whether the rows of earlier builds are still there.
import { formatTime } from '../../../src/base/time.js';
import type { Node } from './artifacts.js';
import type { DatasetFacets } from './facets.js';
import type { Project } from './project.js';

/** A model's own `full_refresh` outranks the flag. A snapshot is never refreshed, and a custom materialization may do anything. */
function replacesRows(project: Project, node: Node): boolean {
  const { materialized, full_refresh } = node.config ?? {};
  if (node.resource_type === 'seed' || node.resource_type === 'test' || materialized === 'table') return true;
  return materialized === 'incremental' && (full_refresh ?? project.target.runResults?.args.full_refresh) === true;
}

/** The time of the build, since the event may be dated by a later catalog. A failed test is not a failed build. */
export function buildOf(project: Project, node: Node): DatasetFacets['dbt_build'] {
  const [status, ranAt = 0] = [project.resultOf(node)?.status, project.target.runResults?.metadata.generated_at];
  if (node.resource_type === 'test') return project.hasRun(node) && { status: 'success', builtAt: formatTime(ranAt) };
  if (status === 'error' || status === 'partial success') return { status, failedAt: formatTime(ranAt) };
  return status === 'success' && { status, builtAt: formatTime(ranAt) };
}

/** `dbt_model` is shaped as dbt-ol shapes it. Only a build that succeeded has replaced anything. */
export function materialization(project: Project, node: Node): DatasetFacets {
  const { materialized, incremental_strategy: strategy, full_refresh, table_format } = node.config ?? {};
  const incremental =
    materialized === 'incremental' ? { strategy, full_refresh: full_refresh ?? undefined } : undefined;
  return {
    dbt_build: buildOf(project, node),
    dbt_model: node.resource_type !== 'test' &&
      materialized !== undefined && { config: { materialized, incremental, table_format } },
    lifecycleStateChange: project.hasRun(node) && replacesRows(project, node) && { lifecycleStateChange: 'OVERWRITE' },
  };
}
