import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { createClient } from 'graphql-ws';
import { WebSocket } from 'ws';
import { Database } from '../../../src/store/neo4j/database.js';
import { TimeLimit } from '../../../src/store/neo4j/time-limit.js';
import { apiAt, eventually, subscribe } from '../../support/api.js';
import { connection, cypher, startServer, useServer } from '../../support/server.js';

const server = useServer();
const many = (length, make) => Array.from({ length }, (_, index) => make(index)).join(' ');
const nested = (depth) =>
  `{ datasets { nodes { ${'producers { outputs { '.repeat(depth)} name ${'} }'.repeat(depth)} } } }`;
const doubling = `{ ...f0 } ${many(20, (i) => `fragment f${i} on Query { ...f${i + 1} ...f${i + 1} }`)} fragment f20 on Query { latestCursor }`;
const metric = async (name) =>
  Number(new RegExp(`^headwater_${name} (.*)$`, 'm').exec(await (await fetch(`${server.url}/metrics`)).text())[1]);

async function expectRefusal(url, query, message) {
  await expect(apiAt(url).gql(query)).rejects.toThrow(message);
  const socket = subscribe(url, query);
  const errors = await socket.raw().then(
    (result) => result.errors,
    (failure) => failure,
  );
  expect(errors[0].message).toMatch(message);
  await socket.close();
}

test.each([
  [/33 fields deep; the limit is 30/, nested(15)],
  [/levels of brackets; the limit is 500/, nested(10_000)],
  [/selects latestCursor too often in one place; the limit is 100/, doubling],
  [/selects __typename too often/, `{ ${'__typename '.repeat(9000)} }`],
  [/1001 aliases; the limit is 1000/, `{ ${many(1001, (i) => `a${i}: latestCursor`)} }`],
  [
    /too many fields; the limit is 10000/,
    `{ ${many(900, (i) => `a${i}: viewer { ...f }`)} } fragment f on Viewer { ${'actor '.repeat(20)} }`,
  ],
  [/201 fragments; the limit is 200/, `{ ...f0 } ${many(201, (i) => `fragment f${i} on Query { ...f${i + 1} }`)}`],
  [/Cannot spread fragment "f" within itself/, '{ ...f } fragment f on Query { ...f }'],
  [/too many tokens/, `{ node(id: [${'1 '.repeat(200_001)}]) { id } }`],
  [/first must be from 0 to 10000/, '{ datasets(first: 10001) { totalCount } }'],
  [/A DateTime is ISO 8601/, '{ dataset(namespace: "n", name: "a", asOf: "yesterday") { id } }'],
  [/Syntax Error/, '{ datasets'],
])('HTTP and WebSocket both answer %s', (message, query) => expectRefusal(server.url, query, message));

test('variables are held to the limits too', async () => {
  const t = apiAt(server.url);
  const policy = JSON.parse(`${'['.repeat(600)}${']'.repeat(600)}`);
  await expect(
    t.gql('mutation($policy: JSON!) { policyPlan(policy: $policy) { errors { code } } }', { policy }),
  ).rejects.toThrow(/500 levels/);
  await t.send(t.snapshot(1, { wide: many(1100, (i) => `c${i}`) }));
  const columns = (inner) => `columns(first: $first) { nodes { ${inner} } }`;
  const query = `query($first: Int) { dataset(namespace: ${t.ns}, name: "wide") { ${columns(`dataset { ${columns(`dataset { ${columns('name')} }`)} }`)} } }`;
  expect((await t.gql(query, { first: 2 })).dataset.columns.nodes).toHaveLength(2);
  await expect(t.gql(query, { first: 2000 })).rejects.toThrow(/more than \d+ items/);
});

test('a socket has room for 100 subscriptions, which the metrics count until it closes', async () => {
  const socket = createClient({ url: `${server.url.replace('http', 'ws')}/graphql`, webSocketImpl: WebSocket });
  const refusals = [];
  for (let index = 0; index < 101; index++) {
    socket.subscribe(
      { query: 'subscription { changes { cursor } }' },
      { next() {}, complete() {}, error: (errors) => refusals.push(errors) },
    );
  }
  await eventually(async () => refusals.length > 0 && (await metric('subscriptions')) === 100);
  expect(refusals).toMatchObject([[{ message: 'A socket may have 100 operations at once.' }]]);
  await socket.dispose();
  await eventually(async () => (await metric('subscriptions')) === 0);
});

test('a statement that runs out of time is ended in Neo4j', async () => {
  const database = new Database(connection());
  const text =
    'UNWIND range(1, 100000) AS a UNWIND range(1, 100000) AS b MATCH (head:Head) RETURN sum(a % b) AS endless';
  await expect(new TimeLimit(database, 0.2, 'all').run({ name: 'endless', text })).rejects.toThrow(
    /longer than the limit of 0.2 s/,
  );
  await database.close();
  const running = await cypher('SHOW TRANSACTIONS YIELD currentQuery');
  expect(running.filter(({ currentQuery }) => currentQuery === text)).toEqual([]);
});

test('a query whose time is up sends nothing more', async () => {
  const hasty = await startServer({ fresh: false, querySeconds: 1e-9 });
  await expectRefusal(hasty.url, '{ datasets { totalCount } }', /longer than the limit/);
  await hasty.stop();
});

test('commands past the queue get 503, and the others go through', async () => {
  const t = apiAt(server.url);
  const database = new Database(connection());
  const lock = database.begin();
  await lock.run({ name: 'lock', text: 'MATCH (head:Head) SET head.locked = true RETURN 1' });
  const waiting = t.gql(`{ ${many(1000, (i) => `a${i}: journal { size }`)} }`);
  while ((await metric('queued_requests')) < 999) await sleep(20);
  const { status, text } = await t.post('/graphql', {
    query: 'mutation { tagDefine(tag: { name: "a" }) { errors { code } } }',
  });
  expect([status, text]).toEqual([503, expect.stringContaining('Too many commands')]);
  await lock.close();
  expect(Object.keys(await waiting)).toHaveLength(1000);
  await database.close();
});
