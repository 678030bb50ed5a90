// A producer is never made to wait for the writer, and what it was told is stored gets applied once.
import { setTimeout as sleep } from 'node:timers/promises';
import { gunzipSync } from 'node:zlib';
import { afterEach, describe, expect, test } from '@jest/globals';
import { exported } from '../features/backup/exports.js';
import { apiAt, eventually } from '../support/api.js';
import { facet } from '../support/facts.js';
import { rebuilding } from '../support/pending.js';
import { bareDriver, cypher, startServer, stopServers } from '../support/server.js';

const { OutOfMemory } = await importBuilt('src/base/errors.js');

const ADMIN_KEY = 'an-admin-key-that-is-long-enough';
const SILENT = { error() {}, info() {}, warn() {}, debug() {} };
const PENDING = { duplicate: false, pending: true, warnings: [] };
const cleanUps = [];

afterEach(async () => {
  for (const cleanUp of cleanUps.splice(0)) await cleanUp();
  await stopServers();
});

/** Holds the writer's lock, as long work on any server does. Returns what releases it. */
async function lock() {
  const driver = bareDriver();
  const transaction = driver.session().beginTransaction();
  await transaction.run('MATCH (head:Head) SET head.locked = true');
  let released;
  const release = () => (released ??= transaction.rollback().then(() => driver.close()));
  cleanUps.push(release);
  return release;
}

/** A server with an admin `t`, and a `producer` that may read too. Only what is sent `inHaste` can be left pending. */
async function open(options = {}) {
  const server = await startServer({ adminKey: ADMIN_KEY, ...options });
  const t = apiAt(server.url, 'db', ADMIN_KEY);
  const { secret } = await t.mutate('keyCreate(name: "producer", roles: [PRODUCER, READER])', 'secret');
  const post = async (path, body, { key = secret, prefer = 'wait=1', url = server.url } = {}) => {
    const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json', prefer };
    const response = await fetch(url + path, { method: 'POST', headers, body: JSON.stringify(body) });
    return { status: response.status, retryAfter: response.headers.get('retry-after'), body: await response.json() };
  };
  await t.send(t.done('first', 0, 'a -> first'));
  const inHaste = async (event) => (await post('/api/v1/lineage', event)).body;
  return { server, t, secret, post, inHaste, producer: apiAt(server.url, 'db', secret) };
}

const count = async (t, options = '') => (await t.ask(`pendingFacts${options} { facts }`)).facts;
const journalled = async (t) =>
  (await t.ask('journal { facts(first: 100) { nodes { kind actor payload } } }')).facts.nodes
    .filter(({ kind }) => kind === 'EVENT')
    .map(({ actor, payload }) => `${actor} ${payload.job.name}`);

/** Shows that a request is not answered before `release` is called, and gives its answer. */
async function answeredOnlyAfter(release, request) {
  expect(await Promise.race([request, sleep(500, 'waiting')])).toBe('waiting');
  await release();
  return request;
}

test('by default, an event that the writer cannot take is acknowledged as pending, and applied once', async () => {
  const server = await startServer({ applySeconds: undefined });
  const t = apiAt(server.url, 'db');
  const [event, release] = [t.done('load', 1, 'a -> b'), await lock()];
  const answers = [await t.post('/api/v1/lineage', event), await t.post('/api/v1/lineage', event)];
  expect(answers.map(({ status, text }) => [status, JSON.parse(text)])).toEqual([
    [201, PENDING],
    [201, PENDING],
  ]);
  expect(await t.ask('pendingFacts { facts bytes oldestAt }')).toEqual({
    facts: 2,
    bytes: expect.any(Number),
    oldestAt: expect.any(String),
  });
  expect(await (await fetch(`${server.url}/metrics`)).text()).toContain('\nheadwater_pending_facts 2\n');
  expect(await answeredOnlyAfter(release, t.down('a'))).toEqual(['b']);
  expect([await journalled(t), await count(t)]).toEqual([['anonymous load'], 0]);
});

test('only the sender waits for its facts, on any server, unless it asks not to', async () => {
  const { t, secret, post, inHaste } = await open();
  const replica = await startServer({ fresh: false, adminKey: ADMIN_KEY });
  const there = apiAt(replica.url, 'db', secret);
  const release = await lock();
  expect(await there.down('a')).toEqual(['first']);
  expect(await inHaste(t.done('load', 1, 'a -> b'))).toEqual(PENDING);
  const waiting = there.down('a');
  expect([await t.down('a'), await count(t), await count(t, '(mine: true)')]).toEqual([['first'], 1, 0]);
  const query = '{ datasets { totalCount } }';
  expect((await post('/graphql', { query }, { prefer: 'wait=0' })).body.data.datasets.totalCount).toBe(2);
  expect(await answeredOnlyAfter(release, waiting)).toEqual(['b', 'first']);
});

test('reads go on while an optimistic commit waits for the lock of another server', async () => {
  const { t, inHaste } = await open();
  for (let minute = 1; minute < 8; minute++) await t.sendOne(t.done('first', minute, 'a -> first'));
  await lock();
  expect(await inHaste(t.done('first', 9, 'a -> first'))).toEqual(PENDING);
  expect((await t.ask('runs { totalCount }')).totalCount).toBe(8);
});

test('a batch and a snapshot are acknowledged too, and a bad event in the batch is still refused', async () => {
  const { t, post, producer } = await open();
  const release = await lock();
  const batch = await post('/api/v1/lineage/batch', [t.done('one', 1, 'a -> b'), 7, t.done('two', 1, 'a -> c')]);
  expect(batch).toMatchObject({
    status: 200,
    body: { pending: true, summary: { successful: 2 }, failed_events: [{ index: 1, retriable: false }] },
  });
  expect(await post('/api/v1/snapshots', t.snapshot(1, { a: 'x:int' }))).toMatchObject({ status: 201, body: PENDING });
  await release();
  expect(await producer.down('a')).toEqual(['b', 'c', 'first']);
  expect((await producer.read('a', 'columns { nodes { name } }')).columns.nodes).toEqual([{ name: 'x' }]);
});

test('what is stored has lost its secrets, and what is forbidden is not stored', async () => {
  const { t, post, inHaste } = await open();
  const { secret: key } = await t.mutate('keyCreate(name: "hr", roles: [PRODUCER], namespaces: ["hr"])', 'secret');
  await lock();
  expect((await post('/api/v1/lineage', t.done('foreign', 1, 'a -> b'), { key })).status).toBe(403);
  await inHaste(t.done('load', 1, 'a -> b', { runFacets: { connection: facet({ password: 'hunter2hunter2' }) } }));
  const rows = await cypher('MATCH (batch:Pending) RETURN batch.gzip AS gzip');
  const stored = rows.map(({ gzip }) => gunzipSync(Buffer.from(gzip, 'base64')).toString()).join();
  expect(['load', 'foreign', 'hunter2'].map((word) => stored.includes(word))).toEqual([true, false, false]);
});

test('facts that come during a rebuild outlast their server, with their actor and warnings', async () => {
  const { server, t, inHaste } = await open();
  const finish = await rebuilding(server.url);
  expect((await fetch(`${server.url}/readyz?for=events`)).status).toBe(200);
  const event = t.done('load', 1, 'a -> b', { facets: { b: { schema: { fields: 1 } } } });
  const { pending, warnings } = await inHaste(event);
  expect([pending, warnings.length]).toEqual([true, 1]);
  await server.stop();
  await finish();

  const again = apiAt((await startServer({ fresh: false, adminKey: ADMIN_KEY })).url, 'db', ADMIN_KEY);
  expect(await count(again, '(wait: true)')).toBe(0);
  expect((await again.ask('ingestWarnings { nodes { message } }')).nodes.map(({ message }) => message)).toEqual(
    warnings,
  );
  expect(JSON.parse((await again.post('/api/v1/lineage', event)).text).duplicate).toBe(true);
  expect(await journalled(again)).toEqual(['admin-key first', 'key:producer load']);
});

test('past the limit, producers are told to come back, and so is a batch', async () => {
  const { server, t, post, inHaste } = await open({ maxPendingBytes: 1 });
  const finish = await rebuilding(server.url);
  expect(await inHaste(t.done('kept', 1, 'a -> b'))).toEqual(PENDING);
  const event = t.done('refused', 1, 'a -> c');
  for (const answer of [await post('/api/v1/lineage', event), await post('/api/v1/lineage/batch', [7, event])]) {
    expect(answer).toMatchObject({ status: 503, retryAfter: '1' });
  }
  await finish();
  await eventually(async () => (await cypher('MATCH (batch:Pending) RETURN 1')).length === 0);
  expect(await journalled(t)).toEqual(['admin-key first', 'key:producer kept']);
});

describe("what is acted on waits for everybody's facts", () => {
  const NOTE = { runFacets: { note: facet({ by: 'Ann Example' }) } };

  /** The fact stays pending while the writer is free, so that a request which did not wait would be answered without it. */
  async function withPendingFact() {
    let isStuck = false;
    const onStatement = ({ name }) => {
      if (isStuck && name === 'store/inbox/oldest') throw new Error('Not yet.');
    };
    const { server, t, inHaste } = await open({ onStatement, log: SILENT });
    const finish = await rebuilding(server.url);
    isStuck = true;
    await inHaste(t.done('load', 1, 'a -> b', { cols: 'b.x <- a.x', ...NOTE }));
    await finish();
    await eventually(async () => (await fetch(`${server.url}/readyz`)).ok);
    return { t, release: () => (isStuck = false) };
  }

  test.each([
    ['an erasure', (t) => t.mutate('textErase(texts: ["Ann Example"], reason: "asked")', 'facts'), { facts: 1 }],
    ['a backup', async (t) => ({ has: (await exported(t.url, ADMIN_KEY)).includes('Ann Example') }), { has: true }],
    ['a proof', (t) => t.mutate(`proofExport(of: { asset: ${t.of('b.x')} })`), { errors: [] }],
    ['a preflight', (t) => t.ask(`preflight(job: ${t.named('load')}) { __typename }`), { __typename: 'Preflight' }],
    [
      'the gate',
      async (t) => {
        const query = 'mutation($record: JSON!) { checkRun(records: [{ record: $record }]) { check { number } } }';
        return (await t.gql(query, { record: t.snapshot(2, { a: 'y:int' }) })).checkRun;
      },
      { check: { number: 1 } },
    ],
  ])('%s', async (_, request, expected) => {
    const { t, release } = await withPendingFact();
    expect(await answeredOnlyAfter(release, request(t))).toMatchObject(expected);
  });
});

test.each([
  ['fails every time', () => new Error('Poison'), 'log'],
  ['is too large for a transaction', () => new OutOfMemory('No memory.'), 'too large'],
])('a pending fact that %s is set aside whole, and the others go on', async (_, errorOf, reason) => {
  const onStatement = ({ name }, parameters) => {
    if (name.includes('journal/add') && JSON.stringify(parameters).includes('poison')) throw errorOf();
  };
  const { server, t, post } = await open({ onStatement, log: SILENT });
  const finish = await rebuilding(server.url);
  const events = ['before', 'poison', 'after'].map((job) => t.done(job, 1, `a -> ${job}`));
  expect((await post('/api/v1/lineage/batch', events)).body.pending).toBe(true);
  await finish();
  await eventually(async () => (await fetch(`${server.url}/readyz`)).ok);
  expect([await count(t, '(wait: true)'), await t.down('a')]).toEqual([0, ['after', 'before', 'first']]);
  const { nodes } = await t.ask('setAsideMessages { nodes { topic reason text } }');
  expect(nodes.map((node) => ({ ...node, text: JSON.parse(node.text) }))).toEqual([
    { topic: '(inbox)', reason: expect.stringContaining(reason), text: JSON.parse(JSON.stringify(events[1])) },
  ]);
});
