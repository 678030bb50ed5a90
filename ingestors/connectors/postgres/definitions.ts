// Printing a definition waits for a shared lock on all that it reads, and keeps it to the transaction's end.
import type { ClientBase } from 'pg';
import { chunks, indexBy } from '../../../src/base/collections.js';
import { BEGIN } from './queries.js';

const OBJECTS_PER_TRANSACTION = 50;
const LOCK_MILLISECONDS = 500;
const LOCK_NOT_AVAILABLE = '55P03';

interface Row {
  oid: number;
  /** Null if the object has been dropped meanwhile. */
  sql: string | null;
}

/** Returns undefined if one of the objects is locked. */
async function rowsOf<R extends Row>(database: ClientBase, query: string, oids: number[]): Promise<R[] | undefined> {
  await database.query(`${BEGIN}; SET LOCAL lock_timeout = ${LOCK_MILLISECONDS}`);
  const result = await database.query<R>(query, [oids]).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== LOCK_NOT_AVAILABLE) throw error;
  });
  await database.query('ROLLBACK');
  return result?.rows;
}

/** Each object with its definition, and those that a migration or a refresh has locked. `query` takes their oids. */
export async function readDefinitions<Item extends { oid: number }, R extends Row = Row>(
  database: ClientBase,
  query: string,
  all: Item[],
): Promise<{ read: (Item & R & { sql: string })[]; locked: Item[] }> {
  const [read, locked]: [(Item & R & { sql: string })[], Item[]] = [[], []];
  const pending = chunks(all, OBJECTS_PER_TRANSACTION);
  for (const batch of pending) {
    const rows = await rowsOf<R>(
      database,
      query,
      batch.map(({ oid }) => oid),
    );
    if (!rows && batch.length > 1) {
      pending.push(...chunks(batch, 1));
      continue;
    }
    const definitions = indexBy(rows ?? [], ({ oid }) => oid);
    for (const item of batch) {
      const row = definitions.get(item.oid);
      if (row?.sql) read.push({ ...item, ...row, sql: row.sql.trim() });
      else if (!rows) locked.push(item);
    }
  }
  return { read, locked };
}
