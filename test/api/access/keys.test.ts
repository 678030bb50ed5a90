import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { apiAt, eventually, subscribe } from '../../support/api.js';
import { cypher, startServer, stopServers } from '../../support/server.js';

let url;
let admin;
let root;

const create = async (name, rights) => (await admin.mutate(`keyCreate(name: "${name}", ${rights})`, 'secret')).secret;
const viewer = (key, at = url) => apiAt(at, 'db', key).ask('viewer { actor credential roles namespaces }');
const WATCH = 'subscription { changes { kind summary } }';

/** A subscription that has had a change, so it is surely open. `ended` gives its close code, and what it heard after. */
async function watching(at, key) {
  const { latestCursor } = await admin.gql('{ latestCursor }');
  const changes = subscribe(at, WATCH.replace('changes', `changes(after: "${latestCursor}")`), key);
  await admin.define({ name: 'hello' });
  await changes.take(1);
  return { ended: changes.take(1).catch(({ code, reason }) => ({ code, reason })) };
}

beforeEach(async () => {
  ({ url } = await startServer({ naming: { namespaceAliases: { 'old-sales': 'sales' } } }));
  root = (await apiAt(url).mutate('keyCreate(name: "root", roles: [ADMIN])', 'secret')).secret;
  admin = apiAt(url, 'db', root);
});
afterEach(stopServers);

test('a key is stored hashed, names the actor of its facts, and outlasts a rebuild', async () => {
  const secret = await create('etl', 'roles: [PRODUCER, STEWARD]');
  const t = apiAt(url, 'db', secret);
  await t.send({ ...t.done('ab', 1, 'a -> b'), actor: 'somebody else' });
  await t.tag('a', 'pii');
  await admin.mutate('graphRebuild');
  expect(await viewer(secret)).toEqual({
    actor: 'key:etl',
    credential: 'API_KEY',
    roles: ['PRODUCER', 'STEWARD'],
    namespaces: null,
  });
  expect((await admin.ask('journal { facts { nodes { actor } } }')).facts.nodes.map(({ actor }) => actor)).toEqual(
    'headwater anonymous key:root key:etl key:etl key:root'.split(' '),
  );
  expect(JSON.stringify(await cypher('MATCH (node) RETURN properties(node) AS node'))).not.toContain(secret.slice(3));
});

test('a revoked key loses its subscriptions on every replica, before it hears of anything more', async () => {
  const other = (await startServer({ fresh: false })).url;
  const secret = await create('bot', 'roles: [READER]');
  expect((await viewer(secret, other)).actor).toBe('key:bot');
  const here = await watching(url, secret);
  await admin.mutate('keyRevoke(name: "bot")');
  expect(await here.ended).toEqual({ code: 4403, reason: 'The key bot was revoked.' });
  await expect(viewer(secret)).rejects.toThrow('was revoked');

  const again = await create('bot', 'roles: [READER]');
  const there = await watching(other, again);
  await admin.mutate('keyRevoke(name: "bot")');
  expect(await there.ended).toMatchObject({ code: 4403 });
  await expect(viewer(again, other)).rejects.toThrow('was revoked');
});

test('a key that expires loses its subscriptions too', async () => {
  const secret = await create('brief', `roles: [READER], expiresAt: "${new Date(Date.now() + 4000).toISOString()}"`);
  expect(await (await watching(url, secret)).ended).toEqual({
    code: 4403,
    reason: expect.stringContaining('expired at'),
  });
  await expect(viewer(secret)).rejects.toThrow('expired at');
  expect(await admin.ask('apiKeys { name active }')).toEqual([
    { name: 'root', active: true },
    { name: 'brief', active: false },
  ]);
});

test('the first key closes the sockets that were opened without one', async () => {
  await stopServers();
  admin = apiAt((await startServer()).url, 'db');
  expect((await admin.mutate('keyCreate(name: "etl", roles: [PRODUCER])')).errors[0].message).toContain(
    'must have the role admin',
  );
  const { ended } = await watching(admin.url, undefined);
  await create('root', 'roles: [ADMIN]');
  expect(await ended).toMatchObject({ code: 4403 });
  await eventually(async () => (await fetch(`${admin.url}/metrics`)).status === 401);
});

test('a key that would be useless, ambiguous or the last admin is refused', async () => {
  for (const [call, message] of [
    ['keyCreate(name: "root", roles: [READER])', 'There is a key named root'],
    ['keyCreate(name: "a b", roles: [READER])', 'A name has'],
    ['keyCreate(name: "a", roles: [])', 'roles is empty'],
    ['keyCreate(name: "a", roles: [READER], expiresAt: "2020-01-01")', 'in the past'],
    ['keyCreate(name: "a", roles: [READER], namespaces: ["x"])', 'confine no reads'],
    ['keyCreate(name: "a", roles: [ADMIN, STEWARD], namespaces: ["x"])', 'no admin'],
    ['keyRevoke(name: "nobody")', 'no active key'],
    ['keyRevoke(name: "root")', 'the last key with the role admin'],
  ]) {
    expect((await admin.mutate(call)).errors[0]?.message).toContain(message);
  }
});

test('a confined producer reads from anywhere, and changes only its own namespaces', async () => {
  const t = apiAt(url, 'sales', await create('etl', 'roles: [PRODUCER], namespaces: ["sales", "s3://sales-*"]'));
  const hr = apiAt(url, 'hr', root);
  const foreign = { namespace: 'hr', name: 'pay' };
  const event = t.done('job', 1, 'a -> b');
  const withFacets = (facets) => ({ ...event, outputs: [{ ...event.outputs[0], facets }] });
  for (const refused of [
    { ...event, job: foreign },
    { ...event, outputs: [foreign] },
    withFacets({ symlinks: { identifiers: [foreign] } }),
    withFacets({ lifecycleStateChange: { lifecycleStateChange: 'RENAME', previousIdentifier: foreign } }),
    { ...event, inputs: [{ ...event.inputs[0], facets: { symlinks: { identifiers: [foreign] } } }] },
    { ...event, job: { ...event.job, facets: { lineage: { entries: [{ ...foreign, inputs: [] }] } } } },
    hr.datasetEvent('pay', 1),
    hr.snapshot(1, { pay: 'x' }),
  ]) {
    await expect(t.sendOne(refused)).rejects.toThrow(
      /403.*may write only in sales, s3:..sales-\*, and this would write in hr/,
    );
  }
  await expect(
    t.mutate('snapshotRecord(snapshot: { source: "s", takenAt: "2025-01-01", namespace: "hr", datasets: [] })'),
  ).rejects.toThrow('may write only');

  const facets = {
    tags: { tags: [{ key: 'public' }] },
    symlinks: { identifiers: [{ namespace: 'sales', name: 'b' }] },
    schema: { fields: [{ name: 'x' }] },
  };
  const allowed = {
    ...event,
    inputs: [{ ...foreign, facets }],
    outputs: [
      { namespace: 'old-sales', name: 'b' },
      { namespace: 's3://sales-eu', name: 'c' },
    ],
  };
  const reply = JSON.parse((await t.post('/api/v1/lineage/batch', [allowed, { ...event, job: foreign }])).text);
  expect(reply).toMatchObject({
    failed_events: [{ index: 1, retriable: false }],
    warnings: [{ message: expect.stringContaining('facets.tags') }, {}],
  });
  await admin.mutate('graphRebuild');
  expect([await hr.tags('pay'), await hr.down('pay'), await hr.columns('pay')]).toEqual([[], ['b', 'c'], ['x']]);
});

test('a confined producer reaches no other place by the way it spells a namespace', async () => {
  const key = await create('speller', 'roles: [PRODUCER], namespaces: ["j*", "snowflake://h*", "s3a://sales-*"]');
  const write = (namespace) => {
    const t = apiAt(url, namespace, key);
    return t.sendOne(t.datasetEvent('pay', 1));
  };
  for (const own of ['jobs', 'snowflake://hq.snowflakecomputing.com', 's3a://sales-eu']) await write(own);
  for (const foreign of ['jdbc:postgresql://hr', 'snowflake://https://payroll', 's3a://hr']) {
    await expect(write(foreign)).rejects.toThrow('may write only');
  }
});

test('a confined steward changes only its own namespaces, by name or by id', async () => {
  const t = apiAt(url, 'sales', await create('sam', 'roles: [STEWARD], namespaces: ["sales"]'));
  const hr = apiAt(url, 'hr', root);
  await hr.send(hr.done('job', 1, 'pay -> slips'), t.done('job', 1, 'a -> b'));
  await t.tag('a', 'pii');
  expect((await t.mutate(`edgeDeclare(from: ${hr.of('pay')}, to: ${t.of('a')})`)).errors).toEqual([]);
  const { id } = await hr.read('pay', 'id');
  for (const call of [
    `tagsAdd(assets: [${t.of('b')}, { id: "${id}" }], tags: ["x"])`,
    `tagsAdd(assets: [${hr.of('pay')}], tags: ["x"], dryRun: true)`,
    `edgeDeclare(from: ${t.of('a')}, to: ${hr.of('pay')})`,
    `datasetsMerge(dataset: ${t.named('a')}, into: ${hr.named('pay')})`,
    `jobRetire(job: ${hr.named('job')})`,
    'tagDefine(tag: { name: "pii", flow: NONE })',
  ]) {
    await expect(t.mutate(call)).rejects.toThrow('key:sam may write only in sales');
  }
  expect([await t.tags('b'), await hr.tags('pay')]).toEqual([[], []]);
});
