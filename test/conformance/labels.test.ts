import { describe, expect, test } from '@jest/globals';
import { useServer } from '../support/server.js';
import { chain, DELIVERIES, lifecycle, ownersFacet, tagsFacet, useScenario } from './scenario.js';

const server = useServer();

describe.each(DELIVERIES)('delivered %s', (delivery) => {
  const t = useScenario(server, delivery);

  test('a tag follows values, not masks or filters', async () => {
    const cols =
      'b.copy <- a.x; b.sum <- a.x:sum; b.old <- a.x:untyped; b.both <- a.x:both; b.hash <- a.x:masked; b.kept <- a.x:filter';
    const event = t.done('load', 1, 'a -> b', { cols: `${cols}; b.legacy <- a.x:untyped` });
    event.outputs[0].facets.columnLineage.fields.legacy.transformationType = 'MASKED';
    await t.send(event);
    await t.tag('a.x', 'PII');
    expect(await t.list('columns', { tag: 'pii' })).toEqual(['a.x', 'b.both', 'b.copy', 'b.old', 'b.sum']);
    expect(await t.tags('b')).toEqual(['pii']);
  });

  test('a tag goes with its last origin', async () => {
    await t.send(...chain(t), t.done('ec', 1, 'e -> c', { cols: 'c.x <- e.x' }));
    await t.tag(['a.x', 'e.x'], 'pii');
    expect(await t.why('c.x', 'pii')).toEqual({ inherited: true, origins: ['a.x', 'e.x'], path: ['e.x>c.x'] });
    await t.untag('e.x', 'pii');
    expect(await t.why('c.x', 'pii')).toEqual({ inherited: true, origins: ['a.x'], path: ['a.x>b.x', 'b.x>c.x'] });
    await t.untag('a.x', 'pii');
    expect(await t.list('columns', { tag: 'pii' })).toEqual([]);
  });

  test('a tag comes and goes with an edge', async () => {
    await t.send(t.datasetEvent('a', 0, { schema: { a: 'x k' } }));
    await t.tag('a.x', 'pii');
    await t.send(...chain(t));
    expect(await t.tags('c.x')).toEqual(['pii']);
    await t.send(t.done('ab', 2, 'a -> b', { cols: 'b.x <- a.x:masked' }));
    expect(await t.list('columns', { tag: 'pii' })).toEqual(['a.x']);
  });

  test('a cycle cannot sustain a tag or an owner', async () => {
    await t.send(
      ...chain(t),
      t.done('cb', 1, 'c -> b', { cols: 'b.x <- c.x' }),
      t.done('cc', 1, 'c -> c', { cols: 'c.x <- c.x' }),
    );
    await t.tag('a.x', 'pii');
    await t.own('a.x', 'team:red');
    expect([await t.down('b.x'), await t.tags('c.x'), await t.owners('c.x')]).toEqual([['c.x'], ['pii'], ['team:red']]);
    await t.retire('ab');
    expect([await t.tags('b.x'), await t.tags('c.x'), await t.owners('c.x')]).toEqual([[], [], []]);
  });

  test('a block stops one tag at one column', async () => {
    await t.send(...chain(t));
    await t.tag('a.x', 'pii');
    await t.tag('a.x', 'eu');
    await t.block('b.x', 'pii');
    expect([await t.tags('b.x'), await t.tags('c.x')]).toEqual([['eu'], ['eu']]);
    await t.unblock('b.x', 'pii');
    expect(await t.tags('c.x')).toEqual(['eu', 'pii']);
  });

  test('each tag has its own rule, and changing it takes effect', async () => {
    const name = `${t.namespace}-rule`;
    await t.send(
      t.done('ab', 1, 'a -> b', { cols: 'b.x <- a.x' }),
      t.done('bc', 1, 'b -> c', { cols: 'c.hash <- b.x:masked; c.kept <- b.x:filter' }),
    );
    await t.tag('b.x', name);
    for (const [rule, expected] of [
      [{ crossesMasking: true }, ['b.x', 'c.hash']],
      [{ crossesIndirect: true }, ['b.x', 'c.kept']],
      [{ flow: 'UPSTREAM' }, ['a.x', 'b.x']],
      [{ flow: 'NONE' }, ['b.x']],
    ] as const) {
      await t.define({ name, ...rule });
      expect(await t.list('columns', { tag: name })).toEqual(expected);
    }
  });

  test("a dataset's tag covers its columns, later ones too", async () => {
    await t.send(...chain(t));
    await t.tag('a', 'confidential');
    await t.send(t.done('ad', 2, 'a -> d', { cols: 'd.n <- a.fresh' }));
    expect(await t.list('columns', { tag: 'confidential' })).toEqual(['a.fresh', 'a.x', 'b.x', 'c.x', 'd.n']);
  });

  test('past a job without column lineage a tag is possible, not lost', async () => {
    await t.send(
      ...chain(t),
      t.done('blind', 1, 'c -> d', { schema: { d: 'x' } }),
      t.done('de', 1, 'd -> e', { cols: 'e.x <- d.x' }),
    );
    await t.tag('a.x', 'pii');
    expect([await t.tags('d'), await t.possibleTags('d'), await t.possibleTags('e')]).toEqual([[], ['pii'], ['pii']]);
    await t.send(t.done('blind', 2, 'c -> d', { cols: 'd.x <- c.k', facets: { d: lifecycle('OVERWRITE') } }));
    expect(await t.possibleTags('e')).toEqual([]);
  });

  test('column lineage that leaves an input out is blind for that input', async () => {
    await t.send(t.done('load', 1, 'a c -> b', { cols: 'b.y <- a.x', schema: { c: 'ssn' } }));
    await t.tag('c.ssn', 'pii');
    expect([await t.possibleTags('b'), (await t.impact('c.ssn')).datasets]).toEqual([['pii'], ['b?']]);
  });

  test('the nearest owner wins', async () => {
    await t.send(...chain(t), t.done('mix', 1, 'a c f -> d', { cols: 'd.x <- c.x a.x:masked f.x:filter' }));
    await t.own('a', 'team:red');
    await t.own('f', 'team:grey');
    expect(await t.owners('d.x')).toEqual(['team:red']);
    await t.own('b.x', 'team:blue');
    expect([await t.owners('c.x'), await t.owners('d')]).toEqual([['team:blue'], ['team:blue', 'team:red']]);
    await t.disown('b.x', 'team:blue');
    expect(await t.owners('d.x')).toEqual(['team:red']);
  });

  test('a source replaces only its own declarations', async () => {
    const load = (minute, facets) => t.done('load', minute, '-> b', { schema: { b: 'y' }, facets: { b: facets } });
    await t.send(
      load(1, {
        ...tagsFacet(['raw', 'true', 'y'], ['pii', 'true', 'y'], ['phi', 'false', 'y']),
        ...ownersFacet('team:red'),
      }),
    );
    await t.tag('b.y', 'pii');
    await t.own('b', 'team:blue');
    await t.send(load(2, {}));
    expect([await t.tags('b.y'), await t.owners('b')]).toEqual([
      ['pii', 'raw'],
      ['team:blue', 'team:red'],
    ]);
    await t.send(load(3, { ...tagsFacet(['Tier', 'Gold', 'y']), ...ownersFacet() }));
    expect([await t.tags('b.y'), await t.owners('b')]).toEqual([['pii', 'tier:gold'], ['team:blue']]);
  });

  test('a command with an unknown asset changes nothing', async () => {
    await t.send(...chain(t));
    await expect(t.tag(['a.x', 'a.typo'], 'pii')).rejects.toThrow(/UserError.*typo/);
    expect(await t.tags('a.x')).toEqual([]);
  });

  test('removing an inherited tag is refused, not ignored', async () => {
    await t.send(...chain(t));
    await t.tag('a.x', 'pii');
    await expect(t.untag('c.x', 'pii')).rejects.toThrow(/UserError/);
  });
});
