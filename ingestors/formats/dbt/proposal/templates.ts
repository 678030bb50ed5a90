// Renders a node's template against other columns than those that dbt saw.
import type { SqlColumn } from '../../../../src/model/facts/sql.js';
import { isUnknown } from '../../../sql/typing/families.js';
import type { Node } from '../artifacts.js';
import { ownPartOf, refilled, shownAmong } from '../fitting.js';
import { type Project, rawCodeOf } from '../project.js';
import { rendered } from '../sql.js';
import type { Renderer } from '../templates/renderer.js';

export type Columns = readonly SqlColumn[] | undefined;

/** A table that a template reads, with its columns today and after the change. */
export interface ReadTable {
  table: Node;
  before: Columns;
  after: Columns;
}

/** Puts a table's columns in the project's catalog, which is where templates look for them. */
export function show(project: Project, table: Node, columns: Columns): void {
  const { catalog } = project.target;
  if (!catalog) return;
  const { metadata = { type: undefined, comment: undefined } } = project.catalogued(table) ?? {};
  delete catalog.nodes[table.unique_id];
  delete catalog.sources[table.unique_id];
  const entries = columns?.map(({ name, type }, index) => {
    return [name, { name, type: type && !isUnknown(type) ? type : undefined, index, comment: undefined }] as const;
  });
  if (entries) catalog.nodes[table.unique_id] = { metadata, columns: Object.fromEntries(entries) };
}

/** `known` is SQL that dbt compiled from the same template against today's columns, the most trusted first. */
export function renderedAnew(
  renderer: Renderer,
  node: Node,
  tables: readonly ReadTable[],
  known: readonly string[],
): string | undefined {
  const showAll = (when: 'before' | 'after'): void => {
    for (const read of tables) show(renderer.shared.project, read.table, read[when]);
  };
  showAll('after');
  const whole = rendered(renderer, node);
  if (whole !== undefined || known.length === 0) return whole;

  // What depends on a query's result, such as the columns of a pivot, stays as it was.
  const [template, mode] = [rawCodeOf(node), { isFirst: false, hidesLoops: true }];
  showAll('before');
  const renderings = renderer.renderAll(template, node, mode);
  showAll('after');
  for (const own of known.map((sql) => ownPartOf(node, sql))) {
    const shown = shownAmong(renderings, own);
    const next = shown && renderer.once(template, node, mode, new Map(shown.choices));
    const sql = next && refilled(next, shown, own);
    if (sql) return sql;
  }
  return undefined;
}
