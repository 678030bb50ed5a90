import type { Node } from './artifacts.js';
import type { Project } from './project.js';

export type NoSql = 'seed' | 'python' | 'unbuilt' | 'uncompiled';

const UNBUILT = new Set(['error', 'skipped']);

/** The SQL that fills a table. That of a model which failed is held back: its table is still what the older SQL made. */
export function sqlOf(project: Project, node: Node): { query: string } | { lacking: NoSql } {
  if (node.resource_type === 'seed') return { lacking: 'seed' };
  if (node.language === 'python') return { lacking: 'python' };
  if (UNBUILT.has(project.resultOf(node)?.status ?? '')) return { lacking: 'unbuilt' };
  const query = node.compiled_code ?? node.compiled_sql;
  return query ? { query } : { lacking: 'uncompiled' };
}
