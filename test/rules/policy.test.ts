import { expect, test } from '@jest/globals';
import { useGoverned } from '../support/governance.js';
import { prove } from '../support/proofs.js';

const t = useGoverned();
const TIERS = ['public', 'internal', 'confidential', 'restricted'];
const on = (dataset, column?) => ({ dataset, column });
const PLAN = `plan { differences { kind section name } effect { changes { kind assets { columns } } }
  findingsOpened findings { message } findingsClosed unmatched { path selector } }`;
const tagsOf = (...names) => Promise.all(names.map(async (name) => (await t.tags(name)).join(' ')));

async function expectSameAfterRebuild(read) {
  const before = await read();
  await t.mutate('graphRebuild');
  expect(await read()).toEqual(before);
}

test('a plan shows the effect and what matches nothing, and changes nothing', async () => {
  await t.send(t.done('ab', 1, 'a -> export', { cols: 'export.y <- a.x' }));
  const policy = {
    assign: [
      { match: on('a', 'x'), tags: 'pii' },
      { match: on('typo'), tags: 'pii' },
    ],
    rules: [{ name: 'no-leaks', match: { dataset: 'export*' }, forbidTags: 'pii' }],
  };
  const cursor = await t.ask('latestCursor');
  const { plan } = await t.submit('policyPlan', policy, '', PLAN);
  expect(plan).toMatchObject({
    differences: [
      { kind: 'ADDED', section: 'assign', name: 'dataset a, column x' },
      { kind: 'ADDED', section: 'assign', name: 'dataset typo' },
      { kind: 'ADDED', section: 'rules', name: 'no-leaks' },
    ],
    effect: { changes: expect.arrayContaining([{ kind: 'TAG_ADDED', assets: { columns: 2 } }]) },
    findings: [{ message: 'pii reaches export.y.' }],
    unmatched: [{ path: ['assign', '1', 'match'], selector: 'dataset typo' }],
  });
  expect([await t.ask('latestCursor'), await t.ask('policy { number }'), await t.tags('a.x')]).toEqual([
    cursor,
    null,
    [],
  ]);

  expect((await t.submit('policyApply', policy, '', PLAN)).plan).toEqual(plan);
  const applied = await t.ask('latestCursor');
  const again = await t.submit('policyApply', { ...policy, assign: policy.assign.toReversed() }, '', PLAN);
  expect([again.plan.differences, await t.ask('latestCursor')]).toEqual([[], applied]);
  expect((await t.submit('policyPlan', {}, '', PLAN)).plan.findingsClosed).toBe(1);
});

test('an invalid policy is refused with the place of each fault', async () => {
  const refusal = async (policy) =>
    (await t.submit('policyApply', policy, '', '')).errors.map(({ field }) => field.join('.'));
  expect(await refusal({ rules: [{ name: 'a', freshness: 'soon' }] })).toEqual(['policy.rules.0.freshness']);
  expect(await refusal({ assign: [{ match: on('a'), tier: 'top' }] })).toEqual(['policy.assign.0.tier']);
  expect(await refusal('text')).toEqual(['policy']);
});

test('patterns reach later assets, end with the policy, and leave a steward’s work alone', async () => {
  await t.send(t.snapshot(1, { old: 'id:int pin:text' }));
  await t.apply({
    domains: { sales: {} },
    assign: [
      { match: on('*', 'pin'), except: on('safe'), tags: 'secret' },
      { match: on('new*'), domain: 'sales', owners: 'ann', stewards: 'bob' },
      { match: { job: 'load*' }, owners: 'ops' },
    ],
  });
  await t.send(
    t.snapshot(2, { news: 'PIN:text', safe: 'pin:text' }),
    t.done('load', 3, 'news -> b', { cols: 'b.y <- news.PIN' }),
  );
  expect(await tagsOf('old.pin', 'old.id', 'safe.pin', 'news.PIN', 'b.y')).toEqual([
    'secret',
    '',
    '',
    'domain:sales secret',
    'secret',
  ]);
  expect(await t.read('news', 'domains owners { name role }')).toEqual({
    domains: ['sales'],
    owners: [
      { name: 'ann', role: 'OWNER' },
      { name: 'bob', role: 'STEWARD' },
    ],
  });
  expect(await t.job('load', 'owners { name }')).toEqual({ owners: [{ name: 'ops' }] });
  await expect(t.untag('old.pin', 'secret')).rejects.toThrow(/policy/);

  await t.tag('old.pin', 'secret');
  await t.apply({});
  expect([await tagsOf('old.pin', 'news.PIN', 'b.y'), await t.owners('news')]).toEqual([['secret', '', ''], []]);
});

test('who reclassified this, and when', async () => {
  await t.send(t.done('ab', 1, 'a -> b', { cols: 'b.y <- a.x' }));
  const classified = (tier) => ({ tiers: TIERS, assign: [{ match: on('a', 'x'), tier }] });
  await t.apply(classified('restricted'), 'commit: "c1", author: "first"');
  const { at } = await t.ask('policy { at }');
  await t.apply(classified('public'), 'commit: "c2", author: "second", reason: "published"');

  const read = () => t.read('b.y', 'tier tags { name declarations { source reason policy { number commit author } } }');
  expect(await read()).toEqual({
    tier: 'public',
    tags: [
      {
        name: 'tier:public',
        declarations: [
          { source: 'POLICY', reason: 'published', policy: { number: 2, commit: 'c2', author: 'second' } },
        ],
      },
    ],
  });
  const losses = await t.ask(
    `audit(filter: { asset: ${t.of('b.y')}, kinds: [TAG_REMOVED] }) { nodes { tag policy { commit } } }`,
  );
  expect(losses.nodes).toEqual([{ tag: 'tier:restricted', policy: { commit: 'c2' } }]);
  const past = `column(namespace: ${t.ns}, dataset: "b", name: "y", asOf: "${at}") { tier }`;
  expect([await t.ask(past), await t.ask(`policy(asOf: "${at}") { commit }`)]).toEqual([
    { tier: 'restricted' },
    { commit: 'c1' },
  ]);
  expect((await prove(t, 'b.y', { direction: 'UPSTREAM' })).declarations).toContain('tag tier:public on a.x');
  await expectSameAfterRebuild(async () => [await read(), await t.ask(past)]);
});

test('the highest tier and the strictest retention win, and terms follow plain copies only', async () => {
  await t.apply({
    tiers: TIERS,
    tags: { pii: { tier: 'confidential', retention: '6mo' } },
    terms: { revenue: 'Money in.' },
    assign: [
      { match: on('a', 'x'), tier: 'internal', retention: '2y', terms: 'revenue' },
      { match: on('a', 'z'), tags: 'pii' },
    ],
  });
  await t.send(
    t.done('ab', 1, 'a -> b', {
      cols: 'b.copy <- a.x; b.total <- a.x:sum; b.both <- a.x:sum a.z; b.vague <- a.x:untyped',
    }),
  );
  const read = (name) => t.read(name, 'tier retention terms { name definition }');
  const revenue = [{ name: 'revenue', definition: 'Money in.' }];
  expect(await Promise.all(['b.copy', 'b.total', 'b.vague', 'b.both', 'b'].map(read))).toEqual([
    { tier: 'internal', retention: '2y', terms: revenue },
    { tier: 'internal', retention: '2y', terms: [] },
    { tier: 'internal', retention: '2y', terms: [] },
    { tier: 'confidential', retention: '6mo', terms: [] },
    { tier: 'confidential', retention: '6mo', terms: revenue },
  ]);
  await t.send(t.done('ab', 2, 'a -> b', { cols: 'b.copy <- a.x:sum' }));
  expect((await read('b.copy')).terms).toEqual([]);
});

test('past a mask a tag becomes its maskedAs, which flows on and goes with it', async () => {
  await t.sendBatch([
    t.done('ab', 1, 'a -> b', { cols: 'b.hash <- a.x:masked; b.kept <- a.x:filter' }),
    t.done('bc', 1, 'b -> c', { cols: 'c.copy <- b.hash; c.again <- b.hash:masked' }),
  ]);
  await t.tag('a.x', 'pii');
  const read = () => tagsOf('b.hash', 'b.kept', 'c.copy', 'c.again');
  const masked = ['pseudonymised', '', 'pseudonymised', 'pseudonymised'];
  await t.apply({ tags: { pii: { maskedAs: 'pseudonymised' } } });
  expect(await read()).toEqual(masked);
  expect(await t.why('c.copy', 'pseudonymised')).toMatchObject({
    origins: ['a.x'],
    path: ['a.x>b.hash', 'b.hash>c.copy'],
  });
  expect((await prove(t, { tag: 'pseudonymised' })).labels).toContain('c.copy pseudonymised');
  await expectSameAfterRebuild(read);

  await t.untag('a.x', 'pii');
  expect(await read()).toEqual(['', '', '', '']);
  await t.tag('a.x', 'pii');
  expect(await read()).toEqual(masked);
  await t.send(t.done('ab', 2, 'a -> b', { cols: 'b.hash <- a.x' }));
  expect(await read()).toEqual(['pii', '', 'pii', 'pseudonymised']);
  await t.apply({});
  expect(await read()).toEqual(['pii', '', 'pii', '']);
});

const lifecycle = (name, change) => ({
  facets: { [name]: { lifecycleStateChange: { lifecycleStateChange: change } } },
});

test('a retained tag outlasts its edge until an overwrite, a truncate, a drop or a release, in any order', async () => {
  const tables = ['kept', 'overwritten', 'truncated', 'dropped', 'released'];
  const fill = (name, minute, source, options = {}) =>
    t.done(name, minute, `a -> ${name}`, { cols: `${name}.y <- a.${source}`, ...options });
  await t.apply({ tags: { pii: { retained: true } }, assign: [{ match: on('a', 'x'), tags: ['pii', 'plain'] }] });
  // The last comes before the edge that it bears on.
  await t.send(fill('overwritten', 3, 'z', lifecycle('overwritten', 'OVERWRITE')));
  await t.sendBatch([
    ...tables.flatMap((name) => [fill(name, 1, 'x'), fill(name, 2, 'z')]),
    t.done('on', 1, 'kept -> c', { cols: 'c.y <- kept.y' }),
  ]);
  const read = () => tagsOf('c.y', ...tables.map((name) => `${name}.y`));
  expect(await read()).toEqual(['pii', 'pii', '', 'pii', 'pii', 'pii']);
  expect((await prove(t, { tag: 'pii' })).labels).toEqual(expect.arrayContaining(['kept.y pii', 'c.y pii']));

  await t.send(
    t.datasetEvent('truncated', 3, lifecycle('truncated', 'TRUNCATE')),
    t.datasetEvent('dropped', 3, lifecycle('dropped', 'DROP')),
    fill('dropped', 4, 'z'),
  );
  expect((await t.mutate(`tagsRelease(assets: [${t.of('released')}], reason: "purged")`)).errors).toEqual([]);
  expect(await read()).toEqual(['pii', 'pii', '', '', '', '']);
  expect(await t.up('kept.y')).toEqual(['a.z']);
  await expectSameAfterRebuild(read);
});

test('making a tag retained finds the edges that ended before', async () => {
  await t.sendBatch([
    t.done('ab', 1, 'a -> b', { cols: 'b.y <- a.x' }),
    t.done('ab', 2, 'a -> b', { cols: 'b.y <- a.z' }),
  ]);
  await t.tag('a.x', 'pii');
  await t.apply({ tags: { pii: { retained: true } } });
  expect(await t.tags('b.y')).toEqual(['pii']);
  await t.apply({ tags: { pii: {} } });
  expect(await t.tags('b.y')).toEqual([]);
});

test('a tag that is not retained goes with its edge, though the rows stay', async () => {
  const facets = { b: { dbt_model: { config: { materialized: 'incremental' } } } };
  await t.sendBatch(['x', 'z'].map((source, i) => t.done('ab', i, 'a -> b', { cols: `b.y <- a.${source}`, facets })));
  await t.tag('a.x', 'pii');
  expect(await t.tags('b.y')).toEqual(['pii']);
  await t.apply({ tags: { pii: { retained: false } } });
  await t.retire('ab');
  await t.tag('a.z', 'pii');
  expect([await t.tags('b.y'), await t.possibleTags('b.y')]).toEqual([[], []]);
});

test('a tag that the policy defines cannot be defined past it', async () => {
  await t.apply({ tags: { pii: { maskedAs: 'hashed' } } });
  await expect(t.define({ name: 'pii', flow: 'NONE' })).rejects.toThrow(/policy/);
});

test('a tag that a later policy leaves out can still be proved', async () => {
  await t.send(t.done('ab', 1, 'a -> b', { cols: 'b.y <- a.x' }));
  await t.apply({ tags: { core: { crossesMasking: true } } });
  await t.tag('a.x', 'core');
  await t.apply({ tags: { other: {} } });
  expect((await prove(t, { tag: 'core' })).labels).toContain('b.y core');
});
