// What `headwater scan` finds moving inside a real database, and what it ends when that is dropped.
import { gunzipSync } from 'node:zlib';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { Client as Postgres } from 'pg';
import { writtenViewsOn } from '../../src/cli/ingest/server-catalog.js';
import { Client } from '../../src/client/client.js';
import { apiAt } from '../support/api.js';
import { startMariadb } from './mariadb.js';
import { startPostgres } from './postgres.js';
import { column, dataset, LOGIN, own, PASSWORD, scan, server, sourcesOf } from './scanning.js';

const jobsOf = async (t) =>
  (await t.ask(`jobs(filter: { namespace: ${t.ns} }) { nodes { name } }`)).nodes.map(({ name }) => name);

describe('PostgreSQL', () => {
  const TRIGGER = 'shop.public.log:trigger:shop.public.people.note';
  let postgres;
  let owner;
  let url;
  let t;

  beforeAll(async () => {
    postgres = await startPostgres('owner', 'shop');
    const { PGHOST: host, PGPORT: port, PGPASSWORD: password } = postgres.env;
    [url, t] = [`postgres://${LOGIN}@${host}:${port}/shop`, apiAt(server.url, `postgres://${host}:${port}`)];
    owner = new Postgres({ host, port, password, user: 'owner', database: 'shop' });
    await owner.connect();
    await owner.query(`
      CREATE ROLE scanner LOGIN PASSWORD '${PASSWORD}';
      CREATE TABLE people (id int, email text, login text GENERATED ALWAYS AS (lower(email)) STORED);
      CREATE TABLE log (id int, who text);
      CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        PERFORM dblink_connect('host=db password=hunter2secret');
        INSERT INTO log VALUES (NEW.id, NEW.email); RETURN NEW; END $$;
      CREATE TRIGGER note AFTER INSERT ON people FOR EACH ROW WHEN (NEW.id > 0) EXECUTE FUNCTION note();
      CREATE FUNCTION link() RETURNS text LANGUAGE plpgsql AS $$ BEGIN RETURN dblink_connect('password=hunter2secret'); END $$;
      CREATE SCHEMA other; CREATE TABLE other.days (day int, ip text) PARTITION BY LIST (day);
      CREATE TABLE other.day_1 PARTITION OF other.days FOR VALUES IN (1);
      CREATE TABLE other.people_archive (who text);
      CREATE PROCEDURE other.archive(name text) LANGUAGE plpgsql AS $$ BEGIN
        EXECUTE format('insert into other.%I select email from %I', name || '_archive', name); END $$;`);
    await scan(t, url);
    await t.tag(column(t, 'shop.public.people.email'), 'pii');
  });

  afterAll(async () => {
    await owner?.end();
    await postgres?.stop();
  });

  test('tags follow a trigger and a generated column, and are possible past dynamic SQL. None of them is a write', async () => {
    expect(await t.list('columns', { tag: 'pii' })).toEqual([
      'shop.public.log.who',
      'shop.public.people.email',
      'shop.public.people.login',
    ]);
    expect(await t.list('columns', { possibleTag: 'pii' })).toEqual(['shop.other.people_archive.who']);
    expect(await t.read(dataset(t, 'shop.public.log'), 'health { lastWrittenAt }')).toEqual({
      health: { lastWrittenAt: null },
    });
  });

  test("a partition's tag reaches its parent, and the cycle does not keep it", async () => {
    const ip = column(t, 'shop.other.day_1.ip');
    await t.tag(ip, 'address');
    expect(await t.list('columns', { tag: 'address' })).toEqual(['shop.other.day_1.ip', 'shop.other.days.ip']);
    await t.untag(ip, 'address');
    expect(await t.list('columns', { tag: 'address' })).toEqual([]);
  });

  test('what another job writes to a view reaches the table under it', async () => {
    await owner.query(
      'CREATE TABLE other.cards (holder text); CREATE VIEW other.wallet AS SELECT holder AS who FROM other.cards',
    );
    const [{ dataset: input }, { dataset: output }] = [dataset(t, 'shop.other.days'), dataset(t, 'shop.other.wallet')];
    const sql = { query: 'insert into other.wallet (who) select ip from other.days', dialect: 'postgres' };
    const job = { namespace: 'loader', name: 'wallets', facets: { sql } };
    await t.sendOne({ eventTime: new Date().toISOString(), job, inputs: [input], outputs: [output] });
    await server.parsed();
    await scan(t, url, { writtenViews: writtenViewsOn(new Client({ url: server.url })) });
    expect(await sourcesOf(t, 'shop.other.cards.holder')).toEqual(['shop.other.wallet.who']);
  });

  test('a secret in a body is not stored', async () => {
    const journal = String(gunzipSync(await (await fetch(`${server.url}/api/v1/journal`)).arrayBuffer()));
    expect(journal).toContain('dblink_connect');
    expect(journal).not.toContain('hunter2secret');
  });

  test('a trigger ends with the first scan that is sure of its absence, and its rows keep their tags', async () => {
    await owner.query('BEGIN; LOCK people');
    const problems = await scan(t, url).finally(() => owner.query('COMMIT'));
    expect(problems).toContainEqual(expect.stringMatching(/^shop.public.people.note.*: warning: locked/));
    await owner.query('DROP TRIGGER note ON people');
    await scan(t, url, { schemas: ['other'] });
    expect(await jobsOf(t)).toContain(TRIGGER);
    await scan(t, url);
    expect(await jobsOf(t)).not.toContain(TRIGGER);
    expect(await sourcesOf(t, dataset(t, 'shop.public.log'))).toEqual([]);
    expect(await t.tags(column(t, 'shop.public.log.who'))).toEqual(['pii']);
  });
});

describe('MariaDB', () => {
  let mariadb;
  afterAll(() => mariadb?.stop());

  test('tags follow what the grants show, and a lost grant ends nothing', async () => {
    mariadb = await startMariadb(own);
    const [url, t] = [
      `mysql://${LOGIN}@127.0.0.1:${mariadb.port}/shop`,
      apiAt(server.url, `mysql://127.0.0.1:${mariadb.port}`),
    ];
    await mariadb.run(`
      CREATE DATABASE shop; USE shop;
      CREATE TABLE people (id int PRIMARY KEY, email varchar(80) UNIQUE, login text AS (lower(email)), copy text DEFAULT (email), note text DEFAULT 'a \`b\`');
      CREATE TABLE log (id int, who text); CREATE TABLE export (who text, n int); CREATE TABLE nightly (who text);
      CREATE TABLE visits (email varchar(80), FOREIGN KEY (email) REFERENCES people (email) ON UPDATE CASCADE);
      CREATE TRIGGER note AFTER INSERT ON people FOR EACH ROW BEGIN IF NEW.id > 0 THEN INSERT INTO log VALUES (NEW.id, NEW.email); END IF; END;
      CREATE FUNCTION email_of(person int) RETURNS varchar(80) READS SQL DATA RETURN (SELECT email FROM people WHERE id = person);
      CREATE PROCEDURE export_one(IN person int) BEGIN DECLARE found text; SET found = email_of(person); INSERT INTO export VALUES (found, person); END;
      CREATE EVENT nightly ON SCHEDULE EVERY 1 DAY DO INSERT INTO nightly SELECT who FROM log;
      CREATE VIEW first AS SELECT email_of(1) AS who;
      CREATE USER scanner IDENTIFIED BY '${PASSWORD}';
      GRANT SELECT, SHOW VIEW, TRIGGER, EXECUTE, EVENT ON shop.* TO scanner; GRANT SELECT ON mysql.proc TO scanner`);
    expect(await scan(t, url)).toEqual([]);
    await t.tag(column(t, 'shop.people.email'), 'pii');
    const reached = [
      'export.who',
      'first.who',
      'log.who',
      'nightly.who',
      'people.copy',
      'people.email',
      'people.login',
      'visits.email',
    ];
    expect(await t.list('columns', { tag: 'pii' })).toEqual(reached.map((name) => `shop.${name}`));
    expect(await t.list('columns', { possibleTag: 'pii' })).toEqual([]);

    const { cursor } = await t.changes();
    await mariadb.run('REVOKE SELECT ON mysql.proc FROM scanner');
    expect(await scan(t, url)).toEqual([expect.stringContaining('the body is hidden')]);
    await mariadb.run('REVOKE TRIGGER, EXECUTE, EVENT ON shop.* FROM scanner');
    expect(await scan(t, url)).toContainEqual(expect.stringContaining('the grants may hide triggers'));
    expect((await t.changes(cursor)).entries).toEqual([]);

    await mariadb.run('GRANT TRIGGER, EXECUTE, EVENT ON shop.* TO scanner; DROP PROCEDURE shop.export_one');
    await scan(t, url);
    expect(await sourcesOf(t, dataset(t, 'shop.export'))).toEqual([]);
  }, 60_000);
});
