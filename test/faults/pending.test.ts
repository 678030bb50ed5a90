// Facts that were acknowledged as pending outlast the server and Neo4j.
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { night } from '../../bench/estate/events.js';
import { apiAt } from '../support/api.js';
import { until } from './load.js';
import { serving } from './servers.js';

const folder = mkdtempSync(join(tmpdir(), 'headwater-pending-'));
let server;

afterAll(async () => {
  await server?.process.stop('SIGTERM');
  rmSync(folder, { recursive: true });
});

test('each is applied once, though both are killed while it is pending', async () => {
  server = await serving(['--data-dir', folder], { HEADWATER_NEO4J_HEAP: '1g', HEADWATER_NEO4J_PAGECACHE: '128m' });
  // A new server takes many seconds over these, and the sender will not wait at all.
  const events = [...night(400, 0)].flat();
  const request = { method: 'POST', headers: { prefer: 'wait=0' }, body: JSON.stringify(events) };
  const reply = await (await fetch(`${server.url}/api/v1/lineage/batch`, request)).json();
  const neo4j = Number.parseInt(readFileSync(join(folder, 'neo4j', 'neo4j.pid'), 'utf8'));
  const stopped = server.process.stop('SIGKILL');
  process.kill(neo4j, 'SIGKILL');
  await stopped;
  expect(reply).toMatchObject({ status: 'success', pending: true });

  await until(() => !existsSync(`/proc/${neo4j}/exe`));
  await server.start();
  expect(
    await apiAt(server.url).gql('{ journal { size } runs(filter: { states: [COMPLETED] }) { totalCount } }'),
  ).toEqual({
    journal: { size: events.length },
    runs: { totalCount: events.length / 2 },
  });
}, 600_000);
