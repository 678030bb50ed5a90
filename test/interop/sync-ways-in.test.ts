// The ways around a revoked grant. The server knows only the source's tag, and a role logs in and tries each way.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import { Client } from 'pg';
import { save, start } from '../cli/harness.js';
import { apiAt, eventually } from '../support/api.js';
import { useServer } from '../support/server.js';
import { startPostgres } from './postgres.js';
import { useProducers } from './producer.js';

const NAMESPACE = 'postgres://db:5432';
const MARKER = 'ann@example.com';
const PASSWORD = 'the-same-for-all';

const server = useServer();
const producers = useProducers();
let postgres;
let t;

const column = (table, name) => ({ column: { namespace: NAMESPACE, dataset: `shop.${table}`, name } });
const envOf = (user) => ({ ...postgres.env, ...(user !== 'admin' && { PGUSER: user, PGPASSWORD: PASSWORD }) });
const running = (words, user = 'builder') => start(['sync', ...words, '--url', server.url], envOf(user));
const sync = (words = ['apply'], user?) => running(words, user).finished();
const rules = (tag = 'pii', more = '') =>
  save(
    'headwater-sync.yaml',
    `warehouse: postgres\nnamespace: ${NAMESPACE}\nrules: [{ tag: "${tag}", withholdFrom: [analyst] }]\n${more}`,
  );

async function as(user, sql) {
  const { PGHOST: host, PGPORT: port, PGPASSWORD: password } = envOf(user);
  const client = new Client({ host, port, user, password, database: 'shop' });
  await client.connect();
  return client.query(sql).finally(() => client.end());
}

/** What the analyst gets: `marker`, other `rows`, or `denied`. */
const gets = (sql) =>
  as('analyst', sql).then(
    (result) => (JSON.stringify([result].flat().at(-1).rows).includes(MARKER) ? 'marker' : 'rows'),
    (error) => (error.code === '42501' ? 'denied' : Promise.reject(error)),
  );

const WAREHOUSE = `
  CREATE TABLE raw.people (id int, email text, city text);
  INSERT INTO raw.people VALUES (1, '${MARKER}', 'Oslo');
  CREATE TABLE raw.visits (id int, email text) PARTITION BY RANGE (id);
  CREATE TABLE raw.visits_1 PARTITION OF raw.visits FOR VALUES FROM (0) TO (10);
  INSERT INTO raw.visits VALUES (1, '${MARKER}');`;

async function reset() {
  await as(
    'admin',
    `DROP SCHEMA IF EXISTS raw, marts, private, headwater CASCADE; DROP OWNED BY support; REVOKE support, builder, pg_read_all_data FROM analyst;
    ALTER ROLE analyst INHERIT NOCREATEROLE; GRANT CREATE ON DATABASE shop TO builder`,
  );
  await as(
    'builder',
    `CREATE SCHEMA raw; CREATE SCHEMA marts; CREATE SCHEMA private; GRANT USAGE ON SCHEMA raw, marts TO PUBLIC;
    ALTER DEFAULT PRIVILEGES IN SCHEMA raw, marts GRANT SELECT ON TABLES TO analyst; ${WAREHOUSE}`,
  );
  rules();
}

beforeAll(async () => {
  postgres = await startPostgres('admin', 'shop');
  const logins = ['builder', 'analyst'].map((role) => `CREATE ROLE ${role} LOGIN PASSWORD '${PASSWORD}';`);
  await as('admin', `${logins.join(' ')} CREATE ROLE support`);
  await reset();
  t = apiAt(server.url, NAMESPACE);
  await t.send(t.snapshot(1, { 'shop.raw.people': 'id email city', 'shop.raw.visits_1': 'id email' }));
  await t.tag([column('raw.people', 'email'), column('raw.visits_1', 'email')], 'pii');
});
afterEach(reset);
afterAll(() => postgres?.stop());

const definer = (name, body, returns = 'text') =>
  `CREATE FUNCTION ${name} RETURNS ${returns} LANGUAGE sql SECURITY DEFINER AS $$${body}$$;`;

test('what the database makes from a tagged column is withheld, and no more', async () => {
  await as(
    'builder',
    `ALTER TABLE raw.people ADD login text GENERATED ALWAYS AS (lower(email)) STORED, ADD town text GENERATED ALWAYS AS (upper(city)) STORED;
    CREATE VIEW marts.v AS SELECT id, 'to: ' || login AS line, md5(email) AS hash, email IS NULL AS lacks, to_jsonb(p) AS whole FROM raw.people p;
    CREATE MATERIALIZED VIEW marts.m AS SELECT id, max(line) AS last, count(line) FROM marts.v GROUP BY id;
    CREATE TABLE raw.child (note text) INHERITS (raw.people);
    INSERT INTO raw.child (id, email) VALUES (2, '${MARKER}');
    ${definer('private.contact(int)', 'SELECT email FROM raw.people WHERE id = $1')}
    ${definer('private.contacts()', 'SELECT id, email FROM raw.people', 'TABLE (id int, mail text)')}
    ${definer('marts.headcount()', 'SELECT count(email) FROM raw.people', 'bigint')}
    CREATE VIEW marts.called AS SELECT 1 AS id, private.contact(1) AS contact;
    CREATE VIEW marts.listed AS SELECT * FROM private.contacts();`,
  );
  const leaks = [
    'email FROM raw.people',
    'login FROM raw.people',
    'email FROM raw.visits',
    'email FROM raw.child',
    'line FROM marts.v',
    'whole FROM marts.v',
    'last FROM marts.m',
    'contact FROM marts.called',
    'mail FROM marts.listed',
  ];
  const harmless = [
    'id, city, town FROM raw.people',
    'id FROM raw.visits',
    'note FROM raw.child',
    'id, hash, lacks FROM marts.v',
    'id, count FROM marts.m',
    'id FROM marts.called',
    'id FROM marts.listed',
    'marts.headcount()',
  ];
  const tried = async (list) => Promise.all(list.map(async (one) => [one, await gets(`SELECT ${one}`)]));
  expect(await tried(leaks)).toEqual(leaks.map((one) => [one, 'marker']));
  expect(await sync()).toMatchObject({ code: 0, stderr: expect.stringMatching(/^Restricted \d+ columns.\n$/) });
  expect(await tried(leaks)).toEqual(leaks.map((one) => [one, 'denied']));
  expect(await tried(harmless)).toEqual(harmless.map((one) => [one, 'rows']));
});

test.each([
  [
    'ALTER ROLE analyst NOINHERIT; GRANT support TO analyst; GRANT SELECT ON raw.people TO support',
    'SET ROLE support; SELECT email FROM raw.people',
    'analyst can still read raw.people.email, through SET ROLE support.',
  ],
  [
    'GRANT SELECT ON raw.visits TO PUBLIC',
    'SELECT email FROM raw.visits',
    'analyst can still read raw.visits.email, through PUBLIC.',
  ],
  [
    'ALTER ROLE analyst NOINHERIT; GRANT builder TO analyst',
    'SET ROLE builder; SELECT email FROM raw.people',
    'analyst can still read raw.people.email, through its owner, SET ROLE builder.',
  ],
  [
    'CREATE VIEW marts.others AS SELECT email FROM raw.people; GRANT SELECT ON marts.others TO analyst',
    'SELECT email FROM marts.others',
    'analyst can still read marts.others.email, through a grant that only admin can revoke.',
  ],
  [
    'GRANT SELECT ON raw.people TO analyst WITH GRANT OPTION',
    'SELECT email FROM raw.people',
    'analyst can still read raw.people.email, through a grant WITH GRANT OPTION.',
  ],
  [
    'GRANT pg_read_all_data TO analyst',
    'SELECT email FROM raw.people',
    'analyst can still read every column, through pg_read_all_data.',
  ],
  [
    definer('marts.contact(int)', 'SELECT email FROM raw.people WHERE id = $1'),
    'SELECT marts.contact(1)',
    'analyst can call marts.contact(integer), which runs as admin and gives out pii.',
  ],
  [
    `CREATE FUNCTION marts.run(q text) RETURNS text LANGUAGE plpgsql SECURITY DEFINER AS $$DECLARE r text; BEGIN EXECUTE q INTO r; RETURN r; END$$`,
    "SELECT marts.run('SELECT email FROM raw.people')",
    'analyst can call marts.run(text), which runs as admin and cannot be followed.',
  ],
  [
    'CREATE PROCEDURE marts.fetch_one(INOUT r text) LANGUAGE sql SECURITY DEFINER AS $$SELECT email FROM raw.people$$',
    'CALL marts.fetch_one(NULL)',
    'analyst can call marts.fetch_one(text), which runs as admin and gives out pii.',
  ],
])('a way that a plan cannot close is named: %s', async (setUp, attempt, named) => {
  await as('admin', setUp);
  expect(await sync()).toMatchObject({ code: 1, stderr: expect.stringContaining(named) });
  expect(await gets(attempt)).toBe('marker');
});

test('a trusted function is no way in, and neither is a column that a steward has blocked', async () => {
  await as(
    'builder',
    `CREATE FUNCTION marts.run(q text) RETURNS void LANGUAGE plpgsql SECURITY DEFINER AS $$BEGIN EXECUTE q; END$$;
    CREATE VIEW marts.domains AS SELECT split_part(email, '@', 2) AS domain FROM raw.people`,
  );
  await t.send(t.snapshot(2, { 'shop.marts.domains': 'domain' }));
  await t.mutate(
    `tagsBlock(assets: [${t.of(column('marts.domains', 'domain'))}], tags: ["pii"], reason: "No person.")`,
  );
  rules('pii', 'trustedFunctions: [marts.run]');
  expect([(await sync()).code, await gets('SELECT domain FROM marts.domains')]).toEqual([0, 'rows']);
});

test("the tables' owner can restrict with no other right, and is told what that lacks", async () => {
  await as('admin', 'REVOKE CREATE ON DATABASE shop FROM builder');
  expect(await sync()).toMatchObject({ code: 0, stderr: expect.stringContaining('--lift cannot give back') });
  expect(await gets('SELECT email FROM raw.people')).toBe('denied');
});

test('a rule on a tier covers the tags that imply it, and one on an unknown tag is an error', async () => {
  rules('pll');
  expect(await sync()).toMatchObject({ code: 1, stderr: expect.stringContaining('The server has no tag pll.') });
  await t.mutate('policyApply(policy: { tiers: ["low", "mid", "top"], tags: { pii: { tier: "mid" } } })');
  rules('tier:top');
  expect([(await sync()).code, await gets('SELECT email FROM raw.people')]).toEqual([0, 'marker']);
  rules('tier:low');
  expect([(await sync()).code, await gets('SELECT email FROM raw.people')]).toEqual([0, 'denied']);
});

test('the hook restricts a rebuilt table as its build commits, though the grants come after it', async () => {
  await sync();
  await as(
    'builder',
    `BEGIN; CREATE TABLE raw.next AS SELECT *, email AS copy FROM raw.people; DROP TABLE raw.people; ALTER TABLE raw.next RENAME TO people;
    SELECT headwater.protect('"shop"."raw"."people"'); GRANT SELECT ON raw.people TO analyst; COMMIT`,
  );
  const got = await Promise.all(['email', 'copy', 'id, city'].map((list) => gets(`SELECT ${list} FROM raw.people`)));
  expect([got, (await sync(['plan'])).code]).toEqual([['denied', 'denied', 'rows'], 0]);
});

test('with the hook, a table that dbt builds again stays restricted, and neither ingest nor scan makes a job of it', async () => {
  const { PGPORT: port } = postgres.env;
  const output = { type: 'postgres', host: '127.0.0.1', port: Number(port), user: 'builder', password: PASSWORD };
  const models = { '+grants': { select: ['analyst'] }, '+post-hook': "select headwater.protect('{{ this }}')" };
  const files = {
    'dbt_project.yml': JSON.stringify({ name: 'shop', profile: 'shop', models }),
    'profiles.yml': JSON.stringify({
      shop: { target: 'prod', outputs: { prod: { ...output, dbname: 'shop', schema: 'marts' } } },
    }),
    'models/mailing.sql': "{{ config(materialized='table') }} select id, email from raw.people",
  };
  mkdirSync(join(producers.home, 'models'));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(producers.home, name), text);
  await as('builder', 'CREATE TABLE marts.mailing AS SELECT id, email FROM raw.people');
  await t.send(t.snapshot(2, { 'shop.marts.mailing': 'id email' }));
  await t.tag(column('marts.mailing', 'email'), 'pii');
  await sync();

  await producers.run('dbt', ['run'], {});
  expect([await gets('SELECT email FROM marts.mailing'), await gets('SELECT id FROM marts.mailing')]).toEqual([
    'denied',
    'rows',
  ]);
  const loads = [
    ['ingest', 'dbt', join(producers.home, 'target'), '--namespace', 'postgres://copy:5432'],
    ['scan', `postgres://builder@127.0.0.1:${port}/shop`],
  ];
  for (const words of loads) {
    expect(await start([...words, '--url', server.url], envOf('builder')).finished()).toMatchObject({ code: 0 });
  }
  const { nodes } = await t.ask('jobs { nodes { name } }');
  expect(nodes.map(({ name }) => name).filter((name) => /mailing|headwater/.test(name))).toEqual([
    'shop.marts.shop.mailing',
  ]);
});

test('watch applies a new tag at once, and takes away a grant that has come back', async () => {
  const byFeed = running(['watch', '--every', '3600']);
  await eventually(async () => (await gets('SELECT email FROM raw.people')) === 'denied');
  await t.tag(column('raw.people', 'city'), 'pii');
  await eventually(async () => (await gets('SELECT city FROM raw.people')) === 'denied');
  await byFeed.stop('SIGTERM');

  const byClock = running(['watch', '--every', '1']);
  await byClock.printed('stderr', 'Watching');
  await as('builder', 'GRANT SELECT ON raw.people TO analyst');
  await byClock.printed('stdout', 'REVOKE SELECT ON "raw"."people" FROM "analyst";');
  expect(await gets('SELECT email FROM raw.people')).toBe('denied');
});

test('a materialized view over dynamic SQL is withheld, unless its function is trusted', async () => {
  await as(
    'builder',
    `CREATE FUNCTION private.fetch(place text) RETURNS SETOF text LANGUAGE plpgsql AS $$ BEGIN RETURN QUERY EXECUTE 'SELECT email FROM ' || place; END $$;
    CREATE MATERIALIZED VIEW marts.kept AS SELECT private.fetch('raw.peo' || 'ple') AS line`,
  );
  expect(await gets('SELECT line FROM marts.kept')).toBe('marker');
  rules('pii', 'trustedFunctions: [private.fetch]');
  expect((await sync(['plan'])).stdout).not.toContain('"kept"');
  rules();
  expect([(await sync()).code, await gets('SELECT line FROM marts.kept')]).toEqual([0, 'denied']);
});

test("only sync's own function in the schema headwater is taken on trust", async () => {
  await sync();
  await as('builder', definer('headwater.peek()', 'SELECT email FROM raw.people'));
  expect(await gets('SELECT headwater.peek()')).toBe('marker');
  expect(await sync()).toMatchObject({ code: 1, stderr: expect.stringContaining('headwater.peek()') });
});
