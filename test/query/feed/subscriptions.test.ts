import { expect, test } from '@jest/globals';
import { ASSET, apiAt, nameOf, subscribe } from '../../support/api.js';
import { replacing } from '../../support/facts.js';
import { startServer, useServer } from '../../support/server.js';

const server = useServer();
const KINDS = 'TAG_ADDED, TAG_REMOVED, POSSIBLE_TAG_ADDED, POSSIBLE_TAG_REMOVED, OWNER_ADDED, OWNER_REMOVED';

async function chain() {
  const t = apiAt(server.url);
  await t.send(
    t.done('ab', 1, 'a -> b', { cols: 'b.x <- a.x' }),
    t.done('bc', 1, 'b -> c', { cols: 'c.x <- b.x' }),
    t.done('cd', 1, 'c -> d'),
  );
  /** Why each asset changed, such as `+ DECLARED a.x` or `-? WITHDRAWN d`. */
  async function whys(act) {
    const { latestCursor } = await t.gql('{ latestCursor }');
    await act();
    const { nodes } = await t.ask(
      `audit(after: "${latestCursor}", filter: { kinds: [${KINDS}] }) { nodes { kind why asset ${ASSET} } }`,
    );
    const groups = {};
    for (const { kind, why, asset } of nodes) {
      (groups[`${kind.endsWith('ADDED') ? '+' : '-'}${kind.startsWith('POSSIBLE') ? '?' : ''} ${why}`] ??= []).push(
        nameOf(asset),
      );
    }
    return Object.fromEntries(Object.entries(groups).map(([why, names]) => [why, names.toSorted().join(' ')]));
  }
  return { t, whys };
}

test('a change says why a tag came or went', async () => {
  const { t, whys } = await chain();
  const tag = `tag-${t.namespace}`;
  const arrival = { '+ DECLARED': 'a.x', '+ INHERITED': 'a b b.x c c.x', '+? INHERITED': 'd' };
  expect(await whys(() => t.tag('a.x', tag))).toEqual(arrival);
  expect(await whys(() => t.block('b.x', tag))).toEqual({ '- BLOCKED': 'b b.x c c.x', '-? BLOCKED': 'd' });
  expect(await whys(() => t.unblock('b.x', tag))).toEqual({ '+ INHERITED': 'b b.x c c.x', '+? INHERITED': 'd' });
  expect(await whys(() => t.define({ name: tag, flow: 'NONE' }))).toEqual({
    '- RULE_CHANGED': 'b b.x c c.x',
    '-? RULE_CHANGED': 'd',
  });
  await t.define({ name: tag });
  expect(await whys(() => t.tag('d', tag))).toEqual({ '+ DECLARED': 'd', '-? MADE_CERTAIN': 'd' });
  expect(await whys(() => t.untag('d', tag))).toEqual({ '- WITHDRAWN': 'd', '+? INHERITED': 'd' });
  expect(await whys(() => t.untag('a.x', tag))).toEqual({ '- WITHDRAWN': 'a a.x b b.x c c.x', '-? WITHDRAWN': 'd' });
  await t.tag('a.x', tag);
  expect(await whys(() => t.send(t.done('ab', 2, 'a -> b', { cols: 'b.x <- a.y', ...replacing('b') })))).toEqual({
    '- EDGE_ENDED': 'b b.x c c.x',
    '-? EDGE_ENDED': 'd',
  });
  await t.send(t.snapshot(3, { a: 'x:int y:int' }));
  expect(await whys(() => t.send(t.snapshot(4, { a: 'y:int' })))).toEqual({ '- COLUMN_REMOVED': 'a' });
});

test('and why an owner did', async () => {
  const { t, whys } = await chain();
  await t.own('a', 'red');
  expect(await whys(() => t.own('b', 'blue'))).toEqual({
    '+ DECLARED': 'b b.x',
    '+ INHERITED': 'c c.x',
    '- BLOCKED': 'b b.x c c.x',
  });
  await t.send(t.snapshot(1, { twin: 'x' }));
  expect(await whys(() => t.mutate(`datasetsMerge(dataset: ${t.named('a')}, into: ${t.named('twin')})`))).toEqual({
    '+ REGROUPED': 'twin twin.x',
  });
});

test('the last change of a commit that a filter lets through is marked, however the feed is read', async () => {
  const t = apiAt(server.url);
  const columns = Array.from({ length: 1200 }, (_, i) => `c${i}`).join(' ');
  await t.send(t.snapshot(1, { wide: columns, small: 'x' }));
  const { latestCursor } = await t.gql('{ latestCursor }');
  const filter = `filter: { namespace: ${t.ns}, kinds: [TAG_ADDED] }`;
  const listen = () =>
    subscribe(server.url, `subscription { changes(${filter}, after: "${latestCursor}") { endsCommit } }`);
  const live = listen();
  await t.tag('small.x', 'one');
  const first = await live.take(2);
  await t.tag('wide', 'two');
  await t.tag('small.x', 'three');
  const late = listen();
  const paged = (order, size) =>
    t.pages((page, nodes) => `audit(${filter}, ${order} ${page}) ${nodes}`, '{ endsCommit }', size);
  const readings = [
    [...first, ...(await live.take(1203))],
    await late.take(1205),
    await paged('', 401),
    (await paged('newestFirst: true', 401)).reverse(),
  ];
  await Promise.all([live.close(), late.close()]);
  expect(readings.map((changes) => changes.flatMap(({ endsCommit }, index) => (endsCommit ? index : [])))).toEqual(
    readings.map(() => [1, 1202, 1204]),
  );
});

test('a state and the changes after its cursor add up, with no hole and no overlap, while two servers write', async () => {
  const { t } = await chain();
  const state = async () => {
    const { cursor, assets } = await t.ask(`labelState(namespace: ${t.ns}) { cursor assets { tags asset ${ASSET} } }`);
    return { cursor, held: assets.flatMap(({ asset, tags }) => tags.map((tag) => `${nameOf(asset)} ${tag}`)) };
  };
  const other = apiAt((await startServer({ fresh: false })).url, t.namespace);
  const writing = Promise.all(
    [t, other].map(async (api, writer) => {
      for (let i = 0; i < 6; i++) {
        await (i % 3 === 2 ? api.untag('a.x', `t${writer}${i - 1}`) : api.tag('a.x', `t${writer}${i}`));
      }
    }),
  );
  const states = [];
  for (let i = 0; i < 8; i++) states.push(await state());
  await writing;
  const final = (await state()).held.toSorted();
  expect(final).toHaveLength(24);
  for (const { cursor, held } of states) {
    const copy = new Set<string>(held);
    const { nodes } = await t.ask(
      `audit(after: "${cursor}", first: 1000, filter: { kinds: [TAG_ADDED, TAG_REMOVED] }) { nodes { kind tag asset ${ASSET} } }`,
    );
    for (const { kind, tag, asset } of nodes) {
      const line = `${nameOf(asset)} ${tag}`;
      expect(copy.delete(line)).toBe(kind === 'TAG_REMOVED');
      if (kind === 'TAG_ADDED') copy.add(line);
    }
    expect([...copy].toSorted()).toEqual(final);
  }
});

test('a state by tags has possible ones, jobs and removed columns, and no other labels', async () => {
  const { t } = await chain();
  await t.tag(['c.x', { job: { namespace: t.namespace, name: 'ab' } }], 'pii');
  await t.own('c', 'red');
  await t.send(t.snapshot(2, { c: 'x:int k:text' }), t.snapshot(3, { c: 'k:text' }));
  const { assets } = await t.ask(
    `labelState(namespace: ${t.ns}, tags: ["PII"]) { assets { tags possibleTags owners asset ${ASSET} } }`,
  );
  expect(assets.map(({ asset, ...labels }) => [nameOf(asset), ...Object.values(labels)])).toEqual([
    ['c.x', ['pii'], [], []],
    ['d', [], ['pii'], []],
    ['ab', ['pii'], [], []],
  ]);
});
