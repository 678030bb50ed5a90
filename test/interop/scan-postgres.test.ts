// `headwater scan` on a real PostgreSQL, as a role that can read no rows.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Client as Postgres } from 'pg';
import { freePort } from '../../src/store/neo4j/embedded/free-port.js';
import { start } from '../cli/harness.js';
import { apiAt, eventually } from '../support/api.js';
import { startServer } from '../support/server.js';
import { startPostgres } from './postgres.js';
import {
  attempt,
  column,
  dataset,
  described,
  driftOf,
  foreign,
  impactOfDrift,
  LOGIN,
  own,
  PASSWORD,
  scan,
  server,
  sourcesOf,
} from './scanning.js';

let postgres;
let owner;
let url;
let t;
const connect = async (user, password) => {
  const client = new Postgres({ host: '127.0.0.1', port: postgres.env.PGPORT, database: 'shop', user, password });
  return client.connect().then(() => client);
};

beforeAll(async () => {
  postgres = await startPostgres('owner', 'shop', own);
  url = `postgres://${LOGIN}@127.0.0.1:${postgres.env.PGPORT}/shop`;
  t = apiAt(server.url, `postgres://127.0.0.1:${postgres.env.PGPORT}`);
  owner = await connect('owner', postgres.env.PGPASSWORD);
  await owner.query(`
    CREATE ROLE scanner LOGIN PASSWORD '${PASSWORD}';
    ALTER ROLE scanner SET search_path = raw, marts;
    CREATE SCHEMA raw; CREATE SCHEMA marts;
    CREATE TABLE raw.people (id int PRIMARY KEY, gone int, email varchar(80) NOT NULL, phone text, score numeric(5, 2));
    ALTER TABLE raw.people DROP gone;
    COMMENT ON TABLE raw.people IS 'Who buys'; COMMENT ON COLUMN raw.people.email IS 'Größe: 80';
    CREATE TABLE marts.people (id int, email text);
    CREATE TABLE raw.visits (day date, ip inet) PARTITION BY RANGE (day);
    CREATE TABLE raw.visits_2026 PARTITION OF raw.visits FOR VALUES FROM ('2026-01-01') TO ('2027-01-01');
    CREATE TABLE raw.notes (body text); CREATE TABLE raw.calls (minutes int) INHERITS (raw.notes);
    SET search_path = raw;
    CREATE VIEW marts."Mailing List" (id, "To", hashed) AS SELECT id, email, md5(phone) FROM people WHERE score > 1;
    CREATE MATERIALIZED VIEW marts.domains AS SELECT split_part("To", '@', 2) AS domain FROM marts."Mailing List";
    CREATE VIEW marts.catalogue AS SELECT table_name FROM information_schema.tables;`);
});

afterAll(async () => {
  await owner?.end();
  await postgres?.stop();
});

test('a role with no grant at all sends every table, with comments and nullability', async () => {
  const scanner = await connect('scanner', PASSWORD);
  await expect(scanner.query('SELECT FROM raw.people')).rejects.toThrow('permission denied');
  await scanner.end();

  const command = ['scan', url.replace(LOGIN, 'scanner'), '--url', server.url];
  const { code, stdout, stderr } = await start(command, { PGPASSWORD: PASSWORD }).finished();
  expect([code, stderr]).toEqual([0, '']);
  expect(stdout).toContain(`Found 6 tables, 3 views and 18 columns in ${t.namespace}`);
  expect(await described(t, 'shop.raw.people')).toEqual({
    kind: 'TABLE',
    description: 'Who buys',
    columns: {
      nodes: [
        { name: 'id', type: 'integer', nullable: false, description: null },
        { name: 'email', type: 'character varying(80)', nullable: false, description: 'Größe: 80' },
        { name: 'phone', type: 'text', nullable: true, description: null },
        { name: 'score', type: 'numeric(5,2)', nullable: true, description: null },
      ],
    },
  });
  expect((await described(t, 'shop.marts.domains')).kind).toBe('VIEW');
});

test('tags flow through views, into partitions and up to inherited tables', async () => {
  const sources = ['shop.raw.people.email', 'shop.raw.people.phone', 'shop.raw.visits.ip', 'shop.raw.calls.body'];
  await t.tag(
    sources.map((path) => column(t, path)),
    'pii',
  );
  expect(await t.list('columns', { tag: 'pii' })).toEqual([
    'shop.marts.Mailing List.To',
    'shop.marts.domains.domain',
    'shop.raw.calls.body',
    'shop.raw.notes.body',
    'shop.raw.people.email',
    'shop.raw.people.phone',
    'shop.raw.visits.ip',
    'shop.raw.visits_2026.ip',
  ]);
});

test('a second scan changes nothing, whatever was granted or revoked', async () => {
  const { cursor } = await t.changes();
  await owner.query('GRANT USAGE ON SCHEMA raw TO scanner; GRANT SELECT (id) ON raw.people TO scanner');
  expect(await scan(t, url)).toEqual([]);
  await owner.query('REVOKE ALL ON raw.people FROM scanner; REVOKE ALL ON SCHEMA raw FROM scanner');
  expect(await scan(t, url)).toEqual([]);
  expect(await scan(t, url, { schemas: ['marts'] })).toEqual([]);
  expect(await scan(t, url, { schemas: ['mart'] })).toEqual([
    expect.stringMatching(/^shop.mart: error: found no tables/),
  ]);

  await owner.query('REVOKE SELECT ON pg_attribute FROM PUBLIC');
  expect(await attempt(url)).toContain('permission denied');
  await owner.query('GRANT SELECT ON pg_attribute TO PUBLIC');
  expect((await t.changes(cursor)).entries).toEqual([]);
});

test('a view that a refresh has locked keeps its lineage, and holds up no other', async () => {
  await owner.query('BEGIN; REFRESH MATERIALIZED VIEW marts.domains');
  const problems = await scan(t, url).finally(() => owner.query('COMMIT'));
  expect(problems).toEqual([expect.stringMatching(/^shop.marts.domains: warning: locked/)]);
  expect(await sourcesOf(t, 'shop.marts.domains.domain')).toEqual(['shop.marts.Mailing List.To']);
});

test('ALTER TABLE shows up as drift, with its impact', async () => {
  await owner.query('ALTER TABLE raw.people ALTER email DROP NOT NULL, ADD born date; DROP TABLE marts.people');
  await scan(t, url);
  expect(await driftOf(t)).toEqual([
    'COLUMN_ADDED shop.raw.people.born',
    'DATASET_REMOVED shop.marts.people!',
    'NULLABILITY_CHANGED shop.raw.people.email!',
  ]);
  expect(await impactOfDrift(t, 'NULLABILITY_CHANGED')).toEqual({
    'shop.raw.people.email': ['shop.marts.Mailing List.To', 'shop.marts.domains.domain'],
  });
});

test('a changed view replaces its lineage, even with none', async () => {
  const replace = async (query) => {
    await owner.query(`CREATE OR REPLACE VIEW marts."Mailing List" (id, "To", hashed) AS ${query}`);
    await scan(t, url);
    return [
      await sourcesOf(t, dataset(t, 'shop.marts.Mailing List')),
      await sourcesOf(t, 'shop.marts.Mailing List.To'),
    ];
  };
  expect(await replace("SELECT 1, body::varchar(80), '' FROM notes")).toEqual([
    ['shop.raw.notes'],
    ['shop.raw.notes.body'],
  ]);
  expect(await replace("SELECT 1, ''::varchar(80), '' FROM notes")).toEqual([['shop.raw.notes'], []]);
  await replace("SELECT 1, email, '' FROM people");
  expect(await replace("SELECT 1, ''::varchar(80), ''")).toEqual([[], []]);
  expect(await t.tags(column(t, 'shop.marts.domains.domain'))).toEqual([]);
});

test('a dropped schema is removed, and a chosen one only by force', async () => {
  await owner.query(
    'CREATE SCHEMA a CREATE VIEW v AS SELECT email FROM raw.people; CREATE SCHEMA b CREATE TABLE t (x int)',
  );
  await scan(t, url);
  await owner.query('DROP SCHEMA a, b CASCADE');
  const left = async () => (await t.list('datasets')).filter((name) => /^shop\.[ab]\./.test(name));
  await scan(t, url, { schemas: ['b'] });
  expect(await left()).toEqual(['shop.a.v', 'shop.b.t']);
  await scan(t, url, { schemas: ['b'], force: true });
  expect(await left()).toEqual(['shop.a.v']);
  await scan(t, url);
  expect(await left()).toEqual([]);
});

test('TLS is as strict as the URL says', async () => {
  const byName = url.replace('127.0.0.1', 'localhost');
  expect(await attempt(`${url}?sslmode=require`)).toBe('connected');
  expect(await attempt(`${url}?sslmode=verify-ca&sslrootcert=${own.cert}`)).toBe('connected');
  expect(await attempt(`${byName}?sslmode=verify-full&sslrootcert=${own.cert}`)).toBe('connected');
  expect(await attempt(`${url}?sslmode=verify-full&sslrootcert=${own.cert}`)).toContain('does not match');
  expect(await attempt(`${url}?sslmode=require&sslrootcert=${foreign.cert}`)).toContain('self-signed');

  await owner.query('ALTER SYSTEM SET ssl = off');
  await owner.query('SELECT pg_reload_conf()');
  await eventually(async () => (await attempt(`${url}?sslmode=require`)).includes('does not support SSL'));
  expect(await attempt(url)).toBe('connected');
});

test('an interval outlasts an absent server and a refused login, and ends on a signal', async () => {
  const port = await freePort();
  const command = ['scan', url, '--every', '1s', '--schema', 'raw', '-n', 'db', '--url', `http://127.0.0.1:${port}`];
  const running = start(command);
  await running.printed('stderr', 'No server is listening');
  await owner.query('REVOKE CONNECT ON DATABASE shop FROM PUBLIC');
  await running.printed('stderr', 'permission denied for database');
  const late = await startServer({ fresh: false, port });
  await owner.query('GRANT CONNECT ON DATABASE shop TO PUBLIC');
  await running.printed('stdout', 'Ingested 3 events and 1 snapshot.');
  // Definitions that have not changed are not sent again.
  await running.printed('stdout', 'Ingested 1 snapshot.');
  await owner.query('ALTER TABLE raw.people DROP born');
  const api = apiAt(late.url, 'db');
  await eventually(async () => (await driftOf(api)).includes('COLUMN_REMOVED shop.raw.people.born!'));

  const { code, stdout, stderr } = await running.stop('SIGTERM');
  await late.stop();
  expect(code).toBe(0);
  expect(stdout + stderr).not.toContain('w0rd');
});
