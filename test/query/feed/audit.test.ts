import { beforeEach, expect, test } from '@jest/globals';
import { ASSET, apiAt, nameOf, subscribe } from '../../support/api.js';
import { replacing } from '../../support/facts.js';
import { useServer } from '../../support/server.js';

const server = useServer();
let t;
beforeEach(() => {
  t = apiAt(server.url);
});

const CHANGE = `{ kind tag owner asset ${ASSET} }`;
const line = ({ kind, asset, tag, owner }) => [kind, asset && nameOf(asset), tag ?? owner].filter(Boolean).join(' ');
const audit = async (filter, rest = '', size = 100) =>
  (
    await t.pages(
      (page, body) => `audit(filter: { namespace: ${t.ns}, ${filter} }, ${rest} ${page}) ${body}`,
      CHANGE,
      size,
    )
  ).map(line);

test('a change has its actor, reason and fact', async () => {
  const event = t.done('ab', 1, 'a -> b', { cols: 'b.x <- a.x' });
  await t.send(event);
  await t.mutate(`tagsAdd(assets: [${t.of('a.x')}], tags: ["PII"], reason: "An address")`);
  const { nodes } = await t.ask(
    `audit(filter: { namespace: ${t.ns} }, first: 3) { nodes { kind actor reason summary fact { kind payload } } }`,
  );
  const assets = [{ kind: 'dataset', namespace: t.namespace, name: 'a', column: 'x' }];
  const command = {
    actor: 'anonymous',
    reason: 'An address',
    fact: { kind: 'COMMAND', payload: { command: 'tagsAdd', assets, names: ['pii'], reason: 'An address' } },
  };
  expect(nodes).toEqual([
    {
      kind: 'LINEAGE_CHANGED',
      actor: 'anonymous',
      reason: null,
      summary: 'gained 2 edges',
      fact: { kind: 'EVENT', payload: event },
    },
    { kind: 'COMMAND', summary: 'tagsAdd pii on a.x', ...command },
    { kind: 'TAG_ADDED', summary: null, ...command },
  ]);
});

test('within a commit additions come first, and each names the event that caused it', async () => {
  await t.send(t.done('one', 1, 'a -> b', { cols: 'b.x <- a.x' }));
  await t.tag('a.x', 'pii');
  const after = await t.ask('latestCursor');
  await t.sendBatch([
    t.done('one', 2, 'a -> b', { cols: 'b.x <- a.k', ...replacing('b') }),
    t.done('two', 2, 'a -> c', { cols: 'c.x <- a.x' }),
    t.done('bystander', 2, 'a -> d', { cols: 'd.x <- a.k' }),
  ]);
  const { nodes } = await t.ask(
    `audit(filter: { tags: ["pii"] }, after: "${after}") { nodes ${CHANGE} nodes { fact { payload } } }`,
  );
  expect(nodes.map((change) => `${line(change)} by ${change.fact.payload.job.name}`)).toEqual([
    'TAG_ADDED c pii by two',
    'TAG_ADDED c.x pii by two',
    'TAG_REMOVED b pii by one',
    'TAG_REMOVED b.x pii by one',
  ]);
});

test('a possible tag leaves the feed as it becomes certain', async () => {
  await t.send(t.done('ab', 1, 'a -> b'));
  await t.tag('a', 'pii');
  await t.tag('b', 'pii');
  await t.untag('b', 'pii');
  expect(await audit('kinds: [POSSIBLE_TAG_ADDED, POSSIBLE_TAG_REMOVED]')).toEqual([
    'POSSIBLE_TAG_ADDED b pii',
    'POSSIBLE_TAG_REMOVED b pii',
    'POSSIBLE_TAG_ADDED b pii',
  ]);
});

test('the audit is narrowed by asset, kind, actor and time', async () => {
  await t.send(t.done('ab', 1, 'a -> b', { cols: 'b.x <- a.x; b.y <- a.y' }));
  await t.tag(['a.y', 'b.x'], 'pii');
  await t.own('b.y', 'team:red');
  expect(await audit(`asset: ${t.of('b.x')}`)).toEqual(['COMMAND a.y', 'TAG_ADDED b.x pii']);
  expect(await audit(`asset: ${t.of('b')}, kinds: [OWNER_ADDED]`)).toEqual([
    'OWNER_ADDED b team:red',
    'OWNER_ADDED b.y team:red',
  ]);
  const [{ recordedAt }] = (await t.ask('audit(newestFirst: true, first: 1) { nodes { recordedAt } }')).nodes;
  expect(await audit(`since: "${recordedAt}", until: "${recordedAt}"`)).toEqual([
    'COMMAND b.y',
    'OWNER_ADDED b team:red',
    'OWNER_ADDED b.y team:red',
  ]);
  expect([await audit('actor: "nobody"'), await audit(`asset: ${t.of('typo')}`)]).toEqual([[], []]);
});

test('the audit pages both ways through a commit of several chunks', async () => {
  const columns = Array.from({ length: 2300 }, (_, i) => `c${1000 + i}`);
  await t.send(t.snapshot(1, { wide: columns.join(' ') }));
  await t.tag('wide', 'eu');
  const expected = [
    'SCHEMA_CHANGED wide',
    'COMMAND wide',
    'TAG_ADDED wide eu',
    ...columns.map((name) => `TAG_ADDED wide.${name} eu`),
  ];
  expect(await audit('', '', 777)).toEqual(expected);
  expect(await audit('', 'newestFirst: true,', 777)).toEqual(expected.toReversed());
});

test('tagChanged hears only its tags, in the order of the audit', async () => {
  await t.send(t.done('ab', 1, 'a -> b', { cols: 'b.x <- a.x' }));
  const feed = subscribe(
    server.url,
    `subscription { tagChanged(tags: ["PII"], namespace: ${t.ns}, after: "${await t.ask('latestCursor')}") ${CHANGE} }`,
  );
  const heard = feed.take(8);
  await t.tag('a.x', 'other');
  await t.tag('a.x', 'pii');
  await t.untag('a.x', 'pii');
  expect((await heard).map(line)).toEqual(await audit('tags: ["pii"], kinds: [TAG_ADDED, TAG_REMOVED]'));
  await feed.close();
});

test('tagChanged, with possible tags, hears that a removed tag stays possible', async () => {
  await t.send(t.done('ab', 1, 'a -> b', { cols: 'b.x <- a.x' }));
  await t.tag('a.x', 'pii');
  const feed = subscribe(
    server.url,
    `subscription { tagChanged(withPossible: true, namespace: ${t.ns}, after: "${await t.ask('latestCursor')}") ${CHANGE} }`,
  );
  await t.send(t.done('ab', 2, 'a -> b', { cols: 'b.x <- a.y' }));
  expect((await feed.take(4)).map(line).toSorted()).toEqual([
    'POSSIBLE_TAG_ADDED b pii',
    'POSSIBLE_TAG_ADDED b.x pii',
    'TAG_REMOVED b pii',
    'TAG_REMOVED b.x pii',
  ]);
  await feed.close();
});

test.each([
  ['junk', /not a cursor of this list/],
  [Buffer.from('["changes","999999999"]').toString('base64url'), /beyond the newest change/],
])('the cursor %s is refused', async (cursor, message) => {
  await expect(t.ask(`audit(after: "${cursor}") { nodes { kind } }`)).rejects.toThrow(message);
  const feed = subscribe(server.url, `subscription { changes(after: "${cursor}") { kind } }`);
  expect((await feed.raw()).errors).toMatchObject([
    { message: expect.stringMatching(message), extensions: { code: 'BAD_USER_INPUT' } },
  ]);
  await feed.close();
});
