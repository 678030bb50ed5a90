// How dbt writes a table, which says whether the rows of earlier builds are still there.
import { formatTime } from '../../src/common/time.js';
import type { Node } from './artifacts.js';
import type { DatasetFacets } from './facets.js';
import type { Project } from './project.js';

/** A model's own `full_refresh` outranks the flag. A snapshot is never refreshed, and a custom materialization may do anything. */
function replacesRows(project: Project, node: Node): boolean {
  const { materialized, full_refresh } = node.config ?? {};
  if (node.resource_type === 'seed' || materialized === 'table') return true;
  return materialized === 'incremental' && (full_refresh ?? project.target.runResults?.args.full_refresh) === true;
}

/** `dbt_model` is shaped as dbt-ol shapes it. Only a build that succeeded has replaced anything. */
export function materialization(project: Project, node: Node): DatasetFacets {
  const { materialized, incremental_strategy: strategy, full_refresh } = node.config ?? {};
  const incremental =
    materialized === 'incremental' ? { strategy, full_refresh: full_refresh ?? undefined } : undefined;
  const [status, ranAt = 0] = [project.resultOf(node)?.status, project.target.runResults?.metadata.generated_at];
  const hasFailed = status === 'error' || status === 'partial success';
  const isReplaced = status === 'success' && replacesRows(project, node);
  return {
    dbt_build: (hasFailed || status === 'success') && { status, failedAt: hasFailed ? formatTime(ranAt) : undefined },
    dbt_model: materialized !== undefined && { config: { materialized, incremental } },
    lifecycleStateChange: isReplaced && { lifecycleStateChange: 'OVERWRITE' },
  };
}
