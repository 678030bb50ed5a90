// A connection that falls silent, without closing, keeps neither the writer's lock nor its own server waiting.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { connection, cypher, wipe } from '../../support/server.js';

const { Unavailable } = await importBuilt('src/base/errors.js');
const { Database } = await importBuilt('src/store/neo4j/database.js');

const LOOK_SECONDS = 0.5;
const NEVER = 86_400;
const COUNT = { name: 'count', text: 'MATCH (node:Counter) SET node.count = node.count + 1', writes: true };
const closers = [];

beforeEach(async () => {
  await wipe();
  await cypher('CREATE (:Counter {count: 0})');
});
afterEach(async () => {
  for (const close of closers.splice(0)) await close();
  await wipe();
});

const counted = async () => (await cypher('MATCH (node:Counter) RETURN node.count AS count'))[0].count;

/** A database behind a relay. `silence` makes the connections that are open then drop all bytes. */
async function relayed(lookSeconds) {
  const [sockets, silent] = [[], new Set()];
  const relay = createServer((near) => {
    const far = connect(Number(new URL(connection().uri).port), '127.0.0.1');
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.push(from.on('error', () => {}).on('data', (bytes) => silent.has(from) || to.write(bytes)));
    }
  }).listen(0, '127.0.0.1');
  await once(relay, 'listening');
  const database = new Database(
    { ...connection(), uri: `bolt://127.0.0.1:${relay.address().port}` },
    undefined,
    lookSeconds,
  );
  closers.push(async () => {
    for (const socket of sockets) socket.destroy();
    await database.close();
    relay.close();
  });
  return { database, silence: () => sockets.map((socket) => silent.add(socket)) };
}

test.each([
  [
    'between two statements',
    (database, silence) =>
      database.transaction((open) =>
        open
          .run(COUNT)
          .then(silence)
          .then(() => open.run(COUNT)),
      ),
  ],
  ['before the commit', (database, silence) => database.transaction((open) => open.run(COUNT).then(silence))],
  [
    'in a transaction that is tried once',
    (database, silence) => {
      const open = database.begin();
      return open.run(COUNT).then(silence).then(open.commit).finally(open.close);
    },
  ],
  [
    'before a single statement',
    (database, silence) =>
      database
        .run({ name: 'one', text: 'RETURN 1' })
        .then(silence)
        .then(() => database.run(COUNT)),
  ],
])('silent %s, the write fails as unavailable and the next one gets the lock', async (_, write) => {
  const { database, silence } = await relayed(LOOK_SECONDS);
  await expect(write(database, silence)).rejects.toThrow(Unavailable);
  await database.run(COUNT);
  expect(await counted()).toBe(1);
});

test('a lock that a vanished server holds is broken by the server that waits for it', async () => {
  const [gone, { database }] = [await relayed(NEVER), await relayed(LOOK_SECONDS)];
  await gone.database.begin().run(COUNT);
  gone.silence();
  await database.run(COUNT);
  expect(await counted()).toBe(1);
});

test('a slow transaction, and one that waits for its lock, are left alone', async () => {
  const [slow, waiting] = [await relayed(LOOK_SECONDS), await relayed(LOOK_SECONDS)];
  let second = Promise.resolve();
  await slow.database.transaction(async (open) => {
    await open.run(COUNT);
    second = waiting.database.run(COUNT);
    for (let pause = 0; pause < 3; pause++) {
      await sleep(3500 * LOOK_SECONDS);
      await open.run({ name: 'work', text: 'CREATE (:Other) WITH 1 AS one MATCH (node:Other) RETURN count(node)' });
    }
  });
  await second;
  expect(await counted()).toBe(2);
});
