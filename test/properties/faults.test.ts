// The smallest form of each fault that generated histories have shown.
import { describe, expect, test } from '@jest/globals';
import { DELIVERIES, lifecycle, tagsFacet, useScenario } from '../conformance/scenario.js';
import { at } from '../support/facts.js';
import { useServer } from '../support/server.js';

const server = useServer();
const struct = (...names) => [{ name: 's', type: 'struct', fields: names.map((name) => ({ name, type: 'text' })) }];
const pii = (dataset, field) => ({ [dataset]: tagsFacet(['pii', 'true', field]) });

describe.each(DELIVERIES)('delivered %s', (delivery) => {
  const t = useScenario(server, delivery);
  const symlink = (from, name, type = 'TABLE') => ({
    facets: { [from]: { symlinks: { identifiers: [{ namespace: t.namespace, name, type }] } } },
  });

  test('a struct that only lineage names covers its fields', async () => {
    await t.send(t.done('load', 1, 'a -> b', { cols: 'b.s <- a.x; b.s.u <- a.y', facets: pii('a', 'x') }));
    expect(await t.tags('b.s.u')).toEqual(['pii']);
  });

  test('a field without a counterpart does not reach the fields that have one', async () => {
    const schema = { a: struct('city', 'ssn'), b: struct('city', 'other') };
    await t.send(t.done('load', 1, 'a -> b', { cols: 'b.s <- a.s', schema, facets: pii('a', 's.ssn') }));
    expect(await t.list('columns', { tag: 'pii' })).toEqual(['a.s.ssn', 'b.s', 'b.s.other']);
  });

  test('a field flows into the whole target until its counterpart appears', async () => {
    await t.send(
      t.done('load', 1, 'a -> b', { cols: 'b.s <- a.s', schema: { a: struct('ssn') }, facets: pii('a', 's.ssn') }),
      t.snapshot(3, { b: struct('ssn') }),
    );
    expect([await t.tags('b.s', 2), await t.tags('b.s'), await t.tags('b.s.ssn')]).toEqual([['pii'], [], ['pii']]);
  });

  test('a struct reached its deepest fields before the struct in between was named', async () => {
    await t.send(
      t.done('load', 1, 'a -> b', { cols: 'b.x <- a.s.w.u', facets: pii('a', 's') }),
      t.done('copy', 3, 'a -> c', { cols: 'c.x <- a.s.w' }),
    );
    const { impact } = await t.gql(
      'query($of: AssetRef!, $asOf: DateTime) { impact(of: $of, asOf: $asOf) { columns { nodes { column { name } } } } }',
      { of: t.ref('a.s'), asOf: at(2) },
    );
    expect(impact.columns.nodes).toEqual([{ column: { name: 'x' } }]);
  });

  test('a write without types tells of a likely rename as suspected', async () => {
    const write = (minute, b) => t.done('load', minute, '-> b', { schema: { b } });
    await t.send(write(1, 'id phone'), write(2, 'id mobile'));
    expect(await t.drift()).toEqual(['2 COLUMN_ADDED b.mobile', '2 RENAME_SUSPECTED b.phone!']);
  });

  test('a scan that repeats itself does not hide a rename that a reader met first', async () => {
    await t.send(
      t.snapshot(1, { a: 'id:int phone:text' }),
      t.done('read', 2, 'a ->', { schema: { a: 'mobile:text' }, facets: pii('a', 'phone') }),
      t.snapshot(3, { a: 'id:int phone:text' }),
      t.snapshot(4, { a: 'id:int mobile:text' }),
    );
    expect(await t.tags('a.mobile')).toEqual(['pii']);
  });

  test('a snapshot lacks only the columns that it lists under no name of the dataset', async () => {
    await t.send(
      t.datasetEvent('path', 1, symlink('path', 'table')),
      t.snapshot(2, { path: 'x y', table: 'x z' }),
      t.snapshot(3, { table: 'x z' }),
      t.snapshot(4, { path: 'x y', table: 'x z' }),
    );
    const columns = await Promise.all([2, 3, 4].map(async (minute) => (await t.columns('table', minute)).toSorted()));
    expect(columns.map((names) => names.join(' '))).toEqual(['x y z', 'x z', 'x y z']);
  });

  test('a column first named after its dataset was dropped is removed too', async () => {
    await t.send(
      t.done('clean', 1, '-> b', { facets: { b: lifecycle('DROP') } }),
      t.done('load', 2, 'b -> c', { cols: 'c.x <- b.x' }),
    );
    expect(Date.parse((await t.read('b.x', 'removedAt')).removedAt)).toBe(Date.parse(at(1)));
  });

  test('a write that fails after all does not bring a dropped dataset back', async () => {
    await t.send(
      t.done('load', 1, '-> b'),
      t.done('clean', 2, '-> b', { facets: { b: lifecycle('DROP') } }),
      t.done('load', 3, '-> b', { run: 'r' }),
      t.event('FAIL', 'load', 4, '', { run: 'r' }),
    );
    expect([await t.list('datasets'), await t.drift()]).toEqual([[], ['2 DATASET_REMOVED b!']]);
  });

  test('the name that an unlink sets free is told its tags', async () => {
    const { facets } = symlink('path', 'table');
    await t.send(t.datasetEvent('path', 1, { facets: { path: { ...facets.path, ...pii('path', 'x').path } } }));
    const { cursor } = await t.changes();
    const [dataset, from] = ['path', 'table'].map((name) => ({ namespace: t.namespace, name }));
    await t.gql(
      'mutation($dataset: DatasetRef!, $from: DatasetRef!) { datasetsUnlink(dataset: $dataset, from: $from) { __typename } }',
      { dataset, from },
    );
    expect((await t.changes(cursor, ['TAG_ADDED'])).entries).toEqual(['TAG_ADDED path pii', 'TAG_ADDED path.x pii']);
  });
});
