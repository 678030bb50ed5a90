// Exports, loads and Iceberg's branches.
import { expect, test } from '@jest/globals';
import { datasetAt, locationIn } from '../../../ingestors/sql/syntax/locations.js';
import { ask, summary, written } from './support.js';

const QUERY = 'select id, email from db.raw.users';
const COPIED = { id: 'users.id', email: 'users.email' };
const FILES = { namespace: 's3://lake', name: 'users' };

test.each([
  ['snowflake', `copy into 's3://lake/users/' from (${QUERY}) storage_integration = x file_format = (type = csv)`],
  ['snowflake', `copy into @db.raw.outbox/users/ from (${QUERY}) header = true`],
  ['redshift', `unload ('${QUERY}') to 's3://lake/users/part_' iam_role default parquet`],
  ['redshift', `unload ($$${QUERY}$$) to 's3://lake/users'`],
  ['redshift', `unload ('${QUERY} where \\'a\\' = ''a''') to 's3://lake/users'`],
  ['snowflake', `copy into s3://lake/users/ from (${QUERY}) storage_integration = lake;`],
  ['athena', `unload (${QUERY}) to 's3://lake/users/' with (format = 'JSON')`],
  ['bigquery', `export data with connection c options (format = 'CSV', uri = 's3://lake/users/*.csv') as ${QUERY}`],
  ['duckdb', `copy (${QUERY}) to 's3://lake/users' (format parquet)`],
  ['postgres', `copy db.raw.users (id, email) to 's3://lake/users' with csv`],
  ['spark', `insert overwrite directory 's3a://lake/users' using parquet ${QUERY}`],
  ['spark', `insert overwrite directory using csv options (path 's3://lake/users') ${QUERY}`],
  ['hive', `with u as (${QUERY}) insert overwrite directory 's3://lake/users' stored as orc select * from u`],
  ['hive', `from db.raw.users insert overwrite directory 's3://lake/users' select id, email`],
  ['mysql', `select id, email into outfile 's3://lake/users' fields terminated by ',' from db.raw.users`],
])('%s exports: %s', (dialect, sql) => {
  expect(summary(ask(sql, dialect, [{ ...FILES, written: true }]))).toEqual(COPIED);
});

test.each([
  ['snowflake', `copy into db.mart.out from 's3://lake/users/' file_format = (type = csv)`],
  ['snowflake', `copy into db.mart.out (id) from (select $1 from 's3://lake/users/')`],
  ['snowflake', `copy into db.mart.out (id)\nfrom s3://lake/users/;`],
  ['redshift', `copy db.mart.out (id) from 's3://lake/users/part_' iam_role default`],
  ['databricks', `copy into db.mart.out from 's3://lake/users' fileformat = parquet`],
  ['bigquery', `load data overwrite db.mart.out from files (format = 'CSV', uris = ['s3://lake/users/*.csv'])`],
  ['hive', `load data inpath 's3://lake/users' overwrite into table db.mart.out`],
])('%s loads over a blind edge: %s', (dialect, sql) => {
  const answer = ask(sql, dialect, [FILES, written('db.mart.out', 'id')]);
  expect([answer.outputs[0].blind, answer.gaps]).toEqual([[FILES], []]);
});

test.each([
  ['duckdb', `read_parquet('s3://lake/users/*.parquet')`],
  ['duckdb', `'s3://lake/users/*.parquet'`],
  ['spark', 'parquet.`s3://lake/users`'],
])('%s reads files as %s', (dialect, source) => {
  const answer = ask(`create table db.mart.out as select email from ${source}`, dialect);
  expect([summary(answer), answer.unlisted]).toEqual([{ email: 'users.email' }, [FILES]]);
});

test.each([
  ['s3://key:secret@lake/a/b.csv?signature=x', 's3://lake', 'a/b.csv'],
  ['gcs://lake/', 'gs://lake', '/'],
  ['azure://acme.blob.core.windows.net/box/a/', 'wasbs://box@acme.blob.core.windows.net', 'a'],
  ['/tmp/out.csv', 'file', '/tmp/out.csv'],
])('%s is a dataset', (text, namespace, name) => {
  expect(datasetAt(locationIn(text)[0].name)).toEqual({ namespace, name });
});

test.each([
  'insert into db.mart.out.branch_audit select id, email from db.raw.users.tag_v1',
  'insert into mart.out.`branch_audit` select u.id, email from raw.users.branch_b u',
  "insert into db.mart.out select id, email from db.raw.users version as of 'audit'",
  `merge into db.mart.out.branch_audit t using db.raw.users.snapshot_id_12 s on true
     when not matched then insert (id, email) values (s.id, s.email)`,
])('a branch or tag is its table: %s', (sql) => {
  expect(summary(ask(sql, 'spark', [written('db.mart.out', 'id email')]))).toEqual(COPIED);
});

test('a table may be called like a branch', () => {
  const tables = [written('db.mart.tag_counts', 'id email'), written('db.mart')];
  const { outputs } = ask(`insert into db.mart.tag_counts ${QUERY}`, 'spark', tables);
  expect(outputs.map(({ name }) => name)).toEqual(['db.mart.tag_counts']);
});
