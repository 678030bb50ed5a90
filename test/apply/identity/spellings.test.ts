import { describe, expect, test } from '@jest/globals';
import { encodeOpaque } from '../../../src/query/reader/ids.js';
import { lifecycle } from '../../conformance/scenario.js';
import { withSql } from '../../support/facts.js';
import { governed } from '../../support/governance.js';
import { prove } from '../../support/proofs.js';
import { cypher, parsedAt, useServer } from '../../support/server.js';
import { ONE, TWO } from './pairs.js';
import { across, unique, withNames } from './support.js';

const server = useServer();

async function sendAcross(row, isReversed) {
  const host = unique();
  const [a, b, c, d] = row.map((text) => text.replaceAll('HOST', host));
  const t = withNames(server.url, { written: [a, b], read: [c, d] }, isReversed);
  await t.send(...across(t));
  await t.tag('a.x', 'pii');
  return t;
}

test.each(ONE)('%s %s is %s %s, and a proof shows it', async (...row) => {
  const t = await sendAcross(row.slice(0, 4), row[1].length % 2 === 0);
  expect([await t.areOne('written', 'read'), await t.tags('b.x')]).toEqual([true, ['pii']]);
  expect((await prove(t.api, 'b.x')).labels).toContain('b.x pii');
});

test.each(TWO)('%s %s is not %s %s', async (...row) => {
  const t = await sendAcross(row.slice(0, 4), false);
  expect([await t.areOne('written', 'read'), await t.tags('b.x'), await t.possibleTags('b')]).toEqual([false, [], []]);
});

describe.each([false, true])('reversed: %s', (isReversed) => {
  const named = (namespace, names) =>
    withNames(
      server.url,
      Object.fromEntries(Object.entries(names).map(([short, name]) => [short, [namespace, name]])),
      isReversed,
    );
  const [snowflake, bucket] = [() => `snowflake://${unique()}`, () => `s3://${unique()}`];

  test.each([
    ['snowflake', 'Depot.crm.members', 'DEPOT.CRM.MEMBERS', 'Depot.crm.members'],
    ['spark', 'None.crm.members', 'crm.members', 'crm.members'],
    ['s3', 'lake/members/dt=1', 'lake/members/dt=2', 'lake/members'],
  ])('on %s, %s and then %s are shown as %s', async (scheme, written, read, shown) => {
    const t = named(`${scheme}://${unique()}`, { written, read });
    await t.send(...across(t));
    expect(await t.read('read', 'name')).toEqual({ name: shown });
  });

  test('names that one snapshot lists stay apart, and a third spelling is the one that SQL would mean', async () => {
    const namespace = snowflake();
    const t = named(namespace, { plain: 'D.C.NOTES', quoted: 'D.C.Notes', third: 'd.c.notes' });
    await t.send(
      t.done('load', 1, 'third quoted -> plain'),
      t.snapshot(2, { 'D.C.NOTES': 'ID', 'D.C.Notes': 'BODY' }, { namespace }),
    );
    expect([await t.areOne('plain', 'quoted'), await t.areOne('plain', 'third')]).toEqual([false, true]);
  });

  test('shards that one snapshot lists stay apart, and their series is not removed', async () => {
    const project = unique();
    const [first, second, all] = ['20260101', '20260102', '*'].map((end) => `${project}.web.visits_${end}`);
    const t = named('bigquery', { first, second, all });
    const scan = t.snapshot(
      2,
      { [first]: 'x', [second]: 'x y' },
      { namespace: 'bigquery', complete: { prefix: project } },
    );
    await t.send(t.done('load', 1, 'a -> first'), t.done('report', 1, 'all -> b'), scan);
    expect([await t.areOne('first', 'second'), await t.read('all', 'removedAt')]).toEqual([false, { removedAt: null }]);
  });

  test('a complete snapshot keeps a table that it lists under another spelling', async () => {
    const namespace = snowflake();
    const t = named(namespace, { kept: 'D.C.members', gone: 'D.C.old' });
    await t.send(
      t.done('load', 1, 'gone -> kept'),
      t.snapshot(2, { 'D.C.MEMBERS': 'ID' }, { namespace, complete: { prefix: 'D.C.' } }),
    );
    expect([(await t.read('kept', 'removedAt')).removedAt, (await t.read('gone', 'removedAt')).removedAt]).toEqual([
      null,
      expect.any(String),
    ]);
  });

  test('dropping, renaming or scanning partitions removes no table', async () => {
    const namespace = bucket();
    const t = named(namespace, { table: 'lake/m', day: 'lake/m/dt=1' });
    await t.send(
      t.done('load', 1, 'a -> table'),
      t.done('expire', 2, '-> day', { facets: { day: lifecycle('DROP') } }),
      t.done('archive', 3, '-> b', { facets: { b: lifecycle('RENAME', { previousIdentifier: t.real('day') }) } }),
      t.snapshot(4, { 'lake/m/readme': 'x' }, { namespace, complete: { prefix: 'lake/m/' } }),
    );
    expect(await t.read('table', 'removedAt')).toEqual({ removedAt: null });
  });

  test.each([
    ['lake/m/dt=2', ['pii']],
    ['lake/m', []],
  ])('after an overwrite of %s, old rows have the tags %j', async (name, tags) => {
    const t = named(bucket(), { old: name.replace('2', '1'), fresh: name });
    const night = (minute, output, source) =>
      t.done('load', minute, `a -> ${output}`, {
        cols: `${output}.x <- a.${source}`,
        facets: { [output]: lifecycle('OVERWRITE') },
      });
    await t.send(night(1, 'old', 'email'), night(2, 'fresh', 'nickname'));
    await t.tag('a.email', 'pii');
    expect(await t.tags('fresh.x')).toEqual(tags);
  });

  test('quotes do not split a column, and an id that holds them still finds it', async () => {
    const t = named(snowflake(), { members: 'D.C.M' });
    await t.send(
      t.done('fill', 1, 'a -> members', { cols: 'members.email <- a.email', schema: { members: 'email:text' } }),
      t.done('copy', 2, 'members -> b', { cols: 'b.email <- members."EMAIL"', schema: { members: '"email":string' } }),
    );
    await t.tag('a.email', 'pii');
    expect(await t.read('members', 'columns { nodes { name } }')).toEqual({ columns: { nodes: [{ name: 'email' }] } });
    expect((await prove(t.api, 'b.email')).labels).toContain('b.email pii');
    const id = encodeOpaque(['dataset', t.real('members').namespace, 'D.C.M', '."email"']);
    expect(await t.ask(`node(id: "${id}") { ... on Column { name } }`)).toEqual({ name: 'email' });
  });

  test('SQL is read against the schema of a table that it spells in its own way, or names a shard of', async () => {
    const project = unique();
    const t = named('bigquery', { shard: `${project}.web.visits_20260101`, copy: `${project}.web.copy` });
    const sql = `create table \`${project}.web.copy\` as select * from \`${project}.web.visits_20260102\``;
    await t.send(
      t.done('load', 1, 'a -> shard', { schema: { shard: 'email:text' } }),
      withSql(t.done('copy', 2, 'shard -> copy'), sql),
    );
    await parsedAt(server.url);
    await t.tag('shard.email', 'pii');
    expect(await t.tags('copy.email')).toEqual(['pii']);
    expect((await prove(t.api, { asset: t.ref('copy.email') }, { direction: 'UPSTREAM' })).edges).toHaveLength(2);
  });

  test.each([
    ['snowflake', 'D.C.M', 'd.c.m'],
    ['s3', 'lake/m/dt=1', 'lake/m'],
  ])('a steward parts %s %s from %s, for good or until a merge', async (scheme, written, read) => {
    const t = named(`${scheme}://${unique()}`, { written, read });
    await t.send(...across(t));
    await t.tag('a.x', 'pii');
    expect(await t.unlink('written', 'read')).toEqual([]);
    await t.send(t.done('fill', 3, 'a -> written'));
    expect([await t.areOne('written', 'read'), await t.tags('b.x')]).toEqual([false, []]);
    await t.merge('written', 'read');
    expect(await t.tags('b.x')).toEqual(['pii']);
  });

  test('any two of three spellings can be parted', async () => {
    const t = named(snowflake(), { one: 'D.C.M', two: 'd.c.m', three: 'D.c.m' });
    await t.send(t.done('load', 1, 'one two -> three'));
    expect([await t.unlink('two', 'three'), await t.areOne('two', 'three')]).toEqual([[], false]);
  });
});

test.each([
  ['snowflake://HOST', 'D.C.M', 'snowflake://HOST.snowflakecomputing.com', 'd.c.m'],
  ['s3://HOST', 'lake/m', 's3a://HOST', 'lake/m/dt=9/'],
])('%s %s is found and tagged as %s %s, which no fact has named', async (namespace, name, ...other) => {
  const host = unique();
  const t = withNames(server.url, {
    known: [namespace.replace('HOST', host), name],
    typed: [other[0].replace('HOST', host), other[1]],
  });
  await t.send(t.done('load', 1, 'a -> known'));
  await t.tag('typed', 'pii');
  expect(await t.tags('known')).toEqual(['pii']);
});

test("a short name finds a shard's series, and a column of it", async () => {
  const table = `visits_${unique()}_`;
  await sendAcross(['bigquery', `p.d.${table}20260101`, 'bigquery', `p.d.${table}20260102`], false);
  const { ask } = withNames(server.url, {});
  const found = (name) => ask(`lookup(name: "${name}") { matches { name } }`);
  expect([await found(`${table}20260101`), await found(`d.${table}20260101.x`)]).toEqual([
    { matches: [{ name: `p.d.${table}YYYYMMDD` }] },
    { matches: [{ name: 'x' }] },
  ]);
});

test('policy patterns match any spelling of a namespace, and some partitions select but do not spare a table', async () => {
  const t = await sendAcross(['s3a://HOST', 'lake/m/region=eu/dt=1', 's3a://HOST', 'lake/m/region=us/dt=1'], false);
  const namespace = t.real('read').namespace.replace('s3a', 's3');
  const policy = {
    assign: [
      { match: { namespace, dataset: '*/region=eu/*', column: '"x"' }, tags: ['gdpr'] },
      { match: { namespace, column: 'x' }, except: { dataset: '*/region=us/*' }, tags: ['kept'] },
      { match: { namespace, dataset: '*/country=de/*' }, tags: ['other'] },
    ],
  };
  await governed(server.url).apply(policy);
  expect(await t.tags('b.x')).toEqual(['gdpr', 'kept', 'pii']);
  expect((await prove(t.api, 'b.x')).labels).toEqual(expect.arrayContaining(['b.x gdpr', 'b.x kept']));
});

test('two shards cannot be parted one by one, and the refusal says what to do', async () => {
  const t = await sendAcross(['bigquery', 'HOST.d.t_20260101', 'bigquery', 'HOST.d.t_20260102'], false);
  expect(await t.unlink('written', 'read')).toEqual([expect.stringContaining('keepApart')]);
});

test("a partition's id finds its table, and lists and the feed are filtered by any spelling", async () => {
  const t = await sendAcross(['s3a://HOST', 'lake/m/dt=1', 's3://HOST', 'lake/m'], false);
  const id = encodeOpaque(['dataset', t.real('written').namespace, 'lake/m/dt=1', '']);
  expect(await t.ask(`node(id: "${id}") { id }`)).toEqual(await t.read('read', 'id'));
  const { namespace } = t.real('read');
  expect(await t.list('datasets', { namespace })).toEqual(['lake/m']);
  expect((await t.ask(`labelState(namespace: "${namespace}") { assets { tags } }`)).assets).toHaveLength(2);
  expect(
    (
      await t.ask(
        `search(text: "lake", filter: { namespace: "${namespace}", kinds: [DATASET] }) { nodes { asset { name } } }`,
      )
    ).nodes,
  ).toHaveLength(1);
  const query = 'query($filter: ChangeFilter) { audit(filter: $filter) { nodes { tag } } }';
  for (const filter of [{ namespace: t.real('read').namespace }, { asset: t.ref('written') }]) {
    const { audit } = await t.gql(query, { filter: { ...filter, kinds: ['TAG_ADDED'] } });
    expect(audit.nodes).toContainEqual({ tag: 'pii' });
  }
});

test('a further partition adds no name and no document', async () => {
  const namespace = `s3://${unique()}`;
  const days = Object.fromEntries(
    [1, 2, 3, 4, 5, 6].map((day) => [`day${day}`, [namespace, `lake/m/dt=2026-01-0${day}`]]),
  );
  const t = withNames(server.url, days);
  const night = (day) => t.done('load', day, `a -> day${day}`, { cols: `day${day}.x <- a.x` });
  const size = async () => [
    await cypher('MATCH (record:Record) RETURN count(record) AS count'),
    await t.read('day1', 'otherNames { name }'),
  ];
  await t.send(night(1), night(2));
  const before = await size();
  await t.send(...[3, 4, 5, 6].map(night));
  expect(await size()).toEqual(before);
});
