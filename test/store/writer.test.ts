import { expect, test } from '@jest/globals';
import { Unavailable } from '../../src/errors.js';
import { apiAt, subscribe } from '../support/api.js';
import { cypher, startServer } from '../support/server.js';

const SILENT = { error() {}, info() {}, warn() {}, debug() {} };
const loads = (t, count) =>
  Array.from({ length: count }, (_, i) => t.done(`job${i}`, 1, `a -> out${i}`, { cols: `out${i}.x <- a.x` }));
const positions = async () =>
  (await cypher('MATCH (fact:Fact) RETURN fact.position AS at ORDER BY at')).map(({ at }) => at);
const upTo = (count) => Array.from({ length: count }, (_, i) => i + 1);

test('events that wait together are committed together', async () => {
  let commits = 0;
  const server = await startServer({ onStatement: ({ name }) => (commits += name.includes('journal/append') ? 1 : 0) });
  const t = apiAt(server.url);
  await Promise.all(loads(t, 60).map(t.sendOne));
  expect(await positions()).toEqual(upTo(60));
  expect(commits).toBeLessThan(30);
  await server.stop();
});

test('a repeated schema or lineage is stored once', async () => {
  const server = await startServer();
  const t = apiAt(server.url);
  const columns = Array.from({ length: 200 }, (_, i) => `c${i}`);
  const run = (minute) =>
    t.done('load', minute, 'a -> b', {
      schema: { b: columns.join(' ') },
      cols: columns.map((c) => `b.${c} <- a.${c}`).join(';'),
    });
  const contents = () => cypher('MATCH (content:Content) RETURN count(*) AS count');
  await t.send(run(1));
  const stored = await contents();
  await t.send(run(2), run(3));
  expect(await contents()).toEqual(stored);
  const [{ size }] = await cypher('MATCH (fact:Fact {position: 3}) RETURN size(fact.payload) AS size');
  expect(size).toBeLessThan(JSON.stringify(run(3)).length / 20);
  await server.stop();
});

test('a fact that fails in the store does not fail its neighbours, and leaves no trace', async () => {
  const onStatement = ({ name }, parameters) => {
    if (name.includes('journal/append') && JSON.stringify(parameters).includes('job5')) throw new Error('Poison');
  };
  const server = await startServer({ onStatement, log: SILENT });
  const t = apiAt(server.url);
  const { failed_events: failed } = JSON.parse((await t.post('/api/v1/lineage/batch', loads(t, 9))).text);
  expect(failed).toEqual([{ index: 5, retriable: false, reason: expect.stringContaining('log') }]);
  expect([await t.down('a'), await positions()]).toEqual([[0, 1, 2, 3, 4, 6, 7, 8].map((i) => `out${i}`), upTo(8)]);
  await server.stop();
});

test('while Neo4j is away, senders are told to try again, and then succeed', async () => {
  let away = false;
  const onStatement = ({ name }) => {
    if (away && name.includes('journal/')) throw new Unavailable('Neo4j is not available.');
  };
  const server = await startServer({ onStatement, log: SILENT });
  const t = apiAt(server.url);
  const [event] = loads(t, 1);
  away = true;
  for (const [path, body] of [
    ['/api/v1/lineage', event],
    ['/api/v1/lineage/batch', [event]],
  ]) {
    const { status, headers } = await fetch(server.url + path, { method: 'POST', body: JSON.stringify(body) });
    expect([status, headers.get('retry-after')]).toEqual([503, '1']);
  }
  expect((await fetch(`${server.url}/readyz`)).status).toBe(503);
  away = false;
  await t.send(event);
  expect(await t.down('a')).toEqual(['out0']);
  await server.stop();
});

test('two servers on one store share one journal, one graph and one feed', async () => {
  const servers = [await startServer(), await startServer({ fresh: false })];
  const [one, two] = servers.map(({ url }) => apiAt(url, 'db'));
  const feed = subscribe(
    servers[1].url,
    `subscription { tagChanged(after: "${await one.ask('latestCursor')}") { cursor } }`,
  );
  const heard = feed.take(42);
  const rewire = (minute, source) => one.done('build', minute, `${source} -> b`, { cols: `b.x <- ${source}.x` });
  await one.send(rewire(1, 'p'));
  expect(await two.up('b.x')).toEqual(['p.x']);
  await two.send(rewire(2, 'q'));
  await one.send(rewire(3, 'p'));
  expect([await one.up('b.x'), await two.up('b.x'), await two.up('b.x', 2)]).toEqual([['p.x'], ['p.x'], ['q.x']]);

  await Promise.all(loads(one, 20).map((event, index) => (index % 2 ? one : two).sendOne(event)));
  await one.tag('a.x', 'pii');
  expect([(await two.list('columns', { tag: 'pii' })).length, await positions()]).toEqual([21, upTo(24)]);
  expect(await heard).toEqual((await one.ask('audit(filter: { kinds: [TAG_ADDED] }) { nodes { cursor } }')).nodes);
  await feed.close();
  await Promise.all(servers.map((server) => server.stop()));
});

test('a routing address works as a direct one does', async () => {
  const server = await startServer({ scheme: 'neo4j' });
  const t = apiAt(server.url);
  await t.send(...loads(t, 1));
  await t.tag('a.x', 'pii');
  expect(await t.tags('out0.x')).toEqual(['pii']);
  await server.stop();
});
