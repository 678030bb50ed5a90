// Each column edge has the expression that its run's SQL computes it by.
import { beforeEach, expect, test } from '@jest/globals';
import { apiAt, EDGE, nameOf, time } from '../../support/api.js';
import { facet, withSql } from '../../support/facts.js';
import { cypher, useServer } from '../../support/server.js';

let statements = 0;
const server = useServer({ onStatement: () => statements++ });
let t;

beforeEach(async () => {
  t = apiAt(server.url);
  await t.send(t.snapshot(0, { p: 'id:int amount:int email:text', r: 'id:int refund:int' }));
  await t.tag('p.email', 'pii');
});

async function send(...events) {
  await t.send(...events);
  await server.parsed();
}

async function expressionsInto(name, moment = '') {
  const { edges } = await t.ask(`lineage(of: ${t.of(name)}, direction: UPSTREAM, depth: 1 ${moment}) {
    edges { expression columnEdges { ... ${EDGE} expression } } }`);
  expect(edges.filter(({ expression }) => expression !== null)).toEqual([]);
  const pairs = edges.flatMap(({ columnEdges }) => columnEdges);
  return Object.fromEntries(pairs.map(({ from, to, expression }) => [`${nameOf(from)}>${to.name}`, expression]));
}

test.each(['done', 'jobEvent'])('the edges of a %s event have their expressions', async (kind) => {
  const sql = 'select p.id, sum(p.amount) - r.refund as net from p join r on r.id = p.id group by p.id, r.refund';
  await send(withSql(t[kind]('j', 1, 'p r -> b'), sql));
  expect(await expressionsInto('b')).toEqual({
    'p.id>id': 'p.id',
    'p.amount>net': 'sum(p.amount) - r.refund',
    'r.refund>net': 'sum(p.amount) - r.refund',
  });
});

test('a new date each night gives a new expression, ends no edge, and stores no new answer', async () => {
  const night = (day) => send(withSql(t.done('j', day, 'p -> b'), `select email || 'day ${day}' as e from p`));
  const answers = () => cypher('MATCH (one:Content) WHERE one.text CONTAINS \'"allColumns"\' RETURN count(*) AS count');
  await night(1);
  const before = [await t.gql('{ latestCursor }'), await answers()];
  await night(3);
  expect([await t.gql('{ latestCursor }'), await answers()]).toEqual(before);
  expect([await expressionsInto('b', `asOf: ${time(2)}`), await expressionsInto('b')]).toEqual([
    { 'p.email>e': "email || 'day 1'" },
    { 'p.email>e': "email || 'day 3'" },
  ]);
});

test("a tag's path has them, over an edge that has ended too", async () => {
  await send(
    withSql(t.done('j', 1, 'p -> b'), 'insert into b (e) select lower(email) from p'),
    withSql(t.done('j', 2, 'p -> b'), 'insert into b (e) select amount + 1 from p'),
    withSql(t.done('k', 3, 'b -> c'), "select '<b>' || e as f from b"),
  );
  const { tags } = await t.read('c.f', 'tags { path { expression } }');
  expect(tags).toEqual([{ path: [{ expression: 'lower(email)' }, { expression: "'<b>' || e" }] }]);
});

test("a field has its own expression, or else its struct's", async () => {
  const struct = (name) => ({ name, type: 'struct', fields: ['x', 'y'].map((one) => ({ name: one, type: 'string' })) });
  await t.send(t.snapshot(0, { s: [struct('one'), struct('two')], b: [struct('built'), struct('picked')] }));
  const event = t.done('j', 1, 's -> b');
  const query = 'select struct(upper(one.x) as x, two.y as y) as built, coalesce(one, two) as picked from s';
  await send({ ...event, job: { ...event.job, facets: { sql: facet({ query, dialect: 'bigquery' }) } } });
  expect(await expressionsInto('b')).toMatchObject({
    's.one.x>built.x': expect.stringContaining('upper(one.x)'),
    's.one>picked': 'coalesce(one, two)',
    's.two.y>picked.y': 'coalesce(one, two)',
  });
});

test("without SQL, an edge has the producer's description", async () => {
  const event = t.done('j', 1, 'p -> b');
  const transformations = [{ type: 'DIRECT', subtype: 'TRANSFORMATION', description: 'amount * 2' }];
  const inputFields = [{ namespace: t.namespace, name: 'p', field: 'amount', transformations }];
  event.outputs[0].facets.columnLineage = facet({ fields: { twice: { inputFields } } });
  await send(event);
  expect(await expressionsInto('b')).toEqual({ 'p.amount>twice': 'amount * 2' });
});

test('an erasure takes a text out of expressions too', async () => {
  await send(withSql(t.done('j', 1, 'p -> b'), "select nullif(email, 'Jane Roe') as e from p"));
  expect((await t.mutate('textErase(texts: ["Jane Roe"], reason: "Asked")')).errors).toEqual([]);
  await server.parsed();
  expect((await expressionsInto('b'))['p.email>e']).toMatch(/^nullif\(email, '\[erased \d+\]'\)$/);
});

test('what redaction takes from SQL and from routines is in no expression', async () => {
  const routine = (name) => ({
    name,
    definition: `create function ${name}(v text) returns text as $$ select nullif(v, 'roe@corp.io') $$ language sql`,
  });
  await t.send(t.snapshot(1, {}, { routines: [routine('scanned')] }));
  const query = `select nullif(email, 'roe@corp.io') as a, scanned(email) as b, sent(email) as c,
    concat(email, '4111 1111 1111 1111') as d, 'postgres://app:Zx81kqPw@db/' || email as e from p`;
  const event = t.done('j', 2, 'p -> b');
  const sql = facet({ query, dialect: 'postgres', headwater: { routines: [routine('sent')] } });
  await send({ ...event, job: { ...event.job, facets: { sql } } });
  const shown = await expressionsInto('b');
  expect(Object.values(shown)).toEqual(Array(5).fill(expect.stringContaining('email')));
  const contents = await cypher('MATCH (one:Content) RETURN one.text AS text');
  expect(JSON.stringify([shown, contents])).not.toMatch(/roe@corp|4111 1111|Zx81kqPw/);
});

test('many edges of many jobs take no more statements than a few', async () => {
  const cost = async (name, count) => {
    const jobs = Array.from({ length: count }, (_, index) => `${name}${index}`);
    await send(...jobs.map((job) => withSql(t.done(job, 1, `p -> ${name}`), `select id + 1 as ${job} from p`)));
    const before = statements;
    expect(Object.values(await expressionsInto(name))).toEqual(jobs.map(() => 'id + 1'));
    return statements - before;
  };
  // A few are the server's own, as it watches the head.
  expect(await cost('many', 30)).toBeLessThan((await cost('few', 2)) + 8);
});
