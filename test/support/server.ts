import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll } from '@jest/globals';
import neo4j from 'neo4j-driver';
import { apiAt, eventually } from './api.js';

const { pino } = await importBuilt('pino');
const { namingRulesSchema } = await importBuilt('src/model/identity/naming.js');
const { Database } = await importBuilt('src/store/neo4j/database.js');
const { start } = await importBuilt('src/api/http/start.js');

export const connection = () => [JSON.parse(process.env.HEADWATER_TEST_NEO4J)].flat()[process.env.JEST_WORKER_ID - 1];

/** For a test that needs what `Database` does not pass on, such as a plan. */
export function bareDriver(settings = { disableLosslessIntegers: true }) {
  const { uri, username, password } = connection();
  return neo4j.driver(uri, neo4j.auth.basic(username, password), { ...settings, telemetryDisabled: true });
}

/** Runs Cypher on the tests' Neo4j, past the server. */
export async function cypher(text, parameters = {}) {
  const database = new Database(connection());
  try {
    return await database.run({ name: 'test', text }, parameters);
  } finally {
    await database.close();
  }
}

/** Leaves a store that was never used, but for its indexes, which are slow to make. */
export async function wipe() {
  while ((await cypher('MATCH (node) WITH node LIMIT 50000 DETACH DELETE node RETURN count(*) AS count'))[0].count > 0);
}

/** Waits until no run waits for the parse of its SQL. */
export async function parsedAt(url, key?) {
  await eventually(async () => (await apiAt(url, '', key).ask('sqlParsing { pending }')).pending === 0);
}

/** A test that fails leaves its server running, which would keep Jest from ever ending. */
const running = new Set();
export const stopServers = () => Promise.all([...running].map((stop) => stop()));

export const keyFolders = mkdtempSync(join(tmpdir(), 'headwater-keys-'));
afterAll(async () => {
  await stopServers();
  rmSync(keyFolders, { recursive: true });
});

/** Starts a server in this process. `onStatement` hears of all that it sends to Neo4j. */
export async function startServer({
  fresh = true,
  naming,
  port = 0,
  scheme = 'bolt',
  onStatement,
  log = pino({ level: 'error' }),
  ...settings
} = {}) {
  if (fresh) await wipe();
  const database = new Database({ ...connection(), uri: connection().uri.replace(/^bolt/, scheme) }, onStatement);
  try {
    const server = await start(database, {
      host: '127.0.0.1',
      port,
      // Or what a test sees would depend on how long it has run.
      clockSeconds: 86_400,
      applySeconds: 120,
      naming: naming && namingRulesSchema.parse(naming),
      log,
      keyDir: join(keyFolders, 'usual'),
      ...settings,
    });
    const stop = async () => running.delete(stop) && server.close().then(() => database.close());
    running.add(stop);
    return { url: server.url, stop, parsed: () => parsedAt(server.url, settings.adminKey) };
  } catch (error) {
    await database.close();
    throw error;
  }
}

/** One server for the tests of a file. Its `url` is set once they run. */
export function useServer(options = {}) {
  const server = { url: '', stop: async () => {}, parsed: async () => {} };
  beforeAll(async () => {
    Object.assign(server, await startServer(options));
  });
  return server;
}
