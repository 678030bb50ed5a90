// The real engines, each with a database named `shop`. `run` takes a script, and gives the last statement's columns and rows.
import { DuckDBInstance } from '@duckdb/node-api';
import { Client } from 'pg';

export async function connectToPostgres({ PGHOST: host, PGPORT: port, PGUSER: user, PGPASSWORD: password }) {
  const client = new Client({ host, port, user, password, database: 'shop' });
  await client.connect();
  // Compiling a query to machine code takes far longer than running it on a few rows.
  await client.query('SET jit = off; SET synchronous_commit = off');
  async function run(sql) {
    const { fields, rows } = [await client.query({ text: sql, rowMode: 'array' })].flat().at(-1);
    return { columns: fields.map(({ name }) => name), rows };
  }
  return { name: 'postgres', run, close: () => client.end() };
}

export async function openDuckdb() {
  const options = { threads: '1', autoinstall_known_extensions: 'false' };
  const instance = await DuckDBInstance.create(':memory:', options);
  const connection = await instance.connect();
  async function run(sql) {
    const result = await connection.runAndReadAll(sql);
    return { columns: result.columnNames(), rows: result.getRows() };
  }
  await run("ATTACH ':memory:' AS shop; USE shop");
  return { name: 'duckdb', run, close: async () => instance.closeSync() };
}
