import { beforeEach, expect, test } from '@jest/globals';
import { ASSET, apiAt, arrows, EDGE, nameOf, namesOf, time } from '../support/api.js';
import { at, facet } from '../support/facts.js';
import { useServer } from '../support/server.js';

const server = useServer();
let t;
beforeEach(() => {
  t = apiAt(server.url);
});

const labelled = (minute, name, tags, owners) =>
  t.datasetEvent(name, minute, {
    facets: {
      [name]: {
        tags: { tags: tags.map((key) => ({ key, field: 'x' })) },
        ownership: { owners: owners.map((owner) => ({ name: owner })) },
      },
    },
  });
const build = (minute, source, kind = 'copy') =>
  t.done('build', minute, `${source} -> out`, { cols: `out.v <- ${source}.x:${kind}` });

test("past labels pass through undeclared columns, and from one of a table's columns to another", async () => {
  await t.send(
    labelled(0, 'a', ['pii'], ['ann']),
    t.done('stage', 1, 'a -> b', { cols: 'b.x <- a.x' }),
    t.done('build', 1, 'b -> out', { cols: 'out.v <- b.x; out.alone <- b.k' }),
    t.done('derive', 1, 'out -> out', { cols: 'out.w <- out.v' }),
    t.done('stage', 5, 'c -> b', { cols: 'b.x <- c.x' }),
  );
  const labels = async (minute) => {
    const { columns } = await t.read('out', 'columns { nodes { name tags { name } owners { name } } }', minute);
    return columns.nodes.map(({ name, tags, owners }) => [name, ...namesOf(tags), ...namesOf(owners)].join(' ')).sort();
  };
  expect(await labels(2)).toEqual(['alone', 'v pii ann', 'w pii ann']);
  expect(await labels(6)).toEqual(['alone', 'v', 'w']);
});

test("today's tags can be laid over past lineage", async () => {
  await t.send(build(1, 'a'), build(5, 'b'));
  await t.tag('a.x', 'pii');
  const tagged = async (rest) => {
    const { nodes } = await t.ask(
      `lineage(of: ${t.of('a.x')}, direction: DOWNSTREAM, ${rest}) { nodes { asset ${ASSET} asset { tags { name } } } }`,
    );
    return nodes.map(({ asset }) => `${nameOf(asset)} ${namesOf(asset.tags).join()}`.trim());
  };
  expect(await tagged(`asOf: ${time(2)}`)).toEqual(['a.x', 'out.v']);
  expect(await tagged(`asOf: ${time(2)}, currentLabels: true`)).toEqual(['a.x pii', 'out.v pii']);
  expect(await tagged(`since: ${time(0)}, currentLabels: true`)).toEqual(['a.x pii', 'out.v pii']);
  expect(await tagged(`since: ${time(0)}`)).toEqual(['a.x pii', 'out.v']);
  await expect(tagged(`since: ${time(3)}, asOf: ${time(2)}`)).rejects.toThrow(/since .* is after asOf/);
});

test('an edge that two jobs state alike is shown for each, over a stretch of time too', async () => {
  await t.send(build(1, 'a'), t.done('backfill', 2, 'a -> out', { cols: 'out.v <- a.x' }));
  const { edges } = await t.ask(`lineage(of: ${t.of('a.x')}, direction: DOWNSTREAM, since: ${time(0)}) {
    edges { job { name } lastSeenAt } }`);
  expect(edges.map(({ job, lastSeenAt }) => `${job.name} ${lastSeenAt}`).sort()).toEqual([
    `backfill ${at(2)}`,
    `build ${at(1)}`,
  ]);
});

test('a diff gives the edges, tags and owners that were gained and lost', async () => {
  await t.send(
    labelled(0, 'a', ['pii'], ['team:red']),
    labelled(0, 'b', ['eu'], ['team:blue']),
    build(1, 'a'),
    build(5, 'b'),
    build(9, 'b', 'masked'),
  );
  const diff = async (rest) => {
    const labels = `{ name asset ${ASSET} }`;
    const { edgesGained, edgesLost, ...others } = await t.ask(`lineageDiff(of: ${t.of('out.v')}, ${rest}) {
      edgesGained ${EDGE} edgesLost ${EDGE} tagsGained ${labels} tagsLost ${labels} ownersGained ${labels} ownersLost ${labels} }`);
    return [
      arrows(edgesGained),
      arrows(edgesLost),
      ...Object.values(others).map((list) => list.map(({ name, asset }) => `${nameOf(asset)} ${name}`)),
    ];
  };
  expect(await diff(`from: ${time(2)}, to: ${time(6)}`)).toEqual([
    ['b.x>out.v'],
    ['a.x>out.v'],
    ['out.v eu'],
    ['out.v pii'],
    ['out.v team:blue'],
    ['out.v team:red'],
  ]);
  expect(await diff(`from: ${time(6)}`)).toEqual([['b.x>out.v'], ['b.x>out.v'], [], ['out.v eu'], [], []]);
  expect(await diff(`from: ${time(6)}, to: ${time(8)}`)).toEqual([[], [], [], [], [], []]);
});

test('an id read in the past finds the past again, however deep', async () => {
  await t.send(labelled(0, 'a', ['pii'], []), build(1, 'a'), build(5, 'b'));
  const [then, today] = [await t.read('out.v', 'id', 2), await t.read('out.v', 'id')];
  const tagsOf = async ({ id }) =>
    namesOf((await t.ask(`node(id: "${id}") { ... on Column { dataset { tags { name } } } }`)).dataset.tags);
  expect([await tagsOf(then), await tagsOf(today)]).toEqual([['pii'], []]);
  expect((await t.read('out.v', `tags { path ${EDGE} }`, 2)).tags.map(({ path }) => arrows(path))).toEqual([
    ['a.x>out.v'],
  ]);
  expect(await t.ask('node(id: "nonsense") { id }')).toBeNull();
});

test('facets and runs answer for their time, in the middle of a run too', async () => {
  const event = (type, minute) => {
    const sent = t.event(type, 'load', minute, '-> b', {
      run: 'r',
      runFacets: { probe: facet({ minute }) },
      facets: { b: { probe: { minute } } },
    });
    return { ...sent, job: { ...sent.job, facets: { probe: facet({ minute }) } } };
  };
  await t.send(
    event('COMPLETE', 5),
    event('START', 1),
    event('RUNNING', 3),
    t.done('load', 9, '-> b', { facets: { b: { probe: { _deleted: true } } } }),
  );
  const job = await t.ask(
    `job(namespace: ${t.ns}, name: "load", asOf: ${time(4)}) { facets runs { totalCount nodes { state endedAt facets outputs { facets } } } }`,
  );
  const facets = { probe: facet({ minute: 3 }) };
  expect(job).toEqual({
    facets,
    runs: { totalCount: 1, nodes: [{ state: 'RUNNING', endedAt: null, facets, outputs: [{ facets }] }] },
  });
  expect(await t.read('b', 'facets')).toEqual({ facets: {} });
});

test('schema versions are listed newest first', async () => {
  await t.send(
    t.snapshot(1, { a: 'p:int' }),
    t.snapshot(2, { a: 'p:integer' }),
    t.done('load', 3, '-> a', { schema: { a: 'p:int q:text' } }),
    t.snapshot(4, { a: 'q:text' }),
  );
  const versions = async (minute) =>
    (
      await t.read('a', 'schemaVersions { nodes { number at source { kind name } fields { name } } }', minute)
    ).schemaVersions.nodes.map((version) => [
      version.number,
      version.at,
      version.source.kind,
      version.source.name,
      ...namesOf(version.fields),
    ]);
  const all = [
    [3, at(4), 'SNAPSHOT', 'scan', 'q'],
    [2, at(3), 'WRITE', 'load', 'p', 'q'],
    [1, at(1), 'SNAPSHOT', 'scan', 'p'],
  ];
  expect([await versions(), await versions(3)]).toEqual([all, all.slice(1)]);
});
