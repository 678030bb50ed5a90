// What the parse of a run's SQL does to the edges that its events state.
import { beforeEach, expect, test } from '@jest/globals';
import { apiAt, time } from '../../support/api.js';
import { facet, withSql } from '../../support/facts.js';
import { prove } from '../../support/proofs.js';
import { useServer } from '../../support/server.js';
import { edgesInto, parseOf } from './support.js';

const server = useServer();
let t;

beforeEach(async () => {
  t = apiAt(server.url);
  await t.send(t.snapshot(0, { a: 'id:int email:text phone:text', k: 'id:int kind:text' }));
  await t.tag('a.email', 'pii');
});

async function run(sql, flow, options = {}, minute = 1) {
  await t.send(withSql(t.done('j', minute, flow, options), sql));
  await server.parsed();
}

test('missed edges are added, and untyped ones get their transformation', async () => {
  await run('select md5(email) as h, phone, email as e from a where id > 0', 'a -> b', {
    cols: 'b.h <- a.email:untyped; b.phone <- a.phone',
  });
  expect(await edgesInto(t, 'b')).toEqual([
    'a.email>b.e identity parsed',
    'a.email>b.h masked parsed',
    'a.phone>b.phone identity',
    'a>b',
  ]);
  expect([await t.tags('b.e'), await t.tags('b.h')]).toEqual([['pii'], []]);
  expect((await t.impact('a.id')).columns).toEqual(['b.e', 'b.h', 'b.phone']);
  expect(await parseOf(t, 'j')).toMatchObject({ pending: false, gaps: [], disagreements: [] });
});

test('edges from a CTE, or to a column that does not exist, are replaced and leave nothing behind', async () => {
  await run('insert into b (mail, callback) with c as (select * from a) select email, phone from c', 'a -> b', {
    cols: 'b.mail <- c.email:untyped; b.phone <- a.phone:untyped',
  });
  expect(await edgesInto(t, 'b')).toEqual([
    'a.email>b.mail identity parsed',
    'a.phone>b.callback identity parsed',
    'a>b parsed',
  ]);
  expect([await t.list('datasets'), await t.columns('b')]).toEqual([
    ['a', 'b', 'k'],
    ['callback', 'mail'],
  ]);
  expect((await parseOf(t, 'j')).disagreements).toEqual([
    'NAMES_CTE c.email>b.mail replaced',
    'NO_SUCH_TARGET a.phone>b.phone replaced',
  ]);
});

test('a table that shares its name with a CTE is no CTE', async () => {
  await run('with a as (select * from a) select email from a', 'a -> b', { cols: 'b.email <- a.email' });
  expect(await edgesInto(t, 'b')).toEqual(['a.email>b.email identity', 'a>b']);
});

test('any other edge stands, and is listed for as long as the newest run has it', async () => {
  const sql = 'select md5(email) as h, kind from a join k using (id)';
  await run(sql, 'a k -> b', { cols: 'b.h <- a.email; b.kind <- a.phone:untyped k.id:filter' });
  expect(await edgesInto(t, 'b')).toEqual([
    'a.email>b.h identity',
    'a.phone>b.kind untyped',
    'a>b',
    'k.id>b.kind filter',
    'k.kind>b.kind identity parsed',
    'k>b',
  ]);
  expect((await parseOf(t, 'j')).disagreements).toEqual([
    'OTHER_TRANSFORMATION a.email>b.h stands',
    'NOT_IN_SQL a.phone>b.kind stands',
  ]);
  const listed = async () =>
    (await t.ask('diagnosis { sqlFindings { nodes { job { namespace } } } }')).sqlFindings.nodes.filter(
      ({ job }) => job.namespace === t.namespace,
    );
  expect(await listed()).toHaveLength(1);
  await run(sql, 'a k -> b', {}, 2);
  expect(await listed()).toHaveLength(0);
});

test('what cannot be resolved stays blind, even where a part of it can', async () => {
  await t.send(t.datasetEvent('u', 0));
  await t.tag('u', 'secret');
  await run('select u.*, a.email from u join a on a.id = u.id', 'u a -> b');
  expect(await edgesInto(t, 'b')).toEqual(['a.email>b.email identity parsed', 'a>b parsed', 'u>b blind']);
  expect([await t.possibleTags('b'), (await parseOf(t, 'j')).gaps]).toEqual([['secret'], ['UNEXPANDED_STAR']]);
});

test('SQL that cannot be parsed changes nothing, and is reported', async () => {
  await run('selec with c as ( nonsense', 'a k -> b', { cols: 'b.x <- a.email:untyped c.y' });
  expect(await edgesInto(t, 'b')).toEqual(['a.email>b.x untyped', 'a>b', 'c.y>b.x identity', 'c>b', 'k>b blind']);
  expect((await parseOf(t, 'j')).gaps).toEqual(['UNPARSED']);
});

test('a table that the events leave out is added, with its schema', async () => {
  await t.send(t.snapshot(0, { 'db.s.src': 'x:int y:int' }));
  await run('create table db.s.out as select * from db.s.src', '-> db.s.out');
  expect(await edgesInto(t, { dataset: { namespace: t.namespace, name: 'db.s.out' } })).toEqual([
    'db.s.src.x>db.s.out.x identity parsed',
    'db.s.src.y>db.s.out.y identity parsed',
    'db.s.src>db.s.out parsed',
  ]);
});

test('a late schema redoes the runs after it, and no others', async () => {
  for (const minute of [2, 4, 6]) await run('insert into b select * from u', 'u -> b', {}, minute);
  expect(await edgesInto(t, 'b')).toEqual(['u>b blind']);
  await t.send(t.snapshot(3, { u: 'p:int q:int', b: 'x:int y:int' }));
  await server.parsed();
  const straight = ['u.p>b.x identity parsed', 'u.q>b.y identity parsed', 'u>b parsed'];
  expect([await edgesInto(t, 'b', `asOf: ${time(3)}`), await edgesInto(t, 'b')]).toEqual([['u>b blind'], straight]);

  await t.send(t.snapshot(5, { u: 'q:int p:int' }));
  await server.parsed();
  expect([await edgesInto(t, 'b', `asOf: ${time(5)}`), await edgesInto(t, 'b')]).toEqual([
    straight,
    ['u.p>b.y identity parsed', 'u.q>b.x identity parsed', 'u>b parsed'],
  ]);
});

test('a job event is read against the first schema of a table, though that is scanned later', async () => {
  await t.send(withSql(t.jobEvent('j', 2, 'u -> b'), 'select * from u'));
  await server.parsed();
  for (const [minute, column] of [
    [6, 'late'],
    [4, 'first'],
    [5, 'other'],
  ]) {
    await t.send(t.snapshot(minute, { u: `${column}:int` }));
    await server.parsed();
  }
  expect(await edgesInto(t, 'b')).toEqual(['u.first>b.first identity parsed', 'u>b parsed']);
});

test('a column that only a superseded parse named goes with it, and so do its tags', async () => {
  await run('select * from a', 'a -> b', {}, 5);
  expect([await t.columns('b'), await t.tags('b')]).toEqual([['email', 'id', 'phone'], ['pii']]);
  await t.send(t.snapshot(2, { a: 'id:int' }));
  await server.parsed();
  expect([await t.columns('b'), await t.tags('b')]).toEqual([['id'], []]);
});

test('a late link gives the SQL the table that it names', async () => {
  await run('select email from a', 'file -> b');
  await t.send(
    t.datasetEvent('file', 0, {
      facets: { file: { symlinks: { identifiers: [{ namespace: t.namespace, name: 'a', type: 'TABLE' }] } } },
    }),
  );
  await server.parsed();
  expect(await edgesInto(t, 'b')).toEqual(['a.email>b.email identity parsed', 'a>b parsed']);
  expect((await prove(t, 'b.email', { direction: 'UPSTREAM' })).edges).toEqual(['a.email>b.email']);
});

test('a lineage facet is a full account, and a run that writes nothing has nothing to parse', async () => {
  const outright = withSql(t.done('j', 1, 'a -> b'), 'select email from a');
  outright.outputs[0].facets.lineage = facet({ inputs: [{ namespace: t.namespace, name: 'k' }] });
  await t.send(outright, withSql(t.done('read', 1, 'a ->'), 'select email from a'));
  expect([await edgesInto(t, 'b'), await parseOf(t, 'j'), await parseOf(t, 'read')]).toEqual([
    ['k>b blind'],
    null,
    null,
  ]);
});
