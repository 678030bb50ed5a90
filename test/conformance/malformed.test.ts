import { describe, expect, test } from '@jest/globals';
import { facet } from '../support/facts.js';
import { useServer } from '../support/server.js';
import { DELIVERIES, useScenario } from './scenario.js';

const server = useServer();

const MALFORMED = [{ namespace: 's3://lake', name: '' }, { namespace: 'n' }, { name: 'x' }, { name: 7 }, null, 'a', []];
const withMore = (event, list, ...more) => ({ ...event, [list]: [...event[list], ...more] });

describe.each(DELIVERIES)('delivered %s', (delivery) => {
  const t = useScenario(server, delivery);

  test.each(['inputs', 'outputs'])('malformed %s do not cost the rest of their event', async (list) => {
    await t.send(withMore(t.done('query', 1, 'a -> b', { cols: 'b.x <- a.x' }), list, ...MALFORMED));
    expect([await t.up('b.x'), await t.runs('query')]).toEqual([['a.x'], ['COMPLETED']]);
  });

  test.each(['done', 'jobEvent'])('what lost an input ends no edge, until a whole one comes (%s)', async (kind) => {
    await t.send(
      t[kind]('load', 1, 'a -> b', { cols: 'b.x <- a.x' }),
      withMore(t[kind]('load', 2, 'c -> b', { cols: 'b.x <- c.x' }), 'inputs', MALFORMED[0]),
      t[kind]('load', 4, 'c -> b', { cols: 'b.x <- c.x' }),
    );
    expect([await t.up('b.x', 3), await t.up('b.x')]).toEqual([['a.x', 'c.x'], ['c.x']]);
  });

  test('a run that lost only an output is a full account of the others', async () => {
    await t.send(t.done('load', 1, 'a -> b'), withMore(t.done('load', 2, 'c -> b'), 'outputs', MALFORMED[0]));
    expect(await t.up('b')).toEqual(['c']);
  });

  test('a reader that lost an input still reads what it did', async () => {
    await t.send(t.done('report', 1, 'a ->'), withMore(t.done('report', 2, 'c ->'), 'inputs', MALFORMED[0]));
    expect([(await t.impact('a')).jobs, (await t.impact('c')).jobs]).toEqual([['report'], ['report']]);
  });

  test('a nameless source of a column leaves the other edges, ends none, and casts doubt', async () => {
    const lossy = t.done('load', 2, 'a -> b', { cols: 'b.x <- a.x' });
    lossy.outputs[0].facets.columnLineage.fields.y = { inputFields: [{ namespace: 'n', name: '', field: 'email' }] };
    await t.send(t.snapshot(0, { a: 'x email' }), t.done('load', 1, 'c -> b', { cols: 'b.y <- c.y' }), lossy);
    await t.tag('a.email', 'pii');
    expect([await t.up('b.x'), await t.up('b.y'), await t.possibleTags('b')]).toEqual([['a.x'], ['c.y'], ['pii']]);
  });

  test('a nameless symlink leaves the others', async () => {
    const identifiers = [...MALFORMED, { namespace: t.namespace, name: 'table', type: 'TABLE' }];
    await t.send(t.done('load', 1, 'a -> path', { facets: { path: { symlinks: { identifiers } } } }));
    expect(await t.up('table')).toEqual(['a']);
  });

  test('a complete snapshot that lost a dataset removes none', async () => {
    const lossy = withMore(t.snapshot(2, { a: 'x', c: 'x' }, { complete: true }), 'datasets', { name: '' }, null);
    await t.send(t.snapshot(1, { a: 'x', b: 'x' }, { complete: true }), lossy);
    expect(await t.list('datasets')).toEqual(['a', 'b', 'c']);
  });

  test('a malformed field costs a snapshot neither its dataset nor a column', async () => {
    const lossy = t.snapshot(2, { a: [{ name: 'x' }, { name: '' }] }, { complete: true });
    await t.send(t.snapshot(1, { a: 'x y', b: 'x' }, { complete: true }), lossy);
    expect([await t.list('datasets'), await t.columns('a')]).toEqual([['a'], ['x', 'y']]);
  });

  test('the reply names what was skipped, and its secrets are not stored', async () => {
    const nameless = { namespace: t.namespace, name: '', facets: { source: facet({ password: 'plum-Kettle-41' }) } };
    const event = t.done('load', 1, 'a -> b', { facets: { b: { symlinks: { identifiers: [null] } } } });
    const { text } = await t.post('/api/v1/lineage', withMore(event, 'inputs', nameless));
    expect(JSON.parse(text).warnings).toEqual([
      'Skipped inputs[1]: inputs[1].name must be text that is not empty, but it is "".',
      'Skipped outputs[0].facets.symlinks.identifiers[0]: identifiers[0] must be an object, but it is null.',
    ]);
    const stored = JSON.stringify(
      await t.gql('{ journal { facts(newestFirst: true, first: 1) { nodes { payload } } } }'),
    );
    expect([stored.includes('"source"'), stored.includes('plum-Kettle-41')]).toEqual([true, false]);
  });
});
