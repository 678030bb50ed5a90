// Jest does not map `.js` imports to their source here, so this uses the build, which `npm test` keeps fresh.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/**
 * Starts the one Neo4j that all tests share, and puts its connection in HEADWATER_TEST_NEO4J as JSON.
 * Tests wipe that store, which is why they never look at NEO4J_URI.
 */
export default async function globalSetup() {
  if (process.env.HEADWATER_TEST_NEO4J) return;

  const { startEmbeddedNeo4j } = await import('../../dist/src/neo4j/embedded/index.js');
  const dataDir = await mkdtemp(join(tmpdir(), 'headwater-test-'));
  const removeData = () => rm(dataDir, { recursive: true, force: true });
  try {
    const neo4j = await startEmbeddedNeo4j({ dataDir, report: (message) => console.error(message) });
    process.env.HEADWATER_TEST_NEO4J = JSON.stringify(neo4j.connection);
    globalThis.stopTestNeo4j = async () => {
      // In watch mode, the next run sets up again in this same process.
      delete process.env.HEADWATER_TEST_NEO4J;
      await neo4j.stop();
      await removeData();
    };
  } catch (error) {
    await removeData();
    throw error;
  }
}
