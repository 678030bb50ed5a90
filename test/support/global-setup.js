import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/**
 * Starts a Neo4j for each worker, and puts their connections in HEADWATER_TEST_NEO4J as JSON.
 * Tests wipe those stores, which is why they never look at NEO4J_URI.
 */
export default async function globalSetup({ maxWorkers }) {
  process.env.JAVA_TOOL_OPTIONS ??= [
    // No JVM of a test lives long enough to earn back the time of its optimising compiler.
    '-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m',
    // Checking the same jars' bytecode again is a fifth of each start.
    '-XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote',
  ].join(' ');
  if (process.env.HEADWATER_TEST_NEO4J) return;

  const { ensureDistribution } = await import('../../dist/src/store/neo4j/embedded/distribution.js');
  const { startEmbeddedNeo4j } = await import('../../dist/src/store/neo4j/embedded/index.js');
  const report = (message) => console.error(message);
  await ensureDistribution(report);
  const folder = await mkdtemp(join(tmpdir(), 'headwater-test-'));
  // Each wipe would make all plans stale.
  const settings = ['dbms.cypher.min_replan_interval=1h', 'db.index_sampling.background_enabled=false'];
  const outcomes = await Promise.allSettled(
    Array.from({ length: maxWorkers }, (_, index) =>
      startEmbeddedNeo4j({ dataDir: join(folder, `${index + 1}`), report, settings }),
    ),
  );
  const started = outcomes.flatMap(({ value }) => value ?? []);
  process.env.HEADWATER_TEST_NEO4J = JSON.stringify(started.map(({ connection }) => connection));
  globalThis.stopTestNeo4j = async () => {
    // In watch mode, the next run sets up again in this same process.
    delete process.env.HEADWATER_TEST_NEO4J;
    await Promise.all(started.map((neo4j) => neo4j.stop()));
    await rm(folder, { recursive: true, force: true });
  };
  const failure = outcomes.find(({ status }) => status === 'rejected');
  if (!failure) return;
  await globalThis.stopTestNeo4j();
  throw failure.reason;
}
