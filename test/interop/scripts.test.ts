// Runs the scripts of test/ingestors/sql/plpgsql-cases.ts on PostgreSQL, with a marker in each source column. The markers must
// arrive exactly where those cases expect values to flow.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { PLPGSQL } from '../ingestors/sql/plpgsql-cases.js';
import { SCHEMAS } from '../ingestors/sql/script-support.js';
import { startPostgres } from './postgres.js';

let postgres: Awaited<ReturnType<typeof startPostgres>>;
const folder = mkdtempSync(join(tmpdir(), 'headwater-scripts-'));
beforeAll(async () => {
  postgres = await startPostgres('tester', 'db');
}, 60_000);
afterAll(async () => {
  await postgres?.stop();
  rmSync(folder, { recursive: true, force: true });
});

const SETUP = Object.entries(SCHEMAS).map(([name, list]) => {
  const [schema, table] = name.split('.');
  const columns = list.split(' ');
  const row = columns.map((column) => `'<${table}.${column}>'`);
  return `create schema if not exists ${schema}; create table ${name} (${columns.map((column) => `${column} text`)});
    ${schema === 'raw' ? `insert into ${name} values (${row});` : ''}`;
});
const REPORT = ['a', 'b', 'c'].flatMap((table) =>
  ['x', 'y'].map(
    (column) =>
      `select 'found ${table}.${column}' || lower(m[1]) from mart.${table}, regexp_matches(${column}, '<[a-z_.]+(?=>)', 'gi') m;`,
  ),
);

/** The flows that are not masked, from where they begin. */
function arrivals(flows: string): string[] {
  const pairs = flows.split(' ').flatMap((flow) => (flow.endsWith('#') ? [] : [flow.split('<') as [string, string]]));
  const origins = (source: string): string[] =>
    /^[abc]\./.test(source) ? pairs.flatMap(([to, from]) => (to === source ? origins(from) : [])) : [source];
  return [...new Set(pairs.flatMap(([to, from]) => origins(from).map((origin) => `${to}<${origin}`)))].sort();
}

test.each(PLPGSQL.map(([title, sql, flows]) => [title, sql, flows]))('%s', (_, sql, flows) => {
  const path = join(folder, 'script.sql');
  writeFileSync(path, ['begin;', ...SETUP, sql, ...REPORT, 'rollback;'].join('\n'));
  const found = String(postgres.runFile(path)).match(/(?<=found )\S+/g) ?? [];
  expect([...new Set(found)].sort()).toEqual(arrivals(flows));
});
