// The order of stored properties is settled by a store's first migration, so this needs a Neo4j that was never used.
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { apiAt } from '../../../support/api.js';
import { keyFolders } from '../../../support/server.js';
import { scratch, startOwner } from './harness.js';

const { pino } = await importBuilt('pino');
const { Database } = await importBuilt('src/store/neo4j/database.js');
const { start } = await importBuilt('src/api/http/start.js');

const dataDir = join(scratch, 'data');
const logs = join(dataDir, 'neo4j', 'data', 'transactions', 'neo4j');
const loggedBytes = () => readdirSync(logs).reduce((sum, file) => sum + statSync(join(logs, file)).size, 0);
const names = Array.from({ length: 50 }, (_, index) => `c${index}`);
const description = 'long '.repeat(400);
let database;
let server;
let t;

beforeAll(async () => {
  database = new Database(await startOwner(dataDir).next('connection'));
  server = await start(database, { host: '127.0.0.1', port: 0, log: pino({ level: 'error' }), keyDir: keyFolders });
  t = apiAt(server.url);
  const event = t.done('copy', 1, 'a -> b', {
    schema: { a: 'source', b: names.join(' ') },
    cols: names.map((name) => `b.${name} <- a.source`).join(';'),
  });
  for (const field of event.outputs[0].facets.schema.fields) field.description = description;
  await t.send(event);
  // A new Neo4j is slow enough for the event to be left pending. A read waits for it, so that its bytes are not counted.
  await t.read('b', 'name');
});

afterAll(async () => {
  await server?.close();
  await database?.close();
});

test('a tag does not rewrite the texts of the columns that it reaches', async () => {
  const before = loggedBytes();
  await t.tag('a.source', 'pii');
  const logged = loggedBytes() - before;

  const { columns } = await t.read('b', 'columns { nodes { description tags { name } } }');
  expect(columns.nodes).toEqual(
    names.map(() => ({ description: expect.stringContaining('long'), tags: [{ name: 'pii' }] })),
  );
  expect(logged).toBeGreaterThan(0);
  expect(logged).toBeLessThan((names.length * description.length) / 2);
});

test('what a walk reads is in front', async () => {
  const text = `MATCH ()-[edge:FEEDS]->(column)
    RETURN DISTINCT keys(edge)[0] AS onEdge, 'labels' IN keys(column)[..4] AS hasLabelsInFront`;
  expect(await database.run({ name: 'test', text })).toEqual([{ onEdge: 'carries', hasLabelsInFront: true }]);
});
