import { describe, expect, test } from '@jest/globals';
import { facet } from '../support/facts.js';
import { useServer } from '../support/server.js';
import { DELIVERIES, lifecycle, useScenario } from './scenario.js';

const server = useServer();

describe.each(DELIVERIES)('delivered %s', (delivery) => {
  const t = useScenario(server, delivery);

  test('a late symlink joins two graphs', async () => {
    await t.send(
      t.done('write', 1, 'a -> path', { cols: 'path.x <- a.x' }),
      t.done('read', 2, 'table -> b', { cols: 'b.y <- table.x' }),
    );
    await t.tag('a.x', 'pii');
    await t.tag('path.x', 'eu');
    const { id } = await t.read('path', 'id');
    const symlinks = { identifiers: [{ namespace: t.namespace, name: 'table', type: 'TABLE' }] };
    await t.send(t.datasetEvent('path', 3, { facets: { path: { symlinks } } }));
    expect([await t.list('datasets'), await t.down('a'), await t.tags('b.y')]).toEqual([
      ['a', 'b', 'table'],
      ['b', 'table'],
      ['eu', 'pii'],
    ]);
    expect(await t.up({ id })).toEqual(['a']);
    await t.send(
      t.datasetEvent('path', 4, {
        facets: { path: { symlinks: { identifiers: [{ ...symlinks.identifiers[0], name: 'newer' }] } } },
      }),
    );
    expect([await t.list('datasets'), await t.down('table')]).toEqual([['a', 'b', 'newer'], ['b']]);
  });

  test('letter case does not split a column', async () => {
    await t.send(
      t.snapshot(1, { a: 'UserId', c: 'key KEY' }),
      t.done('load', 2, 'a c -> b', { cols: 'b.y <- a.userid; b.z <- c.key' }),
    );
    await t.tag(['a.UserId', 'c.KEY'], 'pii');
    expect(await t.columns('a')).toEqual(['UserId']);
    expect(await t.list('columns', { tag: 'pii' })).toEqual(['a.UserId', 'b.y', 'c.KEY']);
  });

  test('quotes do not split a table', async () => {
    await t.send(
      t.done('dbt', 1, 'a -> Feed', { cols: 'Feed.x <- a.x' }),
      t.done('spark', 2, '"Feed" -> b', { cols: 'b.y <- "Feed".x' }),
    );
    await t.tag('a.x', 'pii');
    expect([await t.list('datasets'), await t.tags('b.y'), await t.tags('"Feed".x')]).toEqual([
      ['Feed', 'a', 'b'],
      ['pii'],
      ['pii'],
    ]);
  });

  test('a new query plan is still the same Spark application', async () => {
    const jobType = facet({ processingType: 'BATCH', integration: 'SPARK', jobType: 'SQL_JOB' });
    const write = (name, minute, flow, cols) => {
      const event = t.done(name, minute, flow, { cols, parent: ['app', `app@${minute}`] });
      return { ...event, job: { ...event.job, facets: { jobType } } };
    };
    await t.send(
      write('app_insert_b', 1, 'a -> b', 'b.x <- a.x'),
      write('app_adaptive_plan_b', 2, 'c -> b', 'b.x <- c.x'),
    );
    expect([await t.up('b'), await t.up('b.x')]).toEqual([['c'], ['c.x']]);
  });

  test('a renamed table keeps its tags and owners', async () => {
    const previousIdentifier = { namespace: t.namespace, name: 'old' };
    await t.send(
      t.done('load', 1, 'a -> old', { cols: 'old.x <- a.x', schema: { old: 'x:int' } }),
      t.done('ddl', 2, '-> new', { facets: { new: lifecycle('RENAME', { previousIdentifier }) } }),
    );
    await t.tag('a.x', 'pii');
    await t.own('old', 'team:red');
    expect([await t.list('datasets'), await t.tags('new.x'), await t.owners('new')]).toEqual([
      ['a', 'new'],
      ['pii'],
      ['team:red'],
    ]);
  });

  test('nested fields are columns', async () => {
    const home = {
      name: 'home',
      type: 'struct',
      fields: [
        { name: 'street', type: 'text' },
        { name: 'country', type: 'text' },
      ],
    };
    await t.send(
      t.snapshot(1, { a: [home] }),
      t.done('load', 2, 'a -> b', {
        cols: 'b.street <- a.home.street; b.country <- a.home.country; b.whole <- a.home',
      }),
    );
    await t.tag('a.home.street', 'pii');
    await t.tag('a.home', 'eu');
    expect([await t.tags('b.street'), await t.tags('b.country'), await t.tags('b.whole')]).toEqual([
      ['eu', 'pii'],
      ['eu'],
      ['eu', 'pii'],
    ]);
    await t.send(t.done('copy', 3, 'a -> c', { cols: 'c.home <- a.home', schema: { c: [home] } }));
    expect([await t.tags('c.home.street'), await t.tags('c.home.country')]).toEqual([['eu', 'pii'], ['eu']]);
  });
});
