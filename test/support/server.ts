import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll } from '@jest/globals';
import { pino } from 'pino';
import { namingRulesSchema } from '../../src/identity/naming.js';
import { Database } from '../../src/neo4j/database.js';
import { start } from '../../src/server/start.js';

export const connection = () => JSON.parse(process.env.HEADWATER_TEST_NEO4J);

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
      naming: naming && namingRulesSchema.parse(naming),
      log,
      keyDir: join(keyFolders, 'usual'),
      ...settings,
    });
    const stop = async () => running.delete(stop) && server.close().then(() => database.close());
    running.add(stop);
    return { url: server.url, stop };
  } catch (error) {
    await database.close();
    throw error;
  }
}

/** One server for the tests of a file. Its `url` is set once they run. */
export function useServer(options = {}) {
  const server = { url: '', stop: async () => {} };
  beforeAll(async () => {
    Object.assign(server, await startServer(options));
  });
  return server;
}
