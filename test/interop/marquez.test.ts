// `import marquez --database` on a real PostgreSQL that has the columns which it reads, beside Marquez's recorded API.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Client } from 'pg';
import { start } from '../cli/harness.js';
import { directGraph, graphOf } from '../ingestors/connectors/marquez/graph.js';
import { useMarquez } from '../ingestors/connectors/marquez/recording.js';
import { BY_HAND, EVENTS, post } from '../ingestors/connectors/marquez/shop.js';
import { startServer } from '../support/server.js';
import { startPostgres } from './postgres.js';

const marquez = useMarquez({});
let postgres;
let server;
let direct;
let url;

const importWith = (words, PGPASSWORD = postgres.env.PGPASSWORD) =>
  start(['import', 'marquez', marquez.url, '--url', server.url, ...words], { PGPASSWORD }).finished();

beforeAll(async () => {
  postgres = await startPostgres('marquez', 'marquez');
  const { PGHOST: host, PGPORT: port, PGUSER: user, PGPASSWORD: password } = postgres.env;
  url = `jdbc:postgresql://${host}:${port}/marquez?user=${user}`;
  const database = new Client({ host, port, user, password, database: 'marquez' });
  await database.connect();
  await database.query('CREATE TABLE lineage_events (event_time timestamptz, event jsonb)');
  await database.query(
    "INSERT INTO lineage_events SELECT (event->>'eventTime')::timestamptz, event FROM jsonb_array_elements($1) AS event",
    [JSON.stringify(EVENTS)],
  );
  await database.end();
  await marquez.change([...EVENTS.map(post), ...BY_HAND]);

  server = await startServer();
  direct = await directGraph(server);
  await server.stop();
  server = await startServer();
});

afterAll(() => postgres?.stop());

test('a refused login names the database as the cause', async () => {
  const { code, stderr } = await importWith(['--database', url], 'wrong');
  expect([code, stderr]).toEqual([1, expect.stringContaining("Marquez's PostgreSQL: password authentication failed")]);
});

test('job and dataset events move as they are, and a later import must use the database too', async () => {
  expect(await importWith(['--database', url])).toMatchObject({
    code: 0,
    stdout: `Ingested ${EVENTS.length} events.\nDeclared 5 tags, 5 owners and 1 description.\n`,
  });
  expect(await graphOf(server)).toEqual(direct);
  expect(await importWith(['--database', url])).toEqual({ code: 0, stdout: 'Found no new events.\n', stderr: '' });
  expect(await importWith([])).toMatchObject({ code: 1, stderr: expect.stringContaining('used --database') });
});
