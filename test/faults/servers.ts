import { freePort } from '../../src/store/neo4j/embedded/free-port.js';
import { start } from '../cli/harness.js';

/** The built program on a port that it keeps through restarts. */
export async function serving(flags, env = {}) {
  const port = await freePort();
  const server = {
    port,
    url: `http://127.0.0.1:${port}`,
    async start() {
      server.process = start(['serve', '--port', String(port), '--private-webhooks', ...flags], {
        NODE_OPTIONS: '--max-old-space-size=512',
        ...env,
      });
      await server.process.printed('stdout', 'Query it');
    },
  };
  await server.start();
  return server;
}

export function envFor({ uri, username, password }) {
  return { NEO4J_URI: uri, NEO4J_USERNAME: username, NEO4J_PASSWORD: password };
}
