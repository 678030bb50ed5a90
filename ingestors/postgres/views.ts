// Printing a definition waits for a shared lock on the view and on all that it reads, and keeps it to the transaction's end.
import type { ClientBase } from 'pg';
import { chunks, indexBy } from '../../src/common/collections.js';
import type { View } from '../database/catalog.js';
import { BEGIN, DEFINITIONS, type DefinitionRow, type RelationRow } from './queries.js';

const VIEWS_PER_TRANSACTION = 50;
const LOCK_MILLISECONDS = 500;
const LOCK_NOT_AVAILABLE = '55P03';

/** Undefined if one of them is locked. */
async function definitionsOf(database: ClientBase, views: RelationRow[]): Promise<DefinitionRow[] | undefined> {
  await database.query(`${BEGIN}; SET LOCAL lock_timeout = ${LOCK_MILLISECONDS}`);
  const result = await database
    .query<DefinitionRow>(DEFINITIONS, [views.map(({ oid }) => oid)])
    .catch((error: NodeJS.ErrnoException) => {
      if (error.code !== LOCK_NOT_AVAILABLE) throw error;
    });
  await database.query('ROLLBACK');
  return result?.rows;
}

/** The views' definitions, and the names of those that a migration or a refresh has locked. */
export async function readViews(
  database: ClientBase,
  all: RelationRow[],
): Promise<{ views: View[]; locked: string[] }> {
  const [views, locked]: [View[], string[]] = [[], []];
  const pending = chunks(all, VIEWS_PER_TRANSACTION);
  for (const batch of pending) {
    const rows = await definitionsOf(database, batch);
    if (!rows && batch.length > 1) {
      pending.push(...chunks(batch, 1));
      continue;
    }
    const definitions = indexBy(rows ?? [], ({ oid }) => oid);
    for (const { oid, name } of batch) {
      const { sql, inputs = [] } = definitions.get(oid) ?? {};
      if (sql) views.push({ name, sql: sql.trim(), inputs });
      else if (!rows) locked.push(name);
    }
  }
  return { views, locked };
}
