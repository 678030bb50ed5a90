import { getOrAdd } from '../../../src/base/collections.js';
import type { SnapshotField } from '../../formats/snapshot/write.js';
import type { Query } from './session.js';

/** A table or view, as far as the session may see it. */
export interface Table {
  schema: string;
  table: string;
  /** `schema.table`. */
  name: string;
  isView: boolean;
  comment?: string;
  fields: SnapshotField[];
  definition?: string;
  isUpdatable?: boolean;
}

type Row<Rest extends unknown[]> = [schema: string, table: string, ...Rest];

export const SYSTEM_SCHEMAS = ['information_schema', 'performance_schema', 'mysql', 'sys'];

/** The condition that a column names one of these schemas or, with none, any but the system's own; and its values. */
export function inSchemas(column: string, schemas: readonly string[]): [condition: string, values: string[][]] {
  return schemas.length > 0 ? [`${column} IN (?)`, [[...schemas]]] : [`${column} NOT IN (?)`, [SYSTEM_SCHEMAS]];
}

export async function readTables(query: Query, schemas: readonly string[]): Promise<Table[]> {
  const [condition, values] = inSchemas('table_schema', schemas);
  const select = <Rest extends unknown[]>(columns: string, view: string, order: string = ''): Promise<Row<Rest>[]> =>
    query(
      `SELECT table_schema, table_name, ${columns} FROM information_schema.${view} WHERE ${condition} ${order}`,
      values,
    );
  // The queries share no transaction. A table that any of them saw is kept.
  const tables = new Map<string, Table>();
  const tableOf = (schema: string, table: string): Table => {
    const name = `${schema}.${table}`;
    return getOrAdd(tables, name, () => ({ schema, table, name, isView: false, fields: [] }));
  };

  const listed = await select<[string, string | null]>('table_type, table_comment', 'tables');
  for (const [schema, table, type, comment] of listed) {
    const isView = type.endsWith('VIEW');
    // A view has no comment of its own, and shows the word VIEW or an error there.
    Object.assign(tableOf(schema, table), { isView, comment: (!isView && comment) || undefined });
  }
  const columns = await select<[string, string, string, string | null]>(
    'column_name, column_type, is_nullable, column_comment',
    'columns',
    'ORDER BY ordinal_position',
  );
  for (const [schema, table, name, type, nullable, comment] of columns) {
    tableOf(schema, table).fields.push({ name, type, nullable: nullable === 'YES', description: comment || undefined });
  }
  for (const [schema, table, definition, updatable] of await select<[string | null, string]>(
    'view_definition, is_updatable',
    'views',
  )) {
    Object.assign(tableOf(schema, table), {
      isView: true,
      definition: definition || undefined,
      isUpdatable: updatable === 'YES',
    });
  }
  return [...tables.values()];
}
