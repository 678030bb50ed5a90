// A gap in a run's SQL makes tags possible on the columns that it could affect, and on no others.
import { beforeEach, expect, test } from '@jest/globals';
import { apiAt, time } from '../../support/api.js';
import { facet, replacing, withSql } from '../../support/facts.js';
import { prove } from '../../support/proofs.js';
import { useServer } from '../../support/server.js';
import { edgesInto, tagsIn } from './support.js';

const server = useServer();
let t;

beforeEach(async () => {
  t = apiAt(server.url);
  await t.send(t.snapshot(0, { a: 'id:int email:text', k: 'id:int kind:text', b: 'id:int x:text y:text' }));
  await t.send(t.datasetEvent('a', 0, { facets: { a: { tags: { tags: [{ key: 'pii', field: 'email' }] } } } }));
});

async function run(sql, flow = 'a -> b', options = {}, minute = 1) {
  await t.send(withSql(t.done('j', minute, flow, options), sql));
  await server.parsed();
}

const UNKNOWN_CALL = "insert into b select id, lookup(id), 'constant' from a";

async function proveBothWays(column) {
  const { proof } = await prove(t, column, { direction: 'UPSTREAM' });
  await prove(t, 'a.email', { direction: 'DOWNSTREAM' });
  await prove(t, 'b', { direction: 'UPSTREAM', since: '2000-01-01' });
  return proof;
}

test('a gap on one column leaves the others clean, a constant too, and its reason names it', async () => {
  await run(UNKNOWN_CALL);
  expect(await tagsIn(t, 'b')).toEqual({ id: 'none', x: 'possible', y: 'none' });
  const { possibleTags } = await t.read('b.x', 'possibleTags { reason doubt { kind asset { name } } }');
  expect(possibleTags).toEqual([
    {
      reason: expect.stringMatching(/could not be followed.*lookup/),
      doubt: { kind: 'SQL_GAP', asset: { name: 'x' } },
    },
  ]);
  expect((await proveBothWays('b.x')).doubts.map(({ kind }) => kind)).toEqual(['SQL_GAP']);
  expect(await edgesInto(t, 'b')).toContain('a>b blind');
});

test('a gap that only decides rows makes no tag possible, and impact still passes it', async () => {
  await run("insert into b select id, 'p', 'q' from a where is_wanted(id)");
  expect([await tagsIn(t, 'b'), await t.possibleTags('b')]).toEqual([{ id: 'none', x: 'none', y: 'none' }, []]);
  const { datasets } = await t.ask(
    `impact(of: ${t.of('a.email')}) { datasets { nodes { certain dataset { name } } } }`,
  );
  expect(datasets.nodes).toEqual([{ certain: false, dataset: { name: 'b' } }]);
  await proveBothWays('b.x');
});

test("the producer's column lineage does not hide a gap", async () => {
  await run(UNKNOWN_CALL, 'a -> b', { cols: 'b.id <- a.id; b.x <- a.id' });
  expect(await tagsIn(t, 'b')).toEqual({ id: 'none', x: 'possible', y: 'none' });
  await proveBothWays('b.x');
});

test('where the parser only lacks a table, the producer settles the columns that it traces', async () => {
  await t.send(t.snapshot(0, { 'd.s.a': 'id:int email:text', 'd.s.b': 'id:int x:text y:text' }));
  const named = (name, column) => ({ column: { namespace: t.namespace, dataset: name, name: column } });
  await t.tag([named('d.s.a', 'email')], 'pii');
  const event = withSql(t.done('j', 1, 'd.s.a -> d.s.b'), 'select a.id, v.x, v.y from d.s.a join v on true');
  const inputFields = [{ namespace: t.namespace, name: 'd.s.a', field: 'id' }];
  event.outputs[0].facets.columnLineage = facet({ fields: { x: { inputFields } } });
  await t.send(event);
  await server.parsed();
  expect(await tagsIn(t, 'd.s.b')).toEqual({ id: 'none', x: 'none', y: 'possible' });
  await prove(t, { asset: named('d.s.b', 'x') }, { direction: 'UPSTREAM' });
});

test('a column that the producer lists only as a key has the values that the SQL selects', async () => {
  await run('insert into b (x) select email from a group by email', 'a -> b', { cols: 'b.x <- a.email:filter' });
  expect(await tagsIn(t, 'b')).toMatchObject({ x: 'certain' });
  await proveBothWays('b.x');
});

test('a comparison, a length and a count are clean, even beside a gap or an untyped edge', async () => {
  await run("insert into b select count(email), max(length(email)), lookup(1) from a where email > ''", 'a -> b', {
    cols: 'b.x <- a.email:untyped',
  });
  expect(await tagsIn(t, 'b')).toEqual({ id: 'none', x: 'none', y: 'possible' });
  await proveBothWays('b.x');
});

test('what an earlier run showed does not settle SQL that cannot be read', async () => {
  await run('insert into b (id) select id from a');
  await run('this is no SQL', 'a -> b', {}, 5);
  expect([await tagsIn(t, 'b', `asOf: ${time(3)}`), await tagsIn(t, 'b')]).toEqual([
    { id: 'none', x: 'none', y: 'none' },
    { id: 'possible', x: 'possible', y: 'possible' },
  ]);
  await proveBothWays('b.x');
});

test("a gap's rows stay after it is closed, until they are replaced", async () => {
  const { latestCursor } = await t.gql('{ latestCursor }');
  await run(UNKNOWN_CALL);
  await run("insert into b select id, 'p', 'q' from a", 'a -> b', {}, 5);
  expect((await t.read('b.x', 'possibleTags { doubt { kind } }')).possibleTags).toEqual([
    { doubt: { kind: 'OLD_ROWS' } },
  ]);
  await proveBothWays('b.x');
  await run("select id, 'p' as x, 'q' as y from a", 'a -> b', replacing('b'), 9);
  expect([await tagsIn(t, 'b'), await tagsIn(t, 'b', `asOf: ${time(3)}`)]).toMatchObject([
    { x: 'none' },
    { x: 'possible', y: 'none' },
  ]);
  const { nodes } = await t.ask(
    `audit(after: "${latestCursor}", filter: { kinds: [POSSIBLE_TAG_ADDED] }) { nodes { asset { name } } }`,
  );
  expect(nodes.map(({ asset }) => asset.name)).toContain('x');
});

test('a tag goes from one column of a table to another', async () => {
  await t.tag('b.x', 'pii');
  await run('update b set y = upper(x), id = id + 1', '-> b');
  expect(await tagsIn(t, 'b')).toEqual({ id: 'none', x: 'certain', y: 'certain' });
  await prove(t, 'b.y', { direction: 'UPSTREAM' });
  await run('update b set id = lookup(id)', 'b -> b', {}, 5);
  expect(await tagsIn(t, 'b')).toEqual({ id: 'possible', x: 'certain', y: 'certain' });
  await prove(t, 'b.id', { direction: 'UPSTREAM' });
});

test.each([
  ['was followed', 'email'],
  ['has a gap', 'lookup(email)'],
])('an input that feeds one output leaves the other clean, if the first %s', async (_, value) => {
  await run(`insert into c (v) select ${value} from a; insert into b (x) select kind from k`, 'a k -> b c');
  expect([await tagsIn(t, 'b'), (await t.impact('a.email')).datasets]).toEqual([
    { id: 'none', x: 'none', y: 'none' },
    ['c'],
  ]);
  await proveBothWays('b.x');
});

test('an input that the SQL does not name may be anywhere', async () => {
  await run('insert into b (x) select kind from k', 'a k -> b');
  expect(await tagsIn(t, 'b')).toEqual({ id: 'possible', x: 'possible', y: 'possible' });
});

test.each([
  ['dynamic SQL', 'execute immediate statement_of_the_day'],
  ['an unknown procedure', 'call tidy_up()'],
])('%s may bring any input anywhere, whatever the producer traced', async (_, statement) => {
  await run(`insert into b (x) select kind from k; ${statement}`, 'a k -> b', {
    cols: 'b.id <- a.id; b.x <- k.kind; b.y <- a.id',
  });
  expect(await tagsIn(t, 'b')).toEqual({ id: 'possible', x: 'possible', y: 'possible' });
  await proveBothWays('b.x');
});

test("a gap that may read any table holds for an input that only the producer's lineage names", async () => {
  await run('insert into b (x) select lookup(id) from k', 'a k -> b', {
    cols: 'b.id <- a.id; b.x <- k.id; b.y <- a.id',
  });
  expect(await tagsIn(t, 'b')).toMatchObject({ x: 'possible' });
  await proveBothWays('b.x');
});
