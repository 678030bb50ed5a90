import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { WebSocket } from 'ws';
import { apiAt, subscribe } from '../../support/api.js';
import { startServer } from '../../support/server.js';

const cursorsOf = (changes) => changes.map(({ cursor }) => cursor);
const audit = async (t, rest = '') =>
  cursorsOf((await t.ask(`audit(first: 10000 ${rest}) { nodes { cursor } }`)).nodes);

test('a subscription resumes after a restart with no gap and no repeat', async () => {
  let server = await startServer();
  let t = apiAt(server.url, 'db');
  let feed = subscribe(server.url, `subscription { changes(after: "${await t.ask('latestCursor')}") { cursor } }`);
  const early = feed.take(3);
  await t.send(t.done('ab', 1, 'a -> b', { cols: 'b.x <- a.x' }));
  await t.tag('a.x', 'pii');
  const before = cursorsOf(await early);
  await feed.close();
  await server.stop();

  server = await startServer({ fresh: false });
  t = apiAt(server.url, 'db');
  await t.tag('a.x', 'eu');
  feed = subscribe(server.url, `subscription { changes(after: "${before.at(-1)}") { cursor } }`);
  const late = feed.take(13);
  await t.untag('a.x', 'pii');
  expect([...before, ...cursorsOf(await late)]).toEqual(await audit(t));
  // With the socket still open, which must not hold the server up.
  await server.stop();
});

test('without a cursor it starts from now, and shows each asset as it then is', async () => {
  const server = await startServer();
  const t = apiAt(server.url);
  await t.send(t.snapshot(1, { a: 'x' }));
  await t.tag('a', 'old');
  const feed = subscribe(
    server.url,
    'subscription { changes(filter: { kinds: [COMMAND] }) { summary asset { description } } }',
  );
  const first = feed.take(1);
  // Nothing tells a client that its subscription has begun, so commands are sent until it hears one.
  for (let subscribed = false; !subscribed; subscribed = await Promise.race([first, sleep(100)])) {
    await t.own('a', 'team:red');
  }
  expect(await first).toEqual([{ summary: 'ownersAdd team:red on a', asset: { description: null } }]);
  await t.mutate(`descriptionSet(asset: ${t.of('a')}, description: "New")`);
  let change;
  do [change] = await feed.take(1);
  while (change.summary !== 'descriptionSet a');
  expect(change.asset).toEqual({ description: 'New' });
  await feed.close();
  await server.stop();
});

test('the server reads no further ahead than a slow subscriber takes', async () => {
  let reads = 0;
  const server = await startServer({
    onStatement: ({ name }) => (reads += name.startsWith('query/feed/matching') ? 1 : 0),
  });
  const t = apiAt(server.url);
  const start = await t.ask('latestCursor');
  const [columns, reason] = [Array.from({ length: 1000 }, (_, i) => `c${i}`).join(' '), 'r'.repeat(50_000)];
  await t.send(t.snapshot(1, { wide: columns }));
  const tag = (name) => t.mutate(`tagsAdd(assets: [${t.of('wide')}], tags: ["${name}"], reason: "${reason}")`);

  const socket = new WebSocket(`${server.url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws');
  await once(socket, 'open');
  socket.send('{"type":"connection_init"}');
  await once(socket, 'message');
  socket.send(
    JSON.stringify({
      id: '1',
      type: 'subscribe',
      payload: { query: `subscription { changes(after: "${start}") { cursor reason } }` },
    }),
  );
  const heard = [];
  socket.on('message', (data) => heard.push(JSON.parse(data).payload.data.changes.cursor));
  await once(socket, 'message');
  socket.pause();

  // Each of these is 50 MB of messages, far more than the sockets' buffers hold.
  await tag('one');
  await tag('two');
  const stalled = reads;
  for (const name of ['three', 'four']) await tag(name);
  expect(reads).toBe(stalled);

  socket.resume();
  const all = await audit(t);
  while (heard.length < all.length) await sleep(50);
  expect(heard).toEqual(all);
  socket.close();
  await server.stop();
});

test("a server's first socket may offer the older subprotocol first", async () => {
  const unused = await startServer({ fresh: false });
  const socket = new WebSocket(`${unused.url.replace('http', 'ws')}/graphql`, ['graphql-ws', 'graphql-transport-ws']);
  await once(socket, 'open');
  socket.close();
  await unused.stop();
  expect(socket.protocol).toBe('graphql-transport-ws');
});
