import { beforeAll, expect, test } from '@jest/globals';
import { ownersFacet, tagsFacet } from '../../conformance/scenario.js';
import { apiAt, literal } from '../../support/api.js';
import { at } from '../../support/facts.js';
import { prove } from '../../support/proofs.js';
import { useServer } from '../../support/server.js';
import { buildEstate } from './estate.js';

const rewrite = [{ kind: 'dataset', pattern: '_\\d{8}$', replacement: '' }];
const server = useServer({ naming: { namespaceAliases: { Old: 'loud' }, foldCase: ['loud'], rewrite } });
let t;

beforeAll(async () => {
  t = apiAt(server.url);
  await buildEstate(t);
});

const runOf = async (api, job) => ({ run: (await api.job(job, 'runs { nodes { id } }')).runs.nodes.at(-1).id });

test("a column's proof has its paths, each hop's run and SQL, who declared what and why, and the breaks", async () => {
  const { proof, members, edges, labels, declarations, arrow, name } = await prove(t, 'a.x');
  expect(members).toEqual(['a.x', 'b.x', 'board.tile', 'c.x', 'h.x', 'i.x', 'r?', 's?']);
  expect(edges).toEqual(['a.x>b.x', 'b.x>c.x', 'b.x>h.x', 'b>r blind', 'c.x>board.tile', 'h.x>i.x', 'r>s']);
  const hop = (ends) =>
    proof.edges.filter((edge) => arrow(edge) === ends).map((edge) => ({ ...edge, ...proof.witnesses[edge.witness] }));
  expect(hop('a.x>b.x')).toMatchObject([
    {
      job: { name: 'ab' },
      runId: t.done('ab', 1).run.runId,
      sql: 'select x, k from a',
      since: at(1),
      transformations: [{ subtype: 'IDENTITY' }],
    },
  ]);
  expect(hop('b.x>h.x')).toMatchObject([{ carries: ['MASKED'] }]);
  expect(hop('c.x>board.tile')).toMatchObject([{ kind: 'COMMAND', actor: 'anonymous', reason: 'A dashboard' }]);
  expect(proof.datasets.find(({ name }) => name === 'b').links).toMatchObject([
    { from: { name: 'file' }, to: { name: 'b' } },
  ]);
  expect(labels.filter((label) => label.endsWith('pii'))).toEqual(['a.x pii', 'b.x pii', 'c.x pii']);
  expect(declarations).toEqual([
    'block pii on board.tile',
    'owner team:red on a',
    'tag pii on a.x',
    'tag tier:gold on z.x',
  ]);
  expect(proof.declarations.map(({ reason, job }) => reason ?? job.name).toSorted()).toEqual([
    'An address',
    'Only counts',
    'bc',
    'test',
  ]);
  // These are no part of the answer, but they are why c.x has its second tag, and why s.x may have the first.
  expect(proof.edges.filter(({ aside }) => aside).map(arrow)).toEqual(['z.x>c.x', 'r.x>s.x']);
  const possible = proof.assets.flatMap(({ possibleTags }, asset) =>
    possibleTags ? `${name(asset)} ${possibleTags}` : [],
  );
  expect(possible).toEqual(['r pii', 's pii', 'r.x pii', 's.x pii']);
});

test('it is pinned to the position before its own export, which is journalled', async () => {
  const { proof } = await prove(t, 'c.x');
  const { size, facts } = await t.ask('journal { size facts(newestFirst: true, first: 1) { nodes { payload } } }');
  expect([proof.position, facts.nodes[0].payload]).toMatchObject([
    size - 1,
    { command: 'proofExport', subject: 'c.x' },
  ]);
});

test('upstream, it goes on by datasets past a break', async () => {
  const { members, edges } = await prove(t, 's.x', { direction: 'UPSTREAM' });
  expect([members, edges]).toEqual([
    ['a?', 'b?', 'r.x', 's.x'],
    ['a>b', 'b>r blind', 'r.x>s.x'],
  ]);
});

test("a dataset's proof has both layers, and says when a depth cuts it", async () => {
  const whole = await prove(t, 'c', { direction: 'UPSTREAM' });
  expect([whole.edges, whole.proof.truncated]).toEqual([['a.x>b.x', 'a>b', 'b.x>c.x', 'b>c', 'z.x>c.x', 'z>c'], false]);
  const cut = await prove(t, 'c', { direction: 'UPSTREAM', depth: 1 });
  expect([cut.edges, cut.proof.truncated]).toEqual([['b.x>c.x', 'b>c', 'z.x>c.x', 'z>c'], true]);
  expect((await prove(t, 'c', { direction: 'UPSTREAM', depth: 2 })).proof.truncated).toBe(false);
});

test("a tag's proof shows what stops it, and nothing beyond", async () => {
  const { members, declarations } = await prove(t, { tag: 'PII' });
  expect(members).toEqual(['a.x', 'b.x', 'board.tile', 'c.x', 'h.x', 'r?', 's?']);
  expect(declarations).toContain('block pii on board.tile');
});

test("a run's proof answers which columns trained a model, as they were then", async () => {
  const u = apiAt(server.url);
  await u.send(
    u.done('features', 1, 'raw -> f', { cols: 'f.age <- raw.born; f.zip <- raw.zip' }),
    u.event('START', 'train', 2, 'f labels ->', { run: 'first', schema: { labels: 'y w' } }),
    u.done('train', 3, '-> model', { run: 'first', cols: 'model.* <- f.age:filter' }),
    u.done('tune', 3, 'other -> model'),
    u.done('features', 4, 'newer -> f', { cols: 'f.age <- newer.age' }),
    u.done('train', 5, 'f -> model', { cols: 'model.* <- f.zip:filter' }),
    u.done('serve', 6, 'model -> scores'),
  );
  const { members, edges, proof, name } = await prove(u, await runOf(u, 'train'));
  expect(members).toEqual(['f', 'f.age', 'labels.w?', 'labels.y?', 'labels?', 'model', 'raw', 'raw.born']);
  expect(edges).toEqual(['f.age>model', 'f>model', 'labels>model blind', 'raw.born>f.age', 'raw>f']);
  expect([
    proof.run.inputs.map(name),
    proof.run.outputs.map(name),
    proof.witnesses[proof.run.witness].facts.length,
  ]).toEqual([['f', 'labels'], ['model'], 2]);
  expect((await prove(u, await runOf(u, 'train'), { direction: 'DOWNSTREAM' })).edges).toEqual(['model>scores blind']);
});

test('as of a time it shows that time, and over a period what changed and who changed it', async () => {
  const u = apiAt(server.url);
  await u.send(u.snapshot(0, { a: 'x:int y:int' }), u.done('job', 1, 'a -> b', { cols: 'b.x <- a.x' }));
  await u.send(u.snapshot(4, { a: 'x:text y:int' }), u.done('job', 5, 'a -> b', { cols: 'b.x <- a.y' }));
  await u.tag('a.x', 'hold');
  await u.untag('a.x', 'hold');
  expect((await prove(u, 'b.x', { direction: 'UPSTREAM', asOf: at(2) })).edges).toEqual(['a.x>b.x']);
  const { proof, edges, arrow } = await prove(u, 'b.x', { direction: 'UPSTREAM', since: at(2) });
  expect(edges).toEqual(['a.x>b.x', 'a.y>b.x']);
  const kindOf = (fact) => proof.facts.find(({ envelope }) => envelope.position === fact).envelope.kind;
  expect(
    proof.changes.map(({ kind, edge, detail, fact }) => [
      kind,
      edge === undefined ? detail : arrow(proof.edges[edge]),
      kindOf(fact),
    ]),
  ).toEqual([
    ['TYPE_CHANGED', 'x: int → text', 'SNAPSHOT'],
    ['EDGE_ENDED', 'a.x>b.x', 'EVENT'],
    ['EDGE_BEGAN', 'a.y>b.x', 'EVENT'],
    ['DECLARED', undefined, 'COMMAND'],
    ['WITHDRAWN', undefined, 'COMMAND'],
  ]);
});

test('runs that overlap and disagree are both shown', async () => {
  const u = apiAt(server.url);
  await u.send(
    u.done('job', 1, 'a -> b', { cols: 'b.x <- a.x' }),
    u.event('START', 'job', 2, 'a -> b', { cols: 'b.x <- a.x:masked' }),
  );
  expect((await prove(u, 'a.x')).proof.edges.map(({ carries }) => carries)).toEqual([['MASKED'], ['VALUES']]);
});

test('a claim that holds only because its siblings wrote under another name still has its witness', async () => {
  const u = apiAt(server.url);
  const facets = { path: { symlinks: { identifiers: [{ namespace: u.namespace, name: 'b', type: 'TABLE' }] } } };
  const child = (minute, from, to, night) =>
    u.done('job', minute, `${from} -> ${to}`, { cols: `${to}.x <- ${from}.x`, parent: ['app', night], facets });
  await u.send(
    child(1, 'one', 'b', 'first'),
    child(2, 'two', 'path', 'first'),
    u.event('START', 'app', 3, '', { run: 'second' }),
    child(4, 'three', 'b', 'second'),
  );
  expect((await prove(u, 'b.x', { direction: 'UPSTREAM' })).edges).toEqual(['one.x>b.x', 'three.x>b.x', 'two.x>b.x']);
});

test('the facts that join names are enclosed: naming rules, and merges', async () => {
  const [old, u] = [apiAt(server.url, 'Old'), apiAt(server.url, 'loud')];
  await old.send(
    old.done('JOB', 1, '"A_20250101" -> B', { cols: 'B.x <- "A_20250101".X' }),
    u.done('next', 2, 'twin -> c', { cols: 'c.x <- twin.x' }),
  );
  await u.mutate(`datasetsMerge(dataset: ${u.named('b')}, into: ${u.named('twin')})`);
  const { proof, edges } = await prove(u, 'a.x');
  expect(edges).toEqual(['a.X>twin.x', 'twin.x>c.x']);
  expect(proof.facts.flatMap(({ payload }) => payload.command ?? [])).toEqual(['graphRebuild', 'datasetsMerge']);
});

test.each(['a', 'twin'])(
  'what one event declares under two names stands when it is withdrawn under %s',
  async (name) => {
    const u = apiAt(server.url);
    const declaring = { ...ownersFacet('blue'), ...tagsFacet(['pii', 'true', 'x']) };
    const symlinks = { identifiers: [{ namespace: u.namespace, name: 'a', type: 'TABLE' }] };
    await u.send(
      u.done('job', 1, 'a twin -> b', {
        cols: 'b.x <- a.x',
        facets: { a: declaring, twin: { ...declaring, symlinks } },
      }),
      u.done('job', 2, `${name} -> b`, {
        cols: `b.x <- ${name}.x`,
        facets: { [name]: { ...ownersFacet(), ...tagsFacet() } },
      }),
    );
    const { proof } = await prove(u, 'b.x', { direction: 'UPSTREAM' });
    expect(proof.declarations.map((made) => `${made.name} until ${made.until}`).toSorted()).toEqual([
      'blue until undefined',
      'pii until undefined',
    ]);
  },
);

test("a run that filters by a column did not assert another run's copy of it", async () => {
  const u = apiAt(server.url);
  await u.send(
    u.event('START', 'job', 1, 'a -> b', { run: 'copies', cols: 'b.x <- a.y' }),
    u.event('START', 'job', 2, 'a -> b', { run: 'filters', cols: 'b.* <- a.y:filter' }),
  );
  const { nodes } = (await u.job('job', 'runs { nodes { id } }')).runs;
  const edgesOf = async ({ id }) => (await prove(u, { run: id })).edges.filter((edge) => edge.includes('.'));
  expect([await edgesOf(nodes[0]), await edgesOf(nodes[1])]).toEqual([['a.y>b'], ['a.y>b.x']]);
});

test('a lineage facet is enough, on a job or a dataset', async () => {
  const u = apiAt(server.url);
  const named = (name, field) => ({ namespace: u.namespace, name, field });
  const event = u.done('job', 1, 'a k -> b');
  const entries = [
    { ...named('b'), type: 'DATASET', inputs: [named('a')], fields: { x: { inputs: [named('a', 'x')] } } },
  ];
  await u.send(
    { ...event, job: { ...event.job, facets: { lineage: { entries } } } },
    u.datasetEvent('c', 2, { facets: { c: { lineage: { inputs: [named('b')] } } } }),
  );
  expect((await prove(u, 'c', { direction: 'UPSTREAM' })).edges).toEqual(['a>b', 'b>c blind']);
  expect((await prove(u, 'a.x')).edges).toEqual(['a.x>b.x', 'b>c blind']);
});

test.each([
  [() => ['nope.x'], 'NOT_FOUND: There is no column nope.x'],
  [() => [{ tag: 'nope' }], 'NOT_FOUND: The tag nope is declared on no'],
  [() => [{ run: 'nope' }], 'NOT_FOUND: No run'],
  [() => [{ asset: { job: { namespace: t.namespace, name: 'ab' } } }], 'Name one of its runs'],
  [() => ['c.x', { asOf: at(0) }], 'No fact names x before'],
  [() => ['c.x', { asOf: at(3), since: at(4) }], 'starts after it ends'],
  [() => ['c.x', { depth: 0 }], 'depth must be 1 or more'],
])('a question with no answer is refused: %#', async (question, message) => {
  await expect(prove(t, ...question())).rejects.toThrow(message);
});

test('proofs that are taken while edges keep changing each show one state', async () => {
  const u = apiAt(server.url);
  const wiring = (minute) => u.done('job', minute, `s${minute} -> b`, { cols: `b.x <- s${minute}.x` });
  await u.send(wiring(0));
  const [proofs] = await Promise.all([
    Promise.all(Array.from({ length: 6 }, () => prove(u, 'b', { direction: 'UPSTREAM' }))),
    u.send(...[1, 2, 3, 4, 5, 6].map(wiring)),
  ]);
  expect(proofs.map(({ edges }) => literal(edges).replace(/^\["(s\d)\.x>b\.x", "\1>b"\]$/, 'whole'))).toEqual(
    Array(6).fill('whole'),
  );
});

test('a column that was dropped at the instant that it appeared is proved as removed', async () => {
  const api = apiAt(server.url);
  await api.send(
    { ...api.done('load', 1, '-> b', { schema: { b: 'x:int' } }), eventType: 'START' },
    api.snapshot(1, { b: 'y:int' }),
  );
  const { proof } = await prove(api, 'b', { direction: 'UPSTREAM', since: '2000-01-01' });
  expect(proof.assets.filter(({ removedAt }) => removedAt).map(({ column }) => column)).toEqual(['x']);
});

test('a run that sent no column lineage leaves no doubt where an earlier run of its job did', async () => {
  const api = apiAt(server.url);
  await api.send(
    api.done('top_up', 1, 'b -> b', { cols: 'b.z <- d.y' }),
    api.done('load', 2, 'c -> b', { cols: 'b.x <- c.x' }),
    api.done('load', 3, 'c -> b'),
  );
  const { proof, edges } = await prove(api, 'b.z', { direction: 'UPSTREAM' });
  expect(edges).toContain('d.y>b.z');
  expect((proof.doubts ?? []).map(({ from }) => proof.datasets[proof.assets[from].dataset].name)).not.toContain('c');
});
