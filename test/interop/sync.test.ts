// `headwater sync` on a real PostgreSQL, judged by what a role can then select.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Client } from 'pg';
import { save, start } from '../cli/harness.js';
import { apiAt } from '../support/api.js';
import { useServer } from '../support/server.js';
import { startPostgres } from './postgres.js';

const NAMESPACE = 'postgres://db:5432';
const HOPS = [
  ['raw.people', 'email'],
  ['raw.staged', 'address'],
  ['marts.Dim "x"', 'Contact'],
  ['marts.mailing', 'recipient'],
];

const server = useServer();
let postgres;
let database;
let t;

const column = ([table, name]) => ({ column: { namespace: NAMESPACE, dataset: `shop.${table}`, name } });
const sync = (...words) => start(['sync', ...words, '--url', server.url], postgres.env).finished();

const unenforced = async () =>
  (await t.ask('findings(filter: { kinds: [UNENFORCED] }) { nodes { message } }')).nodes
    .map(({ message }) => message)
    .sort((a, b) => a.localeCompare(b));

/** What a role gets when it tries. */
async function reads(role, selection) {
  await database.query(`SET ROLE ${role}`);
  return database
    .query(`SELECT ${selection}`)
    .then(
      () => true,
      ({ code }) => (code === '42501' ? false : code),
    )
    .finally(() => database.query('RESET ROLE'));
}

beforeAll(async () => {
  postgres = await startPostgres('owner', 'shop');
  const { PGHOST: host, PGPORT: port, PGUSER: user, PGPASSWORD: password } = postgres.env;
  database = new Client({ host, port, user, password, database: 'shop' });
  await database.connect();
  await database.query(`
    CREATE SCHEMA raw; CREATE SCHEMA marts; CREATE ROLE analyst; CREATE ROLE intern; CREATE ROLE support;
    CREATE TABLE raw.people (id int, email text);
    CREATE TABLE raw.staged AS SELECT id, email AS address FROM raw.people;
    CREATE TABLE marts."Dim ""x""" AS SELECT id, address AS "Contact" FROM raw.staged;
    CREATE VIEW marts.mailing AS SELECT id, "Contact" AS recipient, 1 AS unknown_to_lineage FROM marts."Dim ""x""";
    GRANT USAGE ON SCHEMA raw, marts TO PUBLIC;
    GRANT SELECT ON ALL TABLES IN SCHEMA marts TO analyst, support;
    GRANT SELECT (id, recipient) ON marts.mailing TO intern;`);
  t = apiAt(server.url, NAMESPACE);
  for (const [index, [table, name]] of HOPS.slice(1).entries()) {
    const { dataset, name: field } = column(HOPS[index]).column;
    const facets = {
      columnLineage: { fields: { [name]: { inputFields: [{ namespace: NAMESPACE, name: dataset, field }] } } },
    };
    await t.send({ ...t.done(table, 1), outputs: [{ namespace: NAMESPACE, name: `shop.${table}`, facets }] });
  }
  save(
    'headwater-sync.yaml',
    `warehouse: postgres\nnamespace: ${NAMESPACE}\nrules:\n  - tag: pii\n    withholdFrom: [analyst, intern]\n`,
  );
});

afterAll(async () => {
  await database?.end();
  await postgres?.stop();
});

test('a role loses a column three hops below the tagged source, and nothing else', async () => {
  await t.tag(column(HOPS[0]), 'pii');
  const plan = await sync('plan');
  expect(plan).toMatchObject({ code: 2, stderr: 'Restricts 3 columns.\n' });
  expect(await unenforced()).toEqual([
    'analyst can read marts.Dim "x".Contact. Run `headwater sync apply`.',
    'analyst can read marts.mailing.recipient. Run `headwater sync apply`.',
    'intern can read marts.mailing.recipient. Run `headwater sync apply`.',
  ]);
  expect(plan.stdout).toContain('GRANT SELECT ("id", "unknown_to_lineage") ON "marts"."mailing" TO "analyst";');
  expect(await reads('analyst', 'recipient FROM marts.mailing')).toBe(true);

  expect(await sync('apply')).toEqual({ code: 0, stdout: plan.stdout, stderr: 'Restricted 3 columns.\n' });
  for (const [role, selection, allowed] of [
    ['analyst', 'recipient FROM marts.mailing', false],
    ['analyst', '* FROM marts.mailing', false],
    ['analyst', '"Contact" FROM marts."Dim ""x"""', false],
    ['analyst', 'id, unknown_to_lineage FROM marts.mailing', true],
    ['analyst', 'id FROM raw.people', false],
    ['intern', 'recipient FROM marts.mailing', false],
    ['intern', 'id FROM marts.mailing', true],
    ['support', 'recipient FROM marts.mailing', true],
  ]) {
    expect([role, selection, await reads(role, selection)]).toEqual([role, selection, allowed]);
  }
  expect(await sync('apply')).toEqual({ code: 0, stdout: '', stderr: 'Restricted 0 columns.\n' });
  expect(await unenforced()).toEqual([]);
  const journal = await t.ask('journal { size }');
  expect([(await sync('plan')).code, await t.ask('journal { size }')]).toEqual([0, journal]);
});

test('access that a plan cannot take away is an error, and is named', async () => {
  await database.query('GRANT support TO intern; GRANT SELECT (email) ON raw.people TO PUBLIC');
  const { code, stderr } = await sync('apply');
  await database.query('REVOKE support FROM intern; REVOKE SELECT (email) ON raw.people FROM PUBLIC');
  expect(code).toBe(1);
  expect(stderr).toContain('intern can still read marts.mailing.recipient, through support.');
  expect(stderr).toContain('analyst can still read raw.people.email, through PUBLIC.');
});

test('a lift needs the flag, keeps to the cap, and gives back only what was taken', async () => {
  await t.untag(column(HOPS[0]), 'pii');
  await t.tag({ dataset: { namespace: NAMESPACE, name: 'shop.raw.people' } }, 'other');
  expect(await sync('apply')).toMatchObject({
    code: 0,
    stdout: '',
    stderr: expect.stringContaining('--lift would free 3 columns'),
  });
  expect(await sync('apply', '--lift', '--max-lifts', '2')).toMatchObject({ code: 1, stdout: '' });
  expect(await reads('analyst', 'recipient FROM marts.mailing')).toBe(false);

  // The plan is a script that does the same by itself.
  await database.query((await sync('plan', '--lift')).stdout);
  expect([
    await reads('analyst', '* FROM marts.mailing'),
    await reads('intern', 'recipient FROM marts.mailing'),
    await reads('intern', 'unknown_to_lineage FROM marts.mailing'),
    await reads('analyst', 'email FROM raw.people'),
    (await database.query('SELECT FROM headwater.withheld')).rowCount,
  ]).toEqual([true, true, false, false, 0]);
});

test('a tag on a whole table takes the columns that lineage never named too', async () => {
  await t.tag({ dataset: { namespace: NAMESPACE, name: 'shop.marts.mailing' } }, 'pii');
  await sync('apply');
  expect(await reads('analyst', 'unknown_to_lineage FROM marts.mailing')).toBe(false);
});

test('past a blind edge every column is withheld, known or not, until a steward rules the tag out for it', async () => {
  await database.query(`
    CREATE TABLE marts.upload (id int, contact text, unlisted text);
    GRANT SELECT ON marts.upload TO analyst`);
  const schema = { fields: [{ name: 'id' }, { name: 'contact' }] };
  await t.send({
    ...t.done('upload', 1),
    inputs: [{ namespace: NAMESPACE, name: 'shop.raw.people' }],
    outputs: [{ namespace: NAMESPACE, name: 'shop.marts.upload', facets: { schema } }],
  });
  await t.tag(column(HOPS[0]), 'pii');
  const readable = async () => {
    const names = [];
    for (const name of ['id', 'contact', 'unlisted']) {
      if (await reads('analyst', `${name} FROM marts.upload`)) names.push(name);
    }
    return names;
  };
  await sync('apply');
  expect(await readable()).toEqual([]);

  const ruleOut = ['tag', 'rule-out', 'pii', 'shop.marts.upload.id', '--reason', 'a serial number'];
  expect(await start([...ruleOut, '--url', server.url]).finished()).toMatchObject({ code: 0 });
  await sync('apply', '--lift');
  expect(await readable()).toEqual(['id']);
});
