import { beforeEach, expect, test } from '@jest/globals';
import { ASSET, apiAt, literal, nameOf, namesOf, subscribe, time } from '../support/api.js';
import { at } from '../support/facts.js';
import { useServer } from '../support/server.js';

const server = useServer();
let t;
beforeEach(() => {
  t = apiAt(server.url);
});

const CHANGE = '{ kind dataset { name } column { name } }';
const lines = (changes) =>
  (changes.nodes ?? changes).map(
    ({ kind, dataset, column }) => `${kind} ${dataset.name}${column ? `.${column.name}` : ''}`,
  );

test('a change has its before and after, its source, and what and whom it reached', async () => {
  const field = (type, nullable) => ({ a: [{ name: 'x', type, nullable }] });
  await t.send(t.snapshot(1, field('bigint', false)), t.done('ab', 2, 'a -> b', { cols: 'b.x <- a.x' }));
  await t.send(
    t.datasetEvent('b', 2, { facets: { b: { ownership: { owners: [{ name: 'team:red' }] } } } }),
    t.snapshot(3, field('int', true)),
  );
  const { nodes } = await t.ask(`drift(filter: { namespace: ${t.ns} }) {
    nodes { kind at before after breaking source { kind name } impact { owners jobs { nodes { name } } } } }`);
  const common = {
    at: at(3),
    breaking: true,
    source: { kind: 'SNAPSHOT', name: 'scan' },
    impact: { owners: ['team:red'], jobs: { nodes: [{ name: 'ab' }] } },
  };
  expect(nodes).toEqual([
    { kind: 'TYPE_CHANGED', before: 'bigint', after: 'int', ...common },
    { kind: 'NULLABILITY_CHANGED', before: 'NOT NULL', after: 'NULL', ...common },
  ]);
});

test('drift is filtered and paged, newest first', async () => {
  await t.send(
    t.snapshot(1, { a: 'x:int', b: 'x:int' }),
    t.snapshot(2, { a: 'x:int y:text' }),
    t.snapshot(3, { b: 'x:text' }),
    t.snapshot(4, { a: 'y:text' }),
  );
  const drift = async (filter) =>
    lines(
      await t.pages((page, body) => `drift(filter: { namespace: ${t.ns}, ${filter} }, ${page}) ${body}`, CHANGE, 1),
    );
  expect(await drift('')).toEqual(['COLUMN_REMOVED a.x', 'TYPE_CHANGED b.x', 'COLUMN_ADDED a.y']);
  expect(await drift(`dataset: ${t.named('a')}, breaking: false`)).toEqual(['COLUMN_ADDED a.y']);
  expect(await drift(`since: ${time(3)}, until: ${time(3)}`)).toEqual(['TYPE_CHANGED b.x']);
  expect(await drift('kinds: [COLUMN_REMOVED]')).toEqual(['COLUMN_REMOVED a.x']);
  expect(await drift(`dataset: ${t.named('typo')}`)).toEqual([]);
});

test('what drifted upstream of a job since its last successful run', async () => {
  await t.send(
    t.snapshot(0, { a: 'x:int', other: 'x:int' }),
    t.done('ab', 1, 'a -> b'),
    t.snapshot(2, { a: 'x:int early:int' }),
    t.done('bc', 3, 'b -> c'),
    t.snapshot(4, { a: 'x:text early:int', other: 'x:text' }),
    t.event('FAIL', 'bc', 5, 'b -> c'),
  );
  expect(lines((await t.job('bc', `upstreamDrift { nodes ${CHANGE} }`)).upstreamDrift)).toEqual(['TYPE_CHANGED a.x']);
  await t.send(t.done('bc', 6, 'b -> c'));
  expect(await t.job('bc', 'upstreamDrift { totalCount }')).toEqual({ upstreamDrift: { totalCount: 0 } });
});

test.each([
  ['renameConfirm', 'CONFIRMED', [{ name: 'pii', awaitingReview: false }], ['team:red']],
  ['renameReject', 'REJECTED', [], []],
])('a likely rename keeps its tags and owners until %s', async (mutation, status, tags, owners) => {
  await t.send(t.snapshot(1, { a: 'id:int phone:text' }));
  await t.tag('a.phone', 'pii');
  await t.own('a.phone', 'team:red');
  await t.send(t.snapshot(2, { a: 'id:int mobile:text' }), t.done('ab', 3, 'a -> b', { cols: 'b.call <- a.mobile' }));
  const renames = async () =>
    (
      await t.ask(`drift(filter: { namespace: ${t.ns} }) { nodes { rename { from ${ASSET} to ${ASSET} status } } }`)
    ).nodes.map(({ rename }) => `${nameOf(rename.from)} ${nameOf(rename.to)} ${rename.status}`);
  const downstream = async () => [
    (await t.read('b.call', 'tags { name awaitingReview }')).tags,
    await t.owners('b.call'),
  ];
  expect(await renames()).toEqual(['a.phone a.mobile AWAITING_REVIEW', 'a.phone a.mobile AWAITING_REVIEW']);
  expect(await downstream()).toEqual([[{ name: 'pii', awaitingReview: true }], ['team:red']]);

  expect((await t.mutate(`${mutation}(column: ${t.of('a.id')})`)).errors).toMatchObject([{ code: 'NOT_FOUND' }]);
  await t.mutate(`${mutation}(column: ${t.of('a.mobile')})`);
  expect([(await renames())[0], ...(await downstream())]).toEqual([`a.phone a.mobile ${status}`, tags, owners]);
});

test('the mutation records a snapshot as the route does', async () => {
  const record = (snapshot, rest = '') =>
    t.mutate(
      `snapshotRecord(snapshot: ${literal(snapshot)} ${rest})`,
      'effect { changes { kind assets { datasets } } }',
    );
  await record(t.snapshot(1, { a: 'x:int' }));
  const effect = { changes: [{ kind: 'SCHEMA_CHANGED', assets: { datasets: 1 } }] };
  expect(await record(t.snapshot(2, { a: 'x:text' }), 'dryRun: true')).toEqual({ errors: [], effect });
  expect(await t.drift()).toEqual([]);

  const empty = t.snapshot(3, {}, { complete: {} });
  expect((await record(empty)).errors).toMatchObject([
    { code: 'INVALID', message: expect.stringContaining('failed scan') },
  ]);
  expect(await record(empty, 'force: true')).toEqual({ errors: [], effect });
  expect([
    await t.drift(),
    namesOf(await t.ask(`datasets(filter: { namespace: ${t.ns} }) { nodes { name } }`)),
  ]).toEqual([['3 DATASET_REMOVED a!'], []]);
});

test('driftDetected pushes drift, and not a first report', async () => {
  const after = await t.ask('latestCursor');
  const all = subscribe(
    server.url,
    `subscription { driftDetected(namespace: ${t.ns}, after: "${after}") { schemaChange ${CHANGE} } }`,
  );
  const some = subscribe(
    server.url,
    `subscription { driftDetected(dataset: ${t.named('b')}, breaking: true, after: "${after}") { summary } }`,
  );
  const heard = Promise.all([all.take(3), some.take(1)]);
  await t.send(
    t.snapshot(1, { a: 'x:int', b: 'x:int' }),
    t.snapshot(2, { a: 'x:text' }),
    t.snapshot(3, { b: 'x:int y:int' }),
    t.snapshot(4, { b: 'x:text y:int' }),
  );
  const [every, breaking] = await heard;
  expect(lines(every.map(({ schemaChange }) => schemaChange))).toEqual([
    'TYPE_CHANGED a.x',
    'COLUMN_ADDED b.y',
    'TYPE_CHANGED b.x',
  ]);
  expect(breaking).toEqual([{ summary: 'column x changed from int to text' }]);
  await Promise.all([all.close(), some.close()]);
});

test('a write without types that also reads its table shows a rename, and the tag goes along', async () => {
  await t.send(
    t.done('load', 1, '-> a', { schema: { a: 'id:int phone:text' } }),
    t.done('load', 2, 'a -> a', { schema: { a: 'id mobile' } }),
  );
  await t.tag('a.phone', 'pii');
  expect([
    lines(await t.ask(`drift(filter: { namespace: ${t.ns}, kinds: [RENAME_SUSPECTED] }) { nodes ${CHANGE} }`)),
    await t.tags('a.mobile'),
  ]).toEqual([['RENAME_SUSPECTED a.phone'], ['pii']]);
});

test("a table's first write overrides what readers saw, and brings it back after a drop", async () => {
  const dropped = { facets: { b: { lifecycleStateChange: { lifecycleStateChange: 'DROP' } } } };
  await t.send(
    t.done('read', 1, 'a b ->', { schema: { a: 'x:int', b: 'x:int' } }),
    t.done('read', 2, 'a ->', { schema: { a: 'x:text' } }),
    t.done('drop', 2, '-> b', dropped),
  );
  const state = async () => [await t.read('a.x', 'type'), (await t.read('b', 'removedAt')).removedAt];
  expect(await state()).toEqual([{ type: 'text' }, at(2)]);
  await t.send(t.done('write', 3, '-> a b', { schema: { a: 'x:int', b: 'x:int' } }));
  expect(await state()).toEqual([{ type: 'int' }, null]);
});
