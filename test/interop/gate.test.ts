// The gate judges pull requests to a dbt project. Each is also built by real dbt in a copy of the database, to see what it does.
import { spawn } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Client as Postgres } from 'pg';
import { packagePath } from '../../src/base/package-root.js';
import { readChange } from '../../src/cli/gate/change/index.js';
import { runCheck } from '../../src/cli/gate/check.js';
import { Client } from '../../src/client/client.js';
import { ingest } from '../ingestors/formats/dbt/target.js';
import { withSql } from '../support/facts.js';
import { governed } from '../support/governance.js';
import { useServer } from '../support/server.js';
import { generated, HARMFUL, HARMLESS } from './gate/changes.js';
import { DASHBOARD, LEDGER, MARKER, NEW_ROWS, newProject, WAREHOUSE, writeProject } from './gate/project.js';
import { startPostgres } from './postgres.js';
import { useProducers } from './producer.js';

const CHANGES = Number(process.env.HEADWATER_GATE_CHANGES ?? 8);
const SEED = Number(process.env.HEADWATER_GATE_SEED ?? 0);
const COMPILE = {
  prod: ['--target', 'prod'],
  dev: [],
  slim: ['--select', 'state:modified+', '--defer', '--state', 'state'],
};

const [server, producers] = [useServer(), useProducers()];
let postgres;
let runner;
let answers;
let t;

async function dbt(...args) {
  runner.stdin.write(`${JSON.stringify(args)}\n`);
  return JSON.parse((await answers.next()).value);
}

async function inDatabase(database, work) {
  const { PGHOST: host, PGPORT: port, PGUSER: user, PGPASSWORD: password } = postgres.env;
  const client = new Postgres({ host, port, user, password, database });
  await client.connect();
  return work(async (sql) => (await client.query(sql)).rows).finally(() => client.end());
}

function checkOut(edit) {
  const project = newProject();
  const description = edit(project);
  writeProject(producers.home, project, postgres.env);
  return description;
}

async function release(target = 'prod') {
  expect([
    await dbt('build', '--target', target),
    await dbt('docs', 'generate', '--no-compile', '--target', target),
  ]).toEqual([[], []]);
  await ingest(server.url, join(producers.home, 'target'), {
    namespace: undefined,
    environment: {},
    jobNames: 'build',
  });
  await server.parsed();
  if (target === 'prod') {
    cpSync(join(producers.home, 'target', 'manifest.json'), join(producers.home, 'state', 'manifest.json'));
  }
}

async function judge(mode) {
  // A project that does not compile never reaches the gate.
  if ((await dbt('compile', ...COMPILE[mode])).length > 0) {
    return { verdict: 'FAIL', remarks: ['It does not compile.'] };
  }
  const client = new Client({ url: server.url });
  const { verdict, remarks } = await runCheck(client, await readChange(client, [producers.home], {}), { dryRun: true });
  return { verdict, remarks: remarks.filter((one) => one.verdict !== 'PASS').map(({ message }) => message) };
}

/** Builds the project in a copy of production, runs what reads it from outside, and looks for personal values in the exports. */
async function harmDone() {
  await inDatabase('postgres', async (query) => {
    await query('drop database if exists copy with (force)');
    await query("select pg_terminate_backend(pid, 5000) from pg_stat_activity where datname = 'shop'");
    await query('create database copy template shop');
  });
  await inDatabase('copy', (query) => query(NEW_ROWS));
  const errors = await dbt('build', '--target', 'copy', '--target-path', 'built');
  if (errors.length > 0) return errors;
  const { nodes } = JSON.parse(readFileSync(join(producers.home, 'built', 'manifest.json'), 'utf8'));
  const stale = nodes['model.shop.countries'] ? [] : ['The ledger reads a table that is no longer built.'];
  return inDatabase('copy', async (query) => {
    const harms = [...stale];
    // A view fails only when it is read.
    const views = await query(
      "select table_schema || '.' || table_name as name from information_schema.views where table_schema like 'analytics%'",
    );
    const reads = views.map(({ name }) => `select t::text from ${name} t`);
    for (const sql of [LEDGER, DASHBOARD, ...reads]) await query(sql).catch(({ message }) => harms.push(message));
    for (const { name } of await query(
      "select table_name as name from information_schema.tables where table_schema = 'analytics_export'",
    )) {
      const leaks = await query(`select from analytics_export.${name} t where t::text ilike '%${MARKER}%'`);
      if (leaks.length > 0) harms.push(`${name} has personal values.`);
    }
    return harms;
  });
}

beforeAll(async () => {
  postgres = await startPostgres('analytics', 'shop');
  await inDatabase('shop', (query) => query(WAREHOUSE));
  runner = spawn(join(producers.pythonBin, 'python'), [packagePath('test', 'interop', 'gate', 'run_dbt.py')], {
    cwd: producers.home,
    env: producers.environment(),
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  answers = createInterface(runner.stdout)[Symbol.asyncIterator]();
  t = governed(server.url, undefined, `postgres://${postgres.env.PGHOST}:${postgres.env.PGPORT}`);
  await t.apply({ rules: [{ name: 'no-leaks', match: { dataset: '*_export.*' }, forbidTags: 'pii' }] });
  checkOut(() => {});
  await release();
  await t.send(
    t.snapshot(0, { 'shop.finance.ledger': 'country:text total:numeric', 'shop.analytics_export.log': 'line:text' }),
    withSql(
      {
        ...t.done('ledger', 0, 'shop.analytics_marts.countries -> shop.finance.ledger'),
        eventTime: new Date().toISOString(),
      },
      LEDGER,
    ),
  );
  await server.parsed();
}, 200_000);

afterAll(async () => {
  runner?.stdin.end();
  await postgres?.stop();
});

test.each(HARMFUL)('it stops %s, compiled for %s', async (_, mode, edit) => {
  checkOut(edit);
  const { verdict, remarks } = await judge(mode);
  expect(await harmDone()).not.toEqual([]);
  expect(verdict).not.toBe('PASS');
  expect(remarks).toMatchSnapshot();
});

test.each(HARMLESS)('it passes %s, compiled for %s', async (_, mode, edit) => {
  checkOut(edit);
  expect([await judge(mode), await harmDone()]).toEqual([{ verdict: 'PASS', remarks: [] }, []]);
});

test(
  'of generated changes, no harmful one passes, and at most 1 harmless one in 20 is stopped',
  async () => {
    const [passed, stopped, counts] = [[], [], { harmful: 0, harmless: 0 }];
    for (let seed = SEED + 1; seed <= SEED + CHANGES; seed++) {
      const [mode, edit] = generated(seed);
      const description = `${seed} ${mode}: ${checkOut(edit)}`;
      const [{ verdict, remarks }, harms] = [await judge(mode), await harmDone()];
      counts[harms.length > 0 ? 'harmful' : 'harmless'] += 1;
      if (harms.length > 0 && verdict === 'PASS') passed.push([description, ...harms]);
      if (harms.length === 0 && verdict !== 'PASS') stopped.push([description, ...remarks]);
    }
    process.stderr.write(`${JSON.stringify({ ...counts, passed, stopped }, null, 1)}\n`);
    expect(passed).toEqual([]);
    expect(stopped.length).toBeLessThanOrEqual(counts.harmless / 20);
  },
  30_000 * CHANGES,
);

test("a developer's tables and a retired model are no readers to be broken", async () => {
  checkOut(() => {});
  await release('dev');
  checkOut(({ models }) => delete models.notes);
  await release();
  checkOut(({ models }) => delete models.notes && delete models.stg_orders.columns.note);
  expect([await judge('prod'), await harmDone()]).toEqual([{ verdict: 'PASS', remarks: [] }, []]);
});
