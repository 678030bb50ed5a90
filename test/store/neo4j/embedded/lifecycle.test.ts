// The tests follow one data folder through its life, since each start of Neo4j takes seconds.
import { once } from 'node:events';
import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { symlink } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import neo4j from 'neo4j-driver';
import type { EmbeddedNeo4j } from '../../../../src/store/neo4j/embedded/index.js';
import { STORE_FORMAT } from '../../../../src/store/neo4j/migrations.js';
import { processesNaming, scratch, startOwner, until } from './harness.js';

const { Database } = await importBuilt('src/store/neo4j/database.js');
const { migrate } = await importBuilt('src/store/neo4j/migrations.js');

const dataDir = join(scratch, "Zoë's data: 1");
const home = join(dataDir, 'neo4j');
const neo4jProcesses = () => processesNaming(`--home-dir=${scratch}`);
const log = () => readFileSync(join(home, 'logs', 'neo4j.log'), 'utf8');
let owner: ReturnType<typeof startOwner>;
let connection: EmbeddedNeo4j['connection'];

async function start(env?: NodeJS.ProcessEnv) {
  owner = startOwner(dataDir, env);
  connection = await owner.next('connection');
}

async function query(cypher: string, password = connection.password) {
  const driver = neo4j.driver(connection.uri, neo4j.auth.basic(connection.username, password), {
    telemetryDisabled: true,
  });
  const { records } = await driver.executeQuery(cypher).finally(() => driver.close());
  return records.map((record) => record.toObject());
}

test('starts in any folder and locale, with the memory asked for and no usage reports', async () => {
  await start({ LC_ALL: 'C', HEADWATER_NEO4J_HEAP: '0.5 GB', HEADWATER_NEO4J_PAGECACHE: '64m' });
  const settings = await query('SHOW SETTINGS YIELD name, value');
  expect(Object.fromEntries(settings.map(({ name, value }) => [name, value]))).toMatchObject({
    'server.bolt.listen_address': connection.uri.replace('bolt://', ''),
    'server.http.enabled': 'false',
    'dbms.usage_report.enabled': 'false',
    'server.memory.pagecache.size': '64.00MiB',
  });
  expect(connection.uri).toMatch(/^bolt:\/\/127\.0\.0\.1:\d+$/);
  expect(processesNaming('-Xmx512m')).toEqual(expect.arrayContaining(neo4jProcesses()));
});

test('requires a password that only the user can read', async () => {
  await expect(query('RETURN 1', 'neo4j')).rejects.toThrow(/unauthorized/);
  expect(statSync(join(home, 'password')).mode & 0o777).toBe(0o600);
  expect(processesNaming(connection.password)).toEqual([]);
});

test('refuses a second server on the folder, under any of its names', async () => {
  const alias = join(scratch, 'alias');
  await symlink(dataDir, alias);
  expect(await startOwner(alias).next('refusal')).toContain(`Another Headwater (process ${owner.pid}) is using`);
  expect(await query('RETURN true AS serving')).toEqual([{ serving: true }]);
});

test('is set up once by replicas that all find it empty', async () => {
  const replicas = Array.from({ length: 4 }, () => new Database(connection));
  const outcomes = await Promise.allSettled(replicas.map((database) => migrate(database)));
  await Promise.all(replicas.map((database) => database.close()));
  expect(outcomes.flatMap(({ reason }) => reason?.message ?? [])).toEqual([]);
  expect(await query('MATCH (head:Head) RETURN head.format AS format')).toEqual([{ format: STORE_FORMAT }]);
  expect(await query('SHOW INDEXES YIELD state RETURN DISTINCT state')).toEqual([{ state: 'ONLINE' }]);
});

test('restarts at once after kill -9, with the data, while the old Neo4j is still there', async () => {
  await query("CREATE (:Note {text: 'kept'})");
  const [old] = neo4jProcesses();
  // Frozen, it cannot finish stopping before the next start meets it.
  process.kill(old, 'SIGSTOP');
  await owner.kill();
  owner = startOwner(dataDir);
  const report = await owner.next('report').finally(() => process.kill(old, 'SIGCONT'));
  expect(report).toBe('Waiting for the Neo4j of an earlier run to stop');

  connection = await owner.next('connection');
  expect(await query('MATCH (n:Note) RETURN n.text AS text')).toEqual([{ text: 'kept' }]);
  expect(neo4jProcesses()).toHaveLength(1);
});

test('stops cleanly after kill -9 of its watchdog and then of the whole process group', async () => {
  const name = `headwater-watchdog ${neo4jProcesses()[0]}`;
  const [watchdog] = processesNaming(name);
  process.kill(watchdog, 'SIGKILL');
  await until(() => processesNaming(name).some((pid) => pid !== watchdog));

  await owner.kill();
  await until(() => neo4jProcesses().length === 0);
  expect(log()).toMatch(/Stopped\.\s*$/);
});

test('outlasts Ctrl-C until it is stopped, and leaves alone a stranger with its old process id', async () => {
  writeFileSync(join(home, 'neo4j.pid'), `${process.pid}\n`);
  await start();
  owner.signalGroup('SIGINT');
  await owner.closed;
  expect(owner.events.slice(-2)).toEqual([{ connection }, { drained: true }]);
  expect(log()).toMatch(/Stopped\.\s*$/);
  const port = Number(new URL(connection.uri).port);
  await expect(once(connect(port, '127.0.0.1'), 'connect')).rejects.toThrow('ECONNREFUSED');
});

test('shows the cause of a failed start', async () => {
  const refusal = await startOwner(dataDir, { HEADWATER_NEO4J_PAGECACHE: '100000g' }).next('refusal');
  expect(refusal).toContain('The embedded Neo4j did not start.');
  expect(refusal).toContain('exceeds physical memory');
});

test('refuses a damaged store, which Neo4j itself starts with', async () => {
  writeFileSync(join(home, 'data', 'databases', 'neo4j', 'neostore'), 'damaged');
  const refusal = await startOwner(dataDir).next('refusal');
  expect(refusal).toMatch(/cannot open its database[^]*Failed to start[^]*debug\.log/);
  expect(neo4jProcesses()).toEqual([]);
});

test('says so when the password file is gone', async () => {
  rmSync(join(home, 'password'));
  expect(await startOwner(dataDir).next('refusal')).toContain('password is missing');
});
