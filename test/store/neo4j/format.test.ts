import { afterAll, expect, test } from '@jest/globals';
import { STORE_FORMAT } from '../../../src/store/neo4j/migrations.js';
import { apiAt } from '../../support/api.js';
import { cypher, startServer, wipe } from '../../support/server.js';

afterAll(wipe);

const format = async () => (await cypher('MATCH (head:Head) RETURN head.format AS format'))[0]?.format;

test('a store records its format, and a newer one is refused untouched', async () => {
  await (await startServer()).stop();
  expect(await format()).toBe(STORE_FORMAT);
  await cypher('MATCH (head:Head) SET head.format = head.format + 1');
  await expect(startServer({ fresh: false })).rejects.toThrow(`has format ${STORE_FORMAT + 1}`);
  expect(await format()).toBe(STORE_FORMAT + 1);
});

test('a migration that was cut short runs again and loses nothing', async () => {
  let server = await startServer();
  const t = apiAt(server.url, 'db');
  await t.send(t.done('ab', 1, 'a -> b'));
  await server.stop();
  await cypher('MATCH (head:Head) REMOVE head.format');
  server = await startServer({ fresh: false });
  expect([await apiAt(server.url, 'db').up('b'), await format()]).toEqual([['a'], STORE_FORMAT]);
  await server.stop();
});

test("a database with another application's nodes under our labels is refused", async () => {
  await wipe();
  await cypher('CREATE (:Job {title: "Plumber"})');
  await expect(startServer({ fresh: false })).rejects.toThrow(/another application/);
  expect(await format()).toBeUndefined();
});
