import { describe, expect, test } from '@jest/globals';
import { useScenario } from '../conformance/scenario.js';
import { facet, withSql } from '../support/facts.js';
import { useServer } from '../support/server.js';

const server = useServer();
const t = useScenario(server, 'in order');

const OVERWRITE = { lifecycleStateChange: { lifecycleStateChange: 'OVERWRITE' } };
const dbt = (materialized, incremental?) => ({ dbt_model: { config: { materialized, incremental } } });
const FULL_REFRESH = { dbt_run: facet({ full_refresh: true }) };
const PARTITION = {
  subset: facet({ outputCondition: { type: 'partition', partitions: [{ dimensions: { dt: 1 } }] } }),
};

/** A run that fills `b.visitor` from a column of `a`. With a plan, it is one of a Spark application. */
function write(minute, source, { sql, plan, b, outputFacets, runFacets, flow = 'a -> b' } = {}) {
  const parent = plan && ['app', `app@${minute}`];
  const options = { cols: `b.visitor <- a.${source}`, facets: { b }, parent, runFacets };
  const event = t.done(plan ? `app.${plan}.b` : 'load', minute, flow, options);
  event.outputs[0].outputFacets = outputFacets;
  if (plan) event.job.facets = { jobType: facet({ integration: 'SPARK' }) };
  return sql ? withSql(event, sql.replaceAll('…', `select ${source} as visitor from a`)) : event;
}

async function stateOf(column = 'b.visitor') {
  await server.parsed();
  if ((await t.tags(column)).includes('pii')) return 'certain';
  return (await t.possibleTags(column)).includes('pii') ? 'possible' : 'gone';
}

const WRITES = [
  ['a write of which nothing is known', {}, 'possible'],
  ['an overwrite', { b: OVERWRITE }, 'gone'],
  ['an overwrite of one partition', { b: OVERWRITE, outputFacets: PARTITION }, 'certain'],
  ['an overwrite that reads the table itself', { b: OVERWRITE, flow: 'a b -> b' }, 'possible'],
  ['a view', { b: { datasetType: { datasetType: 'VIEW' } } }, 'gone'],
  ['an insert', { sql: 'insert into b (visitor) …' }, 'certain'],
  ['a truncate and an insert', { sql: 'truncate table b; insert into b (visitor) …' }, 'gone'],
  ['a dbt table', { b: dbt('table') }, 'gone'],
  ['an incremental model', { b: dbt('incremental') }, 'certain'],
  ['a full refresh', { b: dbt('incremental'), runFacets: FULL_REFRESH }, 'gone'],
  [
    'a model that refuses a full refresh',
    { b: dbt('incremental', { full_refresh: false }), runFacets: FULL_REFRESH },
    'certain',
  ],
  ['a snapshot', { b: dbt('snapshot'), runFacets: FULL_REFRESH }, 'certain'],
  ['a custom materialization', { b: dbt('insert_by_period') }, 'possible'],
  ["Spark's append", { plan: 'append_data' }, 'certain'],
  ["Spark's dynamic overwrite", { plan: 'overwrite_partitions_dynamic', b: OVERWRITE }, 'certain'],
  ["Iceberg's merge, which Spark reports as an overwrite", { plan: 'replace_data', b: OVERWRITE }, 'certain'],
  ["Spark's overwrite of files", { plan: 'execute_insert_into_hadoop_fs_relation_command', b: OVERWRITE }, 'gone'],
];

describe('the tag of an edge that has ended', () => {
  test.each(WRITES)('after %s', async (_, options, expected) => {
    await t.send(write(20, 'nickname', options), write(10, 'email', options));
    await t.tag('a.email', 'pii');
    expect(await stateOf()).toBe(expected);
  });

  test('travels on, gives no owner, and goes with a later overwrite by any job', async () => {
    const options = { b: dbt('incremental') };
    await t.send(write(10, 'email', options), t.done('copy', 11, 'b -> c', { cols: 'c.x <- b.visitor' }));
    await t.tag('a.email', 'pii');
    await t.own('a.email', 'team:crm');
    await t.send(write(20, 'nickname', options), write(30, 'nickname', options));
    expect([await stateOf('c.x'), await t.owners('c.x')]).toEqual(['certain', []]);
    await t.send(t.done('reset', 40, '-> b', { facets: { b: OVERWRITE } }));
    expect(await stateOf('c.x')).toBe('gone');
  });

  test('follows SQL that arrives after the run has completed', async () => {
    await t.send(write(10, 'email'), write(20, 'nickname'));
    await t.tag('a.email', 'pii');
    await t.send(withSql(t.event('START', 'load', 19, '', { run: 'load@20' }), 'insert into b select nickname from a'));
    expect(await stateOf()).toBe('certain');
  });

  test('stays on a column that a writer stops listing and a scan brings back', async () => {
    const night = (minute, cols, schema) =>
      t.done('load', minute, 'a -> b', { cols, schema, facets: { b: dbt('incremental') } });
    await t.send(
      night(10, 'b.id <- a.id; b.visitor <- a.email', { b: 'id:int visitor:text' }),
      night(20, 'b.id <- a.id', { b: 'id:int' }),
      t.snapshot(30, { b: 'id:int visitor:text' }),
    );
    await t.tag('a.email', 'pii');
    expect(await stateOf()).toBe('certain');
  });

  test('is possible after jobRetire, blind or not, until a steward releases it', async () => {
    await t.send(write(10, 'email'), t.done('dump', 10, 'a -> c'));
    await t.tag('a.email', 'pii');
    await t.retire('load');
    await t.retire('dump');
    expect([await stateOf(), await stateOf('c')]).toEqual(['possible', 'possible']);
    const [{ doubt }] = (await t.read('b.visitor', 'possibleTags { doubt { kind } }')).possibleTags;
    expect(doubt.kind).toBe('OLD_ROWS');
    const query =
      'mutation($assets: [AssetRef!]!) { tagsRelease(assets: $assets, reason: "purged") { errors { code } } }';
    expect((await t.gql(query, { assets: ['b.visitor', 'c'].map(t.ref) })).tagsRelease.errors).toEqual([]);
    expect([await stateOf(), await stateOf('c')]).toEqual(['gone', 'gone']);
  });

  test('stays masked if it was masked', async () => {
    const options = { b: dbt('incremental') };
    await t.send(write(10, 'email:masked', options), write(20, 'nickname', options));
    await t.tag('a.email', 'pii');
    await t.define({ name: 'personal', crossesMasking: true });
    await t.tag('a.email', 'personal');
    expect([await t.tags('b.visitor'), await t.possibleTags('b.visitor')]).toEqual([['personal'], []]);
  });

  test('is not on a column that a scan saw before its job first filled it', async () => {
    await t.send(
      write(10, 'nickname'),
      t.snapshot(15, { a: 'nickname email', b: 'visitor day' }),
      t.done('load', 20, 'a -> b', { cols: 'b.visitor <- a.nickname; b.day <- a.day' }),
    );
    await t.tag('a.email', 'pii');
    expect(await stateOf('b.day')).toBe('gone');
  });
});
