import { beforeEach, expect, test } from '@jest/globals';
import { ASSET, apiAt, arrows, EDGE, literal, nameOf, namesOf, time } from '../support/api.js';
import { at, facet } from '../support/facts.js';
import { useServer } from '../support/server.js';

const server = useServer();
let t;
beforeEach(() => {
  t = apiAt(server.url);
});

const chain = () => [
  t.done('ab', 1, 'a -> b', { cols: 'b.x <- a.x; b.y <- a.k' }),
  t.done('bc', 1, 'b -> c', { cols: 'c.x <- b.x' }),
  t.done('cd', 1, 'c -> d'),
  t.done('de', 1, 'd -> e', { cols: 'e.x <- d.x' }),
  t.done('fc', 1, 'f -> c', { cols: 'c.x <- f.x' }),
];
const jobRef = (name) => `{ job: ${t.named(name)} }`;

async function graph(of, rest) {
  const { nodes, edges, truncated } = await t.ask(
    `lineage(of: ${of}, ${rest}) { truncated edges ${EDGE} nodes { depth direction hiddenUpstream hiddenDownstream asset ${ASSET} } }`,
  );
  const lines = nodes.map((node) =>
    [nameOf(node.asset), node.depth, node.direction?.[0] ?? '-', node.hiddenUpstream, node.hiddenDownstream].join(' '),
  );
  return { nodes: lines, edges: arrows(edges).toSorted(), truncated };
}

test('both directions, with the neighbours that are left out counted', async () => {
  await t.send(...chain());
  expect(await graph(t.of('b'), 'direction: BOTH, depth: 1')).toEqual({
    nodes: ['b 0 - 0 0', 'a 1 U 0 0', 'c 1 D 1 1'],
    edges: ['a>b', 'b>c'],
    truncated: true,
  });
});

test('from a job', async () => {
  await t.send(...chain());
  expect(await graph(jobRef('cd'), 'direction: BOTH, depth: 2')).toEqual({
    nodes: ['cd 0 - 0 0', 'c 1 U 0 0', 'd 1 D 0 0', 'b 2 U 1 0', 'e 2 D 0 0', 'f 2 U 0 0'],
    edges: ['b>c', 'c>d', 'd>e', 'f>c'],
    truncated: true,
  });
});

test('an edge tells when it was seen, by which run and SQL, and what lies under it', async () => {
  const run = (minute, source) => {
    const event = t.done('load', minute, `${source} -> b`, { cols: `b.x <- ${source}.x:sum` });
    return { ...event, job: { ...event.job, facets: { sql: facet({ query: `-- ${minute}` }) } } };
  };
  await t.send(run(1, 'a'), run(2, 'a'), run(3, 'c'), run(4, 'c'));
  const told = 'firstSeenAt lastSeenAt endedAt sql run { startedAt }';
  const edges = async (rest) =>
    (
      await t.ask(
        `lineage(of: ${t.of('b')}, direction: UPSTREAM ${rest}) { edges { ${told} columnEdges { ${told} transformations { subtype } } } }`,
      )
    ).edges;
  const seen = (first, last, ended) => ({
    firstSeenAt: at(first),
    lastSeenAt: at(last),
    endedAt: ended,
    sql: `-- ${last}`,
    run: { startedAt: at(last) },
  });
  const withColumn = (edge) => [{ ...edge, columnEdges: [{ ...edge, transformations: [{ subtype: 'AGGREGATION' }] }] }];
  expect(await edges('')).toEqual(withColumn(seen(3, 4, null)));
  expect(await edges(`asOf: ${time(2)}`)).toEqual(withColumn(seen(1, 2, at(3))));
});

test('edges say whether they are blind or assumed', async () => {
  await t.send(t.done('split', 1, 'a k -> b c', { cols: 'b.x <- a.x' }));
  const { edges } = await t.ask(
    `lineage(of: ${t.of('b')}, direction: UPSTREAM) { edges { from { name } blind assumed declared } }`,
  );
  expect(edges.toSorted((p, q) => p.from.name.localeCompare(q.from.name))).toEqual([
    { from: { name: 'a' }, blind: false, assumed: false, declared: false },
    { from: { name: 'k' }, blind: true, assumed: true, declared: false },
  ]);
});

test('the shortest path, over columns or datasets', async () => {
  await t.send(...chain(), t.done('shortcut', 5, 'a -> c', { cols: 'c.x <- a.x' }));
  const path = async (from, to, rest = '') => {
    const edges = await t.ask(`path(from: ${from}, to: ${to} ${rest}) ${EDGE}`);
    return edges && arrows(edges);
  };
  expect(await path(t.of('a.x'), t.of('c.x'))).toEqual(['a.x>c.x']);
  expect(await path(t.of('a.x'), t.of('c.x'), `asOf: ${time(2)}`)).toEqual(['a.x>b.x', 'b.x>c.x']);
  expect(await path(t.of('a.x'), t.of('e'))).toEqual(['a>c', 'c>d', 'd>e']);
  expect(await path(jobRef('ab'), jobRef('de'))).toEqual(['b>c', 'c>d']);
  expect(await path(t.of('a.k'), t.of('c.x'))).toBeNull();
});

async function hits(call) {
  const { columns, datasets, jobs } = await t.ask(`${call} { jobs { nodes { name } }
    columns { totalCount nodes { depth column ${ASSET} path ${EDGE} } } datasets { nodes { depth certain dataset { name } path ${EDGE} } } }`);
  const line = (hit) =>
    `${nameOf(hit.column ?? hit.dataset)}${hit.certain === false ? '?' : ''} ${hit.depth}: ${arrows(hit.path).join(' ')}`;
  expect(columns.totalCount).toBe(columns.nodes.length);
  return [...columns.nodes.map(line), ...datasets.nodes.map(line), namesOf(jobs).join(' ')];
}

test('the impact of several assets, with the path to each hit', async () => {
  await t.send(...chain());
  expect(await hits(`impactOfAll(of: [${t.of('a.k')}, ${t.of('f.x')}])`)).toEqual([
    'b.y 1: a.k>b.y',
    'c.x 1: f.x>c.x',
    'b 1: a.k>b.y',
    'c 1: f.x>c.x',
    'd? 2: f.x>c.x c>d',
    'e? 3: f.x>c.x c>d d>e',
    'ab cd de fc',
  ]);
  expect(await t.ask(`impactOfAll(of: [${t.of('a.k')}, ${t.of('typo')}]) { owners }`)).toBeNull();
});

test('the impact of a dataset and of a job', async () => {
  await t.send(...chain().slice(0, 2));
  expect(await hits(`impact(of: ${t.of('b')})`)).toEqual(['c.x 1: b.x>c.x', 'c 1: b.x>c.x', 'bc']);
  expect(await hits(`impact(of: ${jobRef('ab')})`)).toEqual([
    'b.x 1: a>b',
    'b.y 1: a>b',
    'c.x 2: a>b b.x>c.x',
    'b 1: a>b',
    'c 2: a>b b.x>c.x',
    'bc',
  ]);
});

test('impact names the Spark job of the column edge, when a later plan has taken over the dataset edge', async () => {
  const jobType = facet({ processingType: 'BATCH', integration: 'SPARK' });
  const write = (plan, minute, cols) => {
    const event = t.done(plan, minute, 'a -> b', { cols, parent: ['app', `app@${minute}`] });
    return { ...event, job: { ...event.job, facets: { jobType } } };
  };
  await t.send(write('old_plan', 1, 'b.x <- a.x'), write('new_plan', 2));
  expect((await t.impact('a.x')).jobs).toEqual(['old_plan']);
});

function owned(job, minute, flow, cols, owner) {
  const event = t.done(job, minute, flow, { cols });
  return { ...event, job: { ...event.job, facets: { ownership: facet({ owners: [{ name: owner }] }) } } };
}

test('an impact on hundreds of tables counts each once, and has the owners of all their jobs', async () => {
  const teams = Array.from({ length: 450 }, (_, i) => `team${i}`);
  const load = (team) => owned(team, 1, `a -> ${team}`, `${team}.x <- a.x; ${team}.y <- a.x`, team);
  await t.sendBatch(teams.map(load));
  await t.send(t.snapshot(2, { team7: 'x y' }), t.snapshot(3, { team7: 'x' }));
  expect(
    await t.ask(
      `impact(of: ${t.of('a.x')}) { columns { totalCount } datasets { totalCount } jobs { totalCount } owners }`,
    ),
  ).toEqual({
    columns: { totalCount: 899 },
    datasets: { totalCount: 450 },
    jobs: { totalCount: 450 },
    owners: teams.toSorted(),
  });
  const { datasets } = await t.ask(
    `impact(of: ${t.of('a.x')}) { datasets(first: 500) { nodes { dataset { name } } } }`,
  );
  expect(datasets.nodes.map(({ dataset }) => dataset.name)).toEqual(teams.toSorted());
});

test("impact follows a table's jobs as they come, and their owners as they change", async () => {
  const told = async (name) => {
    const { jobs, owners } = await t.impact(name);
    return [...jobs, ...owners];
  };
  await t.send(owned('first', 1, 'a -> c', 'c.x <- a.x', 'team:red'));
  expect(await told('a.x')).toEqual(['first', 'team:red']);

  await t.send(owned('first', 2, 'a -> c', 'c.x <- a.x; c.z <- a.x', 'team:blue'));
  expect(await told('a.x')).toEqual(['first', 'team:blue']);
  expect(await t.ask(`impact(of: ${t.of('a.x')}) { datasets { totalCount } }`)).toEqual({
    datasets: { totalCount: 1 },
  });

  await t.send(owned('second', 3, 'b -> c', 'c.y <- b.y', 'team:grey'));
  expect([await told('a.x'), await told('b.y')]).toEqual([
    ['first', 'team:blue'],
    ['second', 'team:grey'],
  ]);
});

test('impacted columns page nearest first', async () => {
  await t.send(...chain());
  const paged = await t.pages(
    (page, body) => `impact(of: ${t.of('a')}) { columns(${page}) ${body} }`,
    `{ column ${ASSET} }`,
    1,
    (impact) => impact.columns,
  );
  expect(paged.map(({ column }) => nameOf(column))).toEqual(['b.x', 'b.y', 'c.x']);
});

test('a possible tag is explained up to its blind edge and beyond', async () => {
  await t.send(...chain());
  await t.tag('a.x', 'pii');
  const [tag] = (await t.read('e', `possibleTags { inherited origins { nodes ${ASSET} } path ${EDGE} }`)).possibleTags;
  expect([tag.inherited, namesOf(tag.origins), arrows(tag.path)]).toEqual([
    true,
    ['a.x'],
    ['a.x>b.x', 'b.x>c.x', 'c>d', 'd.x>e.x'],
  ]);
});

test('an upstream tag is explained in the order that it travelled', async () => {
  await t.send(...chain());
  await t.define({ name: t.namespace, flow: 'UPSTREAM' });
  await t.tag('c.x', t.namespace);
  expect(await t.why('a.x', t.namespace)).toEqual({ inherited: true, origins: ['c.x'], path: ['b.x>c.x', 'a.x>b.x'] });
});

test('a column knows the owners of its sources, whoever owns what lies between', async () => {
  await t.send(...chain());
  await t.own('a', 'team:red');
  await t.own('b', 'team:blue');
  await t.own('f.x', 'team:grey');
  const { owners, sourceOwners } = await t.read('c.x', 'owners { name } sourceOwners { name }');
  expect([namesOf(owners), namesOf(sourceOwners)]).toEqual([
    ['team:blue', 'team:grey'],
    ['team:grey', 'team:red'],
  ]);
});

test.each([
  ['first', 'second'],
  ['second', 'first'],
])('of two renames that give an edge at once, the earlier is its run (%s, %s)', async (...runs) => {
  const previousIdentifier = { namespace: t.namespace, name: 'old' };
  const facets = { new: { lifecycleStateChange: facet({ lifecycleStateChange: 'RENAME', previousIdentifier }) } };
  const struct = (minute, ...names) =>
    t.snapshot(minute, { old: [{ name: 's', type: 'struct', fields: names.map((name) => ({ name, type: 'int' })) }] });
  await t.send(struct(1, 'u'), t.done('ddl', 2, '-> new', { facets, run: runs[0] }), struct(3, 'u'));
  await t.send(t.done('ddl', 4, '-> new', { facets, run: runs[1] }), struct(5, 'u', 'v'));
  const late = literal({ column: { namespace: t.namespace, dataset: 'old', name: 's.v' } });
  const { edges } = await t.ask(`lineage(of: ${late}, direction: DOWNSTREAM) { edges { run { endedAt } } }`);
  expect(edges.map(({ run }) => Date.parse(run.endedAt))).toEqual([Date.parse(at(2))]);
});
