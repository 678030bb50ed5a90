// `headwater scan` on a real MariaDB, as a user who can read no rows.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { createConnection } from 'mysql2/promise';
import { start } from '../cli/harness.js';
import { apiAt } from '../support/api.js';
import { startMariadb } from './mariadb.js';
import {
  attempt,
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

let mariadb;
let url;
let t;
/** Leaves the scanner with only these. */
const grantOnly = (...grants) =>
  mariadb.run(
    ['REVOKE ALL PRIVILEGES, GRANT OPTION FROM scanner', ...grants.map((grant) => `GRANT ${grant} TO scanner`)].join(
      ';',
    ),
  );
const PROGRAMS = 'TRIGGER, EXECUTE, EVENT';
const VIEW = 'SELECT, SHOW VIEW ON my_shop.mailing';

beforeAll(async () => {
  mariadb = await startMariadb(own);
  url = `mysql://${LOGIN}@127.0.0.1:${mariadb.port}`;
  t = apiAt(server.url, `mysql://127.0.0.1:${mariadb.port}`);
  await mariadb.run(`
    CREATE USER scanner IDENTIFIED BY '${PASSWORD}';
    CREATE DATABASE crm; CREATE TABLE crm.leads (id int, source text);
    CREATE DATABASE my_shop CHARACTER SET utf8mb4; USE my_shop;
    CREATE TABLE people (id int PRIMARY KEY, email varchar(80) NOT NULL COMMENT 'Größe: 80', born date) COMMENT 'Who buys';
    CREATE TABLE orders (id int, total decimal(8, 2));
    CREATE VIEW mailing AS SELECT p.email AS recipient, extract(YEAR FROM p.born) AS year, source
      FROM people p, crm.leads WHERE p.id = leads.id;
    SET GLOBAL sql_select_limit = 2`);
});

afterAll(() => mariadb?.stop());

test('a user who can read no rows sends every table, and is told what the views need', async () => {
  await grantOnly('REFERENCES ON my_shop.*');
  const scanner = await createConnection({
    host: '127.0.0.1',
    port: mariadb.port,
    user: 'scanner',
    password: PASSWORD,
  });
  await expect(scanner.query('SELECT * FROM my_shop.people')).rejects.toThrow('denied');
  await scanner.end();

  const command = ['scan', `${url.replace(LOGIN, 'scanner')}/my_shop`, '--url', server.url];
  const { code, stdout, stderr } = await start(command, { MYSQL_PWD: PASSWORD }).finished();
  expect([code, stderr]).toEqual([
    0,
    expect.stringMatching(
      /^my_shop.mailing: warning: the definition is hidden.*\nmy_shop: warning: the grants may hide triggers.*\n$/,
    ),
  ]);
  expect(stdout).toContain(`Found 2 tables, 1 view and 8 columns in ${t.namespace}`);
  expect(await described(t, 'my_shop.people')).toEqual({
    kind: 'TABLE',
    description: 'Who buys',
    columns: {
      nodes: [
        { name: 'id', type: 'int(11)', nullable: false, description: null },
        { name: 'email', type: 'varchar(80)', nullable: false, description: 'Größe: 80' },
        { name: 'born', type: 'date', nullable: true, description: null },
      ],
    },
  });
  expect(await described(t, 'my_shop.mailing')).toMatchObject({ kind: 'VIEW', description: null });
});

test('views give lineage, across schemas', async () => {
  await grantOnly(`REFERENCES, ${PROGRAMS} ON *.*`, VIEW);
  expect(await scan(t, url)).toEqual([]);
  expect(await sourcesOf(t, dataset(t, 'my_shop.mailing'))).toEqual(['crm.leads', 'my_shop.people']);
  expect(await sourcesOf(t, 'my_shop.mailing.recipient')).toEqual(['my_shop.people.email']);
  expect(await sourcesOf(t, 'my_shop.mailing.year')).toEqual(['my_shop.people.born']);
  expect(await sourcesOf(t, 'my_shop.mailing.source')).toEqual(['crm.leads.source']);
});

test.each([
  ['another schema', [`REFERENCES, ${PROGRAMS} ON my_shop.*`, VIEW], /^$/],
  ['a view', ['REFERENCES ON *.*'], 'my_shop.mailing: warning: the definition is hidden'],
  ['a table', ['REFERENCES ON my_shop.people'], 'my_shop: warning: the grants may hide tables'],
  ['a column', ['SELECT (id, email) ON my_shop.people'], 'my_shop.people: warning: the grants may hide columns'],
  ['all columns but one', ['SHOW VIEW ON my_shop.*', 'SELECT (id) ON my_shop.people'], 'may hide columns'],
  [
    'a schema, to a weaker grant that comes first',
    ['REFERENCES ON `my%`.*', 'CREATE TEMPORARY TABLES ON my_shop.*', 'SELECT (id) ON my_shop.people'],
    'may hide tables',
  ],
  ['everything', [], 'error: found no tables, and removed none'],
])('a user who loses sight of %s removes nothing, even by force', async (_name, grants, problem) => {
  const { cursor } = await t.changes();
  await grantOnly(...grants);
  const problems = await scan(t, url, { force: true });
  await scan(t, url, { schemas: ['my_shop', 'crm'], force: true });
  expect((await t.changes(cursor)).entries).toEqual([]);
  expect(problems.join('\n')).toMatch(problem);
});

test('ALTER TABLE shows up as drift with its impact, through a role and a wildcard', async () => {
  await grantOnly(VIEW);
  await mariadb.run(`
    CREATE ROLE looker; GRANT REFERENCES, ${PROGRAMS} ON \`my\\_%\`.* TO looker; GRANT looker TO scanner; SET DEFAULT ROLE looker FOR scanner;
    ALTER TABLE people DROP born, MODIFY id bigint; DROP TABLE orders`);
  expect(await scan(t, url)).toEqual([
    expect.stringMatching(/^my_shop.mailing: warning: the database lists no columns/),
  ]);
  expect(await driftOf(t)).toEqual([
    'COLUMN_REMOVED my_shop.people.born!',
    'DATASET_REMOVED my_shop.orders!',
    'TYPE_CHANGED my_shop.people.id',
  ]);
  expect(await impactOfDrift(t, 'COLUMN_REMOVED')).toEqual({ 'my_shop.people.born': ['my_shop.mailing.year'] });
});

test('a user who sees the whole server notices a dropped schema', async () => {
  await grantOnly('REFERENCES ON *.*');
  await mariadb.run('DROP DATABASE crm');
  await scan(t, url);
  expect(await t.list('datasets')).toEqual(['my_shop.mailing', 'my_shop.people']);
});

test('TLS is as strict as the URL says', async () => {
  await mariadb.run('ALTER USER scanner REQUIRE SSL');
  const byName = url.replace('127.0.0.1', 'localhost');
  expect(await attempt(url)).toBe('connected');
  expect(await attempt(`${url}?ssl-mode=DISABLED`)).toContain('Access denied');
  expect(await attempt(`${byName}?ssl-mode=VERIFY_IDENTITY&ssl-ca=${own.cert}`)).toBe('connected');
  expect(await attempt(`${url}?ssl-mode=VERIFY_IDENTITY&ssl-ca=${own.cert}`)).toContain('not its IP address');
  expect(await attempt(`${url}?ssl-mode=VERIFY_CA&ssl-ca=${foreign.cert}`)).toContain('self-signed');
});

test('a server without TLS is refused only where the URL requires it', async () => {
  const plain = await startMariadb();
  try {
    await plain.run(`CREATE USER scanner IDENTIFIED BY '${PASSWORD}'`);
    const address = `mysql://${LOGIN}@127.0.0.1:${plain.port}`;
    expect(await attempt(address)).toBe('connected');
    expect(await attempt(`mysql://${LOGIN}@/?socket=${plain.socketPath}`)).toBe('connected');
    expect(await attempt(`${address}?ssl-mode=REQUIRED`)).toContain('does not support secure');
  } finally {
    await plain.stop();
  }
});
