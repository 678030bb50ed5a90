// Stands in for the server: starts the embedded Neo4j on the folder given, and prints what happens as JSON lines.
import neo4j from 'neo4j-driver';
import { SetupError } from '../../../../dist/src/base/errors.js';
import { startEmbeddedNeo4j } from '../../../../dist/src/store/neo4j/embedded/index.js';

const say = (event) => console.log(JSON.stringify(event));

try {
  const embedded = await startEmbeddedNeo4j({ dataDir: process.argv[2], report: (report) => say({ report }) });
  process.once('SIGINT', () => void drain(embedded));
  say({ connection: embedded.connection });
} catch (error) {
  if (!(error instanceof SetupError)) throw error;
  say({ refusal: error.message });
}

async function drain(embedded) {
  const { uri, username, password } = embedded.connection;
  const driver = neo4j.driver(uri, neo4j.auth.basic(username, password), { telemetryDisabled: true });
  await driver.verifyAuthentication();
  await driver.close();
  say({ drained: true });
  await embedded.stop();
}
