import { beforeEach, expect, test } from '@jest/globals';
import { ASSET, apiAt, namesOf } from '../support/api.js';
import { at } from '../support/facts.js';
import { useServer } from '../support/server.js';

const server = useServer();
let t;
beforeEach(async () => {
  t = apiAt(server.url);
  await t.send(t.done('ab', 1, 'a -> b', { cols: 'b.x <- a.x' }), t.done('cd', 2, 'c -> d', { cols: 'd.x <- c.x' }));
});

const TAGS = ['TAG_ADDED', 'TAG_REMOVED'];
const EFFECT = 'effect { changes { kind assets { datasets columns jobs } } }';

test('a merge joins two graphs, and can be undone', async () => {
  await t.tag('a.x', 'pii');
  const [{ id }, { cursor }] = [await t.read('c.x', 'id'), await t.changes()];
  const merged = await t.mutate(
    `datasetsMerge(dataset: ${t.named('b')}, into: ${t.named('c')})`,
    'assets { name ... on Dataset { otherNames { name } links { type } } }',
  );
  expect(merged.assets).toEqual([{ name: 'c', otherNames: [{ name: 'b' }], links: [{ type: 'MERGE' }] }]);
  expect([await t.list('datasets'), await t.tags('d.x'), await t.up({ id })]).toEqual([
    ['a', 'c', 'd'],
    ['pii'],
    ['a.x'],
  ]);
  const joined = await t.changes(cursor, TAGS);
  expect(joined.entries).toEqual(['c', 'c.x', 'd', 'd.x'].map((name) => `TAG_ADDED ${name} pii`).toSorted());

  await t.mutate(`datasetsUnlink(dataset: ${t.named('c')}, from: ${t.named('b')})`);
  expect([await t.list('datasets'), await t.list('columns', { tag: 'pii' })]).toEqual([
    ['a', 'b', 'c', 'd'],
    ['a.x', 'b.x'],
  ]);
  const lost = ['c', 'c.x', 'd', 'd.x'].map((name) => `TAG_REMOVED ${name} pii`);
  expect((await t.changes(joined.cursor, TAGS)).entries).toEqual(['TAG_ADDED b pii', 'TAG_ADDED b.x pii', ...lost]);
});

test('a wrong symlink stays cut, though its producer sends it again', async () => {
  const symlink = (minute) =>
    t.datasetEvent('b', minute, {
      facets: { b: { symlinks: { identifiers: [{ namespace: t.namespace, name: 'c', type: 'TABLE' }] } } },
    });
  await t.send(symlink(3));
  await t.tag('b.x', 'mine');
  await t.mutate(`datasetsUnlink(dataset: ${t.named('b')}, from: ${t.named('c')})`);
  await t.send(symlink(4));
  expect([await t.down('a'), await t.list('columns', { tag: 'mine' })]).toEqual([['b'], ['b.x']]);
});

test('a tag is withdrawn by any name of its dataset', async () => {
  await t.tag('b.X', 'pii');
  await t.mutate(`datasetsMerge(dataset: ${t.named('b')}, into: ${t.named('c')})`);
  await t.untag('c.x', 'pii');
  expect(await t.list('columns', { tag: 'pii' })).toEqual([]);
});

test('an edge declared by hand carries tags until it is withdrawn', async () => {
  await t.tag('a.x', 'pii');
  const ends = `from: ${t.of('b.x')}, to: ${t.of('board.tile')}`;
  expect((await t.mutate(`edgeDeclare(${ends})`)).errors).toMatchObject([{ code: 'NOT_FOUND', field: ['to'] }]);
  expect(
    namesOf((await t.mutate(`edgeDeclare(${ends}, create: true, reason: "The KPI board")`, `assets ${ASSET}`)).assets),
  ).toEqual(['b.x', 'board.tile']);
  await t.mutate(`edgeDeclare(from: ${t.of('b')}, to: ${t.of('model')}, create: true)`);
  expect([await t.tags('board.tile'), await t.possibleTags('model')]).toEqual([['pii'], ['pii']]);
  expect(
    (
      await t.ask(
        `lineage(of: ${t.of('board')}, direction: UPSTREAM, depth: 1) { edges { declared blind job { name } declaration { reason } } }`,
      )
    ).edges,
  ).toEqual([{ declared: true, blind: false, job: null, declaration: { reason: 'The KPI board' } }]);

  await t.mutate(`edgeDeclare(${ends}, transformations: [{ type: "DIRECT", masking: true }])`);
  expect([await t.up('board.tile'), await t.tags('board.tile')]).toEqual([['a.x', 'b.x'], []]);
  await t.mutate(`edgeWithdraw(from: ${t.of('b')}, to: ${t.of('board')})`);
  expect([await t.up('board.tile'), await t.up('board')]).toEqual([[], []]);
});

test('an applied label says who declared it, when and why', async () => {
  await t.send(t.done('ab', 3, 'a -> b', { cols: 'b.x <- a.x', facets: { a: { tags: { tags: [{ key: 'raw' }] } } } }));
  await t.mutate(`ownersAdd(assets: [${t.of('a')}], owners: [${t.ns}], role: STEWARD, reason: "Knows it")`);
  await t.mutate(`ownerDefine(owner: { name: ${t.ns}, contacts: [{ kind: "email", value: "data@example.com" }] })`);
  await t.block('d.x', 'pii');
  expect(
    await t.read(
      'b.x',
      'tags { declarations { source at actor job { name } } } owners { role inherited contacts { kind } declarations { source actor reason } }',
    ),
  ).toEqual({
    tags: [{ declarations: [{ source: 'JOB', at: at(3), actor: null, job: { name: 'ab' } }] }],
    owners: [
      {
        role: 'STEWARD',
        inherited: true,
        contacts: [{ kind: 'email' }],
        declarations: [{ source: 'API', actor: 'anonymous', reason: 'Knows it' }],
      },
    ],
  });
  expect(await t.read('d.x', 'blocks { tag declaration { reason } }')).toEqual({
    blocks: [{ tag: 'pii', declaration: { reason: 'test' } }],
  });
});

test('each mutation of one request sees the one before', async () => {
  const call = (name) => `${name}(assets: [${t.of('a.x')}], tags: ["pii"]) { assets { tags { name } } }`;
  expect(await t.gql(`mutation { ${call('tagsAdd')} ${call('tagsRemove')} }`)).toEqual({
    tagsAdd: { assets: [{ tags: [{ name: 'pii' }] }] },
    tagsRemove: { assets: [{ tags: [] }] },
  });
});

test.each([
  ['TAG_ADDED', () => `tagsAdd(assets: [${t.of('c.x')}], tags: ["p", "q"]`],
  ['TAG_REMOVED', () => `tagsRemove(assets: [${t.of('a.x')}], tags: [${t.ns}]`],
  ['TAG_REMOVED', () => `tagsBlock(assets: [${t.of('b.x')}], tags: [${t.ns}], reason: "Hashed"`],
  ['TAG_REMOVED', () => `tagDefine(tag: { name: ${t.ns}, flow: NONE }`],
  ['OWNER_ADDED', () => `ownersAdd(assets: [${t.of('a')}], owners: ["team:red"]`],
  ['LINEAGE_CHANGED', () => `jobRetire(job: ${t.named('ab')}`],
  ['TAG_ADDED', () => `datasetsMerge(dataset: ${t.named('b')}, into: ${t.named('c')}`],
  ['POSSIBLE_TAG_ADDED', () => `edgeDeclare(from: ${t.of('b')}, to: ${t.of('new')}, create: true`],
])('a dry run foretells %s exactly, and changes nothing (%#)', async (kind, call) => {
  await t.tag('a.x', t.namespace);
  const state = async () => [
    await t.ask('latestCursor'),
    await t.list('datasets'),
    await t.list('columns', { tag: t.namespace }),
    await t.down('a'),
  ];
  const before = await state();
  const foretold = await t.mutate(`${call()}, dryRun: true)`, EFFECT);
  expect(foretold.effect.changes.map((change) => change.kind)).toContain(kind);
  expect(await state()).toEqual(before);
  expect(await t.mutate(`${call()})`, EFFECT)).toEqual(foretold);
});

test('a tag reaches and leaves more tables than are updated at once', async () => {
  const names = Array.from({ length: 450 }, (_, index) => `copy${index}`);
  const cols = names.map((name) => `${name}.x <- c.x`).join(';');
  await t.send(t.done('fan', 3, `c -> ${names.join(' ')}`, { cols }));
  const tagged = async () =>
    (await t.ask('tags { name counts { datasets columns } }')).find(({ name }) => name === t.namespace).counts;
  await t.tag('c.x', t.namespace);
  expect(await tagged()).toEqual({ datasets: 452, columns: 452 });
  await t.tag('copy7.x', t.namespace);
  await t.untag('c.x', t.namespace);
  expect(await tagged()).toEqual({ datasets: 1, columns: 1 });
});

test('an effect counts each asset once', async () => {
  expect(
    (
      await t.mutate(
        `tagsAdd(assets: [${t.of('a.x')}, { job: ${t.named('ab')} }], tags: ["p", "q"], dryRun: true)`,
        EFFECT,
      )
    ).effect,
  ).toEqual({
    changes: [{ kind: 'TAG_ADDED', assets: { datasets: 2, columns: 2, jobs: 1 } }],
  });
});

test.each([
  [
    'NOT_FOUND',
    'assets.1',
    /no column a\.xx in .* Did you mean a\.x/,
    () => `tagsAdd(assets: [${t.of('a.x')}, ${t.of('a.xx')}], tags: ["p"])`,
  ],
  ['NOT_FOUND', 'assets.0', /has the id "junk"/, () => 'tagsAdd(assets: [{ id: "junk" }], tags: ["p"])'],
  ['INVALID', 'assets', /is empty/, () => 'tagsAdd(assets: [], tags: ["p"])'],
  ['INVALID', 'tags.0', /is blank/, () => `tagsAdd(assets: [${t.of('a')}], tags: [" "])`],
  [
    'INVALID',
    'owners.0',
    /1001 characters; the limit is 1000/,
    () => `ownersAdd(assets: [${t.of('a')}], owners: ["${'o'.repeat(1001)}"])`,
  ],
  ['INVALID', 'reason', /is blank/, () => `tagsBlock(assets: [${t.of('b.x')}], tags: ["pii"], reason: "")`],
  ['INVALID', 'assets.0', /Only a column/, () => `tagsBlock(assets: [${t.of('b')}], tags: ["pii"], reason: "Why")`],
  [
    'DECLARED_ELSEWHERE',
    'assets.0',
    /from a\.x\. Remove it there, or block it here/,
    () => `tagsRemove(assets: [${t.of('b.x')}], tags: ["pii"])`,
  ],
  [
    'DECLARED_ELSEWHERE',
    'assets.0',
    /from a facet of the job ab\. Send/,
    () => `ownersRemove(assets: [${t.of('a')}], owners: ["team:red"])`,
  ],
  ['DECLARED_ELSEWHERE', 'to', /comes from the job ab/, () => `edgeWithdraw(from: ${t.of('a')}, to: ${t.of('b')})`],
  ['NOT_FOUND', 'to', /no edge from a to d/, () => `edgeWithdraw(from: ${t.of('a')}, to: ${t.of('d')})`],
  ['INVALID', 'to', /two datasets or two columns/, () => `edgeDeclare(from: ${t.of('a.x')}, to: ${t.of('d')})`],
  ['INVALID', 'into', /into itself/, () => `datasetsMerge(dataset: ${t.named('a')}, into: ${t.named('"a"')})`],
  [
    'NOT_FOUND',
    'from',
    /No link joins a to b/,
    () => `datasetsUnlink(dataset: ${t.named('a')}, from: ${t.named('b')})`,
  ],
  ['NOT_FOUND', 'job', /no job typo/, () => `jobRetire(job: ${t.named('typo')})`],
])('a refusal has the code %s at %s, and says %s', async (code, field, message, call) => {
  await t.send(
    t.done('ab', 3, 'a -> b', { cols: 'b.x <- a.x', facets: { a: { ownership: { owners: [{ name: 'team:red' }] } } } }),
  );
  await t.tag('a.x', 'pii');
  const cursor = await t.ask('latestCursor');
  expect(await t.mutate(call(), EFFECT)).toEqual({
    errors: [{ code, field: field.split('.'), message: expect.stringMatching(message) }],
    effect: null,
  });
  expect(await t.ask('latestCursor')).toBe(cursor);
});
