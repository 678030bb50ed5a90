import { afterEach, expect, test } from '@jest/globals';
import { apiAt, eventually, subscribe } from '../support/api.js';
import { governed } from '../support/governance.js';
import { cypher, startServer, stopServers } from '../support/server.js';

const { Unavailable } = await importBuilt('src/base/errors.js');

const SILENT = { error() {}, info() {}, warn() {}, debug() {} };
const loads = (t, count) =>
  Array.from({ length: count }, (_, i) => t.done(`job${i}`, 1, `a -> out${i}`, { cols: `out${i}.x <- a.x` }));
const positions = async () =>
  (await cypher('MATCH (fact:Fact) RETURN fact.position AS at ORDER BY at')).map(({ at }) => at);
const upTo = (count) => Array.from({ length: count }, (_, i) => i + 1);

afterEach(stopServers);

test('events that wait together are committed together', async () => {
  let commits = 0;
  const server = await startServer({
    onStatement: ({ name }) => (commits += name.includes('store/journal/add') ? 1 : 0),
  });
  const t = apiAt(server.url);
  await Promise.all(loads(t, 60).map(t.sendOne));
  expect(await positions()).toEqual(upTo(60));
  expect(commits).toBeGreaterThan(0);
  expect(commits).toBeLessThan(30);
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
  await t.send(run(1), run(2));
  const stored = await contents();
  await t.send(run(3), run(4));
  expect(await contents()).toEqual(stored);
  const [{ size }] = await cypher('MATCH (fact:Fact {position: 3}) RETURN size(fact.payload) AS size');
  expect(size).toBeLessThan(JSON.stringify(run(3)).length / 20);
});

test("jobs share their edges' details", async () => {
  const server = await startServer();
  await apiAt(server.url).sendBatch(loads(apiAt(server.url), 20));
  expect(
    await cypher('MATCH ()-[edge:FEEDS]->() RETURN count(*) AS edges, count(DISTINCT edge.detail) AS details'),
  ).toEqual([{ edges: 20, details: 1 }]);
});

test('a first write of a schema that a reader has seen does not derive the table again', async () => {
  const sent = [];
  const first = await startServer();
  const t = apiAt(first.url, 'familiar');
  await t.send(t.done('read', 1, 'a b ->', { schema: { a: 'x:int', b: 'x:int' } }));
  await first.stop();
  // With an empty cache, deriving a table shows as reading it.
  const second = apiAt(
    (await startServer({ fresh: false, onStatement: ({ name }) => sent.push(name) })).url,
    'familiar',
  );
  await second.send(t.done('write', 2, '-> a', { schema: { a: 'x:int' } }));
  expect(sent).not.toContain('apply/graph/load-views');
  await second.send(t.done('write', 3, '-> b', { schema: { b: 'x:text' } }));
  expect(sent).toContain('apply/graph/load-views');
});

test('a fact that fails in the store does not fail its neighbours, and leaves no trace', async () => {
  const onStatement = ({ name }, parameters) => {
    if (name.includes('store/journal/add') && JSON.stringify(parameters).includes('job5')) throw new Error('Poison');
  };
  const server = await startServer({ onStatement, log: SILENT });
  const t = apiAt(server.url);
  const { failed_events: failed } = JSON.parse((await t.post('/api/v1/lineage/batch', loads(t, 9))).text);
  expect(failed).toEqual([{ index: 5, retriable: false, reason: expect.stringContaining('log') }]);
  expect([await t.down('a'), await positions()]).toEqual([[0, 1, 2, 3, 4, 6, 7, 8].map((i) => `out${i}`), upTo(8)]);
});

test('while Neo4j is away, senders are told to try again, and then succeed', async () => {
  let away = false;
  const onStatement = ({ name }) => {
    if (away && /journal\/|inbox\//.test(name)) throw new Unavailable('Neo4j is not available.');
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
  await eventually(async () => (await fetch(`${server.url}/readyz`)).ok);
  await t.send(event);
  expect(await t.down('a')).toEqual(['out0']);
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
});

test('a repeat, or a run that the server has forgotten, is not taken for new', async () => {
  const first = await startServer();
  const event = (type, minute, run, flow = 'a -> b') => apiAt('', 'db').event(type, 'load', minute, flow, { run });
  await apiAt(first.url, 'db').send(event('COMPLETE', 9, 'late', 'c -> b'), event('START', 1, 'old'));
  await first.stop();

  const server = await startServer({ fresh: false });
  const t = apiAt(server.url, 'db');
  const warmUp = async (from) => {
    for (let minute = from; minute < from + 8; minute++) await t.sendOne(event('RUNNING', minute, 'warm'));
  };
  await warmUp(10);
  expect(JSON.parse((await t.post('/api/v1/lineage', event('START', 1, 'old'))).text).duplicate).toBe(true);
  await warmUp(20);
  await t.sendOne(event('START', 8, 'late'));
  const { nodes } = await t.ask('runs(filter: { states: [COMPLETED] }) { nodes { inputs { name } } }');
  expect(nodes).toEqual([{ inputs: [{ name: 'a' }, { name: 'c' }] }]);
  expect(await positions()).toEqual(upTo(19));
});

test('once all that comes is new, a job is one statement, yet one that the server has forgotten is not taken for new', async () => {
  const first = await startServer();
  const build = (t, minute, source) => t.done('build', minute, `${source} -> b`, { cols: `b.x <- ${source}.x` });
  await apiAt(first.url, 'db').send(build(apiAt('', 'db'), 1, 'p'));
  await first.stop();

  const writes = [];
  // The server also polls the journal's head and the inbox on timers, which is no part of a write.
  const onStatement = ({ name }) => !/^store\/(?:journal\/read-head|inbox\/)/.test(name) && writes.push(name);
  const t = apiAt((await startServer({ fresh: false, onStatement })).url, 'db');
  const [last, ...earlier] = loads(t, 25);
  for (const event of earlier) await t.sendOne(event);
  writes.length = 0;
  await t.sendOne(last);
  expect(writes).toEqual([expect.stringMatching(/write-assets.*create-edges.*journal\/add/)]);
  await t.sendOne(build(t, 2, 'q'));
  expect([await t.up('b.x'), await t.up('b.x', 1), await positions()]).toEqual([['q.x'], ['p.x'], upTo(27)]);
});

test('with a policy, a new table is read back only if a rule may apply to it', async () => {
  const sent = [];
  const t = governed((await startServer({ onStatement: ({ name }) => sent.push(name) })).url);
  const isReadBack = async (from, to) => {
    sent.length = 0;
    await t.send(t.done(`make_${to}`, 1, `${from} -> ${to}`, { cols: `${to}.x <- ${from}.x` }));
    return sent.includes('rules/findings/filed');
  };
  const rules = [{ dataset: 'mart*' }, { tag: 'pii' }, { job: 'make_watched' }];
  await t.apply({ rules: rules.map((match, index) => ({ name: `rule${index}`, match, requireOwner: true })) });
  expect([await isReadBack('a', 'mart'), await isReadBack('a', 'b'), await isReadBack('a', 'watched')]).toEqual([
    true,
    false,
    true,
  ]);
  await t.tag('b.x', 'pii');
  expect(await isReadBack('b', 'c')).toBe(true);
  expect(await t.open()).toEqual(['mart', 'make_watched', 'b', 'c'].map((name) => `${name} has no owner.`));
});

test('a new edge carries a label that its source has inherited since it was made, here or through another server', async () => {
  const servers = [await startServer(), await startServer({ fresh: false })];
  const [one, two] = servers.map(({ url }) => apiAt(url, 'db'));
  const copy = (from, to) => one.done(`make_${to}`, 1, `${from} -> ${to}`, { cols: `${to}.x <- ${from}.x` });
  await one.send(copy('a', 'b'), copy('p', 'q'));
  await one.tag('a.x', 'pii');
  await one.send(copy('b', 'c'));
  await two.tag('p.x', 'secret');
  await one.send(copy('q', 'r'));
  expect([await one.tags('c.x'), await one.tags('r.x')]).toEqual([['pii'], ['secret']]);
});

test('a table shows each label that reaches it, whatever changed in between', async () => {
  const t = apiAt((await startServer()).url);
  await t.send(...loads(t, 3));
  await t.tag('a.x', 'one');
  await t.tag('a.x', 'two');
  await t.send(t.done('export', 2, 'out0 -> file'));
  await t.tag('out1', 'own');
  await t.tag('a.x', 'three');
  expect(await t.tags('out1')).toEqual(['one', 'own', 'three', 'two']);
  const { possibleTags } = await t.read('file', 'possibleTags { name }');
  expect(possibleTags.map(({ name }) => name)).toEqual(['one', 'three', 'two']);
});

test('a commit that was worked out on top of one that failed takes nothing from it', async () => {
  const onStatement = ({ name }, parameters) => {
    if (name.includes('store/journal/add') && JSON.stringify(parameters).includes('poison')) throw new Error('Poison');
  };
  const server = await startServer({ onStatement, log: SILENT });
  const t = apiAt(server.url);
  const night = (minute, source) => t.done('build', minute, `${source} -> b`, { cols: `b.x <- ${source}.x` });
  await t.send(night(0, 'a'));
  // More than one group, so that the second is waiting while the first is written.
  const events = Array.from({ length: 700 }, (_, i) => night(i + 1, i === 250 ? 'poison' : 'a'));
  const { failed_events: failed } = JSON.parse((await t.post('/api/v1/lineage/batch', events)).text);
  expect(failed.map(({ index }) => index)).toEqual([250]);
  expect([await t.up('b.x', 251), await positions()]).toEqual([['a.x'], upTo(700)]);
  expect((await t.ask('runs { totalCount }')).totalCount).toBe(700);
});

test('a routing address works as a direct one does', async () => {
  const server = await startServer({ scheme: 'neo4j' });
  const t = apiAt(server.url);
  await t.send(...loads(t, 1));
  await t.tag('a.x', 'pii');
  await t.send(...loads(t, 2));
  expect([await t.tags('out0.x'), await t.tags('out1.x')]).toEqual([['pii'], ['pii']]);
});
