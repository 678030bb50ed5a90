import { describe, expect, test } from '@jest/globals';
import { at } from '../support/facts.js';
import { useServer } from '../support/server.js';
import { chain, DELIVERIES, lifecycle, useScenario } from './scenario.js';

const server = useServer();

describe.each(DELIVERIES)('delivered %s', (delivery) => {
  const t = useScenario(server, delivery);

  test('each step of a schema is kept', async () => {
    await t.send(
      t.snapshot(1, { a: 'p:int q:varchar(5)' }),
      t.snapshot(2, { a: 'p:INTEGER q:varchar(5)' }),
      t.snapshot(3, { a: 'q:varchar(5) p:int' }),
      t.snapshot(4, { a: 'q:varchar(50) n:int p:int' }),
      t.snapshot(5, { a: 'q:varchar(5) p:int' }),
    );
    expect(await t.drift()).toEqual([
      '3 COLUMNS_REORDERED a',
      '4 COLUMN_ADDED a.n',
      '4 TYPE_CHANGED a.q',
      '5 COLUMN_REMOVED a.n!',
      '5 TYPE_CHANGED a.q!',
    ]);
    expect(await t.columns('a', 4)).toEqual(['q:varchar(50)', 'n:int', 'p:int']);
  });

  test('partial views are not drift', async () => {
    await t.send(
      t.done('load', 1, '-> b', { schema: { b: 'x:int y:text z:text' } }),
      t.done('load', 2, '-> b', { schema: { b: 'x y' } }),
      t.done('load', 3, '-> b', { schema: { b: '' } }),
      t.event('FAIL', 'load', 4, '-> b', { schema: { b: 'x:int' } }),
      t.done('patch', 5, '-> b', { schema: { b: 'x' } }),
      t.done('read', 6, 'b ->', { schema: { b: 'x y' } }),
      t.done('read', 7, 'b ->', { schema: { b: 'x' } }),
    );
    expect([await t.drift(), await t.columns('b')]).toEqual([[], ['x:int', 'y:text', 'z:text']]);
    await t.send(t.done('load', 8, '-> b', { schema: { b: 'x:int y:text' } }));
    expect(await t.drift()).toEqual(['8 COLUMN_REMOVED b.z!']);
  });

  test('two sources notice one change', async () => {
    await t.send(
      t.snapshot(1, { b: 'x:integer y:text' }),
      t.done('load', 2, '-> b', { schema: { b: 'x:int y:string' } }),
      t.done('load', 3, '-> b', { schema: { b: 'x:long' } }),
      t.snapshot(4, { b: 'x:bigint' }),
    );
    expect(await t.drift()).toEqual(['3 COLUMN_REMOVED b.y!', '3 TYPE_CHANGED b.x']);
  });

  test('drift names what it broke, even after the repair', async () => {
    await t.send(
      t.snapshot(0, { a: 'x k' }),
      ...chain(t),
      t.snapshot(2, { a: 'k' }),
      t.done('ab', 3, 'a -> b', { cols: 'b.x <- a.k' }),
    );
    const { drift: found } = await t.gql(
      `query($filter: DriftFilter) { drift(filter: $filter) { nodes { kind impact { columns { totalCount } } } } }`,
      { filter: { namespace: t.namespace, breaking: true } },
    );
    expect(found.nodes).toEqual([{ kind: 'COLUMN_REMOVED', impact: { columns: { totalCount: 2 } } }]);
    expect(await t.columns('a')).toEqual(['k']);
  });

  test('only a complete snapshot removes datasets, and they come back whole', async () => {
    const complete = { complete: { prefix: 'db_' } };
    await t.send(
      t.snapshot(1, { db_a: 'x', db_b: 'x' }, complete),
      t.done('load', 1, '-> other'),
      t.snapshot(2, { db_a: 'x' }),
    );
    await t.tag('db_b.x', 'pii');
    expect((await t.post('/api/v1/snapshots', t.snapshot(3, {}, complete))).status).toBe(400);
    await t.send(t.snapshot(4, { db_a: 'x' }, complete), t.done('late', 3, '-> db_b'));
    expect([await t.list('datasets'), await t.list('columns', { tag: 'pii' })]).toEqual([['db_a', 'other'], []]);
    await t.send(t.snapshot(5, { db_a: 'x', db_b: 'x' }, complete));
    expect(await t.list('columns', { tag: 'pii' })).toEqual(['db_b.x']);
    expect(await t.drift()).toEqual(['4 DATASET_REMOVED db_b!', '5 DATASET_RESTORED db_b']);
  });

  test('dropping and recreating a table within one application is no drift', async () => {
    const parent = ['app', 'p'];
    await t.send(
      t.done('make', 1, '-> b', { schema: { b: 'x:int' } }),
      t.event('START', 'app', 2, '', { run: 'p' }),
      t.done('drop', 3, '-> b', { parent, facets: { b: lifecycle('DROP') } }),
    );
    expect(await t.drift()).toEqual([]);
    await t.send(t.done('make', 4, '-> b', { parent, schema: { b: 'x:int' } }), t.done('app', 5, '', { run: 'p' }));
    expect([await t.drift(), await t.list('datasets')]).toEqual([[], ['b']]);
  });

  test('a renamed source column keeps its tag, though it is only ever an input', async () => {
    await t.send(t.done('stage', 1, 'a -> b', { schema: { a: 'id:int phone:text' }, cols: 'b.call <- a.phone' }));
    await t.tag('a.phone', 'pii');
    await t.send(t.done('stage', 2, 'a -> b', { schema: { a: 'id:int mobile:text' }, cols: 'b.call <- a.mobile' }));
    expect([await t.up('b.call'), await t.tags('b.call'), await t.tags('a.id')]).toEqual([['a.mobile'], ['pii'], []]);
  });

  test('a tag passes through a dropped temporary table', async () => {
    await t.send(...chain(t), t.done('clean', 2, '-> b', { facets: { b: lifecycle('DROP') } }));
    await t.tag('a.x', 'pii');
    expect([await t.list('datasets'), await t.list('columns', { tag: 'pii' })]).toEqual([
      ['a', 'c'],
      ['a.x', 'c.x'],
    ]);
    expect(Date.parse((await t.read('b', 'removedAt')).removedAt)).toEqual(Date.parse(at(2)));
  });
});
