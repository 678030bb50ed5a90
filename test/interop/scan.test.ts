// `headwater scan` on a real PostgreSQL and a real MariaDB, as a role that can read no rows.
import { execFileSync } from 'node:child_process';
import { chownSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { createConnection } from 'mysql2/promise';
import { Client as Postgres } from 'pg';
import { readAddress } from '../../ingestors/database/address.js';
import { Scanner } from '../../ingestors/database/scanner.js';
import { isRecord } from '../../ingestors/files/entries.js';
import { freePort } from '../../src/neo4j/embedded/free-port.js';
import { start } from '../cli/harness.js';
import { apiAt, eventually } from '../support/api.js';
import { startServer, useServer } from '../support/server.js';
import { startMariadb } from './mariadb.js';
import { startPostgres, unprivilegedAccount } from './postgres.js';

const PASSWORD = 'pa/ss@w0rd';
const LOGIN = `scanner:${encodeURIComponent(PASSWORD)}`;

const server = useServer();
const certificates = mkdtempSync(join(tmpdir(), 'headwater-certificates-'));
afterAll(() => rmSync(certificates, { recursive: true }));

function selfSigned(name) {
  const account = unprivilegedAccount();
  if (account) chownSync(certificates, account.uid, account.gid);
  const [cert, key] = [join(certificates, `${name}.crt`), join(certificates, `${name}.key`)];
  const request = 'req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=localhost'.split(' ');
  execFileSync('openssl', [...request, '-out', cert, '-keyout', key], { ...account, stdio: 'pipe' });
  return { cert, key };
}

const [own, foreign] = [selfSigned('own'), selfSigned('foreign')];

/** Scans in this process, and returns the problems. */
async function scan(t, url, options = {}) {
  const { snapshots, events } = await new Scanner(readAddress(url, {}), { namespace: t.namespace, ...options }).scan();
  for (const { json } of [...snapshots, ...events].filter(isRecord)) {
    const record = JSON.parse(json);
    const { status } = await t.post(
      record.takenAt ? `/api/v1/snapshots?force=${Boolean(options.force)}` : '/api/v1/lineage',
      record,
    );
    expect(status).toBe(201);
  }
  await server.parsed?.();
  return snapshots
    .filter((entry) => !isRecord(entry))
    .map(({ kind, where, message }) => `${where}: ${kind}: ${message}`);
}

/** The error, or `connected`. */
const attempt = (url) =>
  new Scanner(readAddress(url, {})).scan().then(
    () => 'connected',
    ({ message }) => message,
  );

const dataset = (t, name) => ({ dataset: { namespace: t.namespace, name } });
function column(t, path) {
  const dot = path.lastIndexOf('.');
  return { column: { namespace: t.namespace, dataset: path.slice(0, dot), name: path.slice(dot + 1) } };
}
const described = (t, name) =>
  t.read(dataset(t, name), 'kind description columns { nodes { name type nullable description } }');
const driftOf = async (t) => (await t.drift()).map((entry) => entry.replace(/^\S+ /, '')).sort();
const sourcesOf = async (t, asset) =>
  (await t.lineage(asset.dataset ? asset : column(t, asset), 'UPSTREAM', { depth: 1 })).names;

async function impactOfDrift(t, kind) {
  const { nodes } = await t.ask(`drift(filter: { namespace: ${t.ns}, kinds: [${kind}] }) {
    nodes { column { name dataset { name } } impact { columns { nodes { column { name dataset { name } } } } } } }`);
  const nameOf = ({ column }) => `${column.dataset.name}.${column.name}`;
  return Object.fromEntries(nodes.map((change) => [nameOf(change), change.impact.columns.nodes.map(nameOf).sort()]));
}

describe('PostgreSQL', () => {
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
    await running.printed('stdout', 'Ingested 2 events and 1 snapshot.');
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
});

describe('MariaDB', () => {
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
      expect.stringMatching(/^my_shop.mailing: warning: the definition is hidden.*\n$/),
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
    await grantOnly('REFERENCES ON *.*', VIEW);
    expect(await scan(t, url)).toEqual([]);
    expect(await sourcesOf(t, dataset(t, 'my_shop.mailing'))).toEqual(['crm.leads', 'my_shop.people']);
    expect(await sourcesOf(t, 'my_shop.mailing.recipient')).toEqual(['my_shop.people.email']);
    expect(await sourcesOf(t, 'my_shop.mailing.year')).toEqual(['my_shop.people.born']);
    expect(await sourcesOf(t, 'my_shop.mailing.source')).toEqual(['crm.leads.source']);
  });

  test.each([
    ['another schema', ['REFERENCES ON my_shop.*', VIEW], /^$/],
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
      CREATE ROLE looker; GRANT REFERENCES ON \`my\\_%\`.* TO looker; GRANT looker TO scanner; SET DEFAULT ROLE looker FOR scanner;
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
});
