// The query that fills a node's table.
import { dig, textAt } from '../../../src/base/json.js';
import type { Node } from './artifacts.js';
import { isMicrobatch } from './executed-sql.js';
import { withEphemerals } from './fitting.js';
import { hasPlaceholder } from './jinja/values.js';
import { compiledCodeOf, rawCodeOf, tableName } from './project.js';
import { withoutLastSemicolon } from './sql-text.js';
import type { Renderer } from './templates/renderer.js';

export type NoSql = 'seed' | 'python' | 'unbuilt' | 'uncompiled';

const UNBUILT = new Set(['error', 'skipped']);

/** A node's SQL rendered from its template, if there is only one way to render it and nothing in it is unknown. */
export function rendered(renderer: Renderer, node: Node): string | undefined {
  const [only, ...others] = renderer.renderAll(rawCodeOf(node), node, { isFirst: false });
  return only?.text.trim() && others.length === 0 && !hasPlaceholder(only.text)
    ? withEphemerals(only.text, only.named)
    : undefined;
}

function compiledOf(renderer: Renderer, node: Node): string | undefined {
  const { project } = renderer.shared;
  const compiled = compiledCodeOf(node);
  // A test such as `not_null` selects whole rows only when it stores them, and the manifest may be from another run.
  if (node.resource_type === 'test' && !node.config?.store_failures) return rendered(renderer, node) ?? compiled;
  // For a microbatch model, dbt compiles each batch and leaves the model itself uncompiled.
  if (compiled || !isMicrobatch(node) || !project.resultOf(node)) return compiled;
  return rendered(renderer, node) ?? project.target.executedSql.get(node.unique_id);
}

/** Builds an INSERT for the history columns, such as `dbt_scd_id`, that dbt derives from a snapshot's query. */
export function historyOf(query: string, node: Node, dialect: string): string {
  const { config } = node;
  const names = ['dbt_scd_id', 'dbt_updated_at', 'dbt_valid_from', 'dbt_valid_to'].map(
    (usual) => textAt(config, 'snapshot_meta_column_names', usual) ?? usual,
  );
  const time = textAt(config, 'updated_at') ?? 'current_timestamp';
  const keys = [dig(config, 'unique_key')].flat().filter((key) => typeof key === 'string');
  const hash = /^(?:tsql|fabric)$/.test(dialect) ? "hashbytes('md5', " : 'md5(';
  return `insert into ${node.relation_name ?? tableName(node)} (${names.join(', ')})
select ${hash}concat(${[...keys, time].join(", '|', ")})), ${time}, ${time}, ${time}
from (\n${withoutLastSemicolon(query)}\n) as snapshot_query`;
}

/** A node's query, or why there is none. A failed model gets none, since its table is still what the older SQL made. */
export function sqlOf(renderer: Renderer, node: Node): { query: string } | { lacking: NoSql } {
  const { project } = renderer.shared;
  if (node.resource_type === 'seed') return { lacking: 'seed' };
  if (node.language === 'python') return { lacking: 'python' };
  if (UNBUILT.has(project.resultOf(node)?.status ?? '')) return { lacking: 'unbuilt' };
  const query = compiledOf(renderer, node);
  return query ? { query } : { lacking: 'uncompiled' };
}
