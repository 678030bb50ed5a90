import { describe, expect, test } from '@jest/globals';
import { useServer } from '../support/server.js';
import { chain, DELIVERIES, ownersFacet, tagsFacet, useScenario } from './scenario.js';

const server = useServer();

describe.each(DELIVERIES)('delivered %s', (delivery) => {
  const t = useScenario(server, delivery);

  test('the past keeps its edges, tags and owners', async () => {
    const declare = (minute, facets) => t.datasetEvent('b', minute, { facets: { b: facets } });
    const build = (minute, source) => t.done('build', minute, `${source} -> out`, { cols: `out.v <- ${source}.x` });
    await t.send(
      build(1, 'b'),
      declare(2, { ...tagsFacet(['pii', 'true', 'x']), ...ownersFacet('team:red') }),
      build(3, 'b'),
      build(4, 'c'),
      build(5, 'b'),
      declare(6, tagsFacet()),
      build(7, 'b'),
    );
    const minutes = [1, 2, 3, 4, 5, 6];
    expect(await Promise.all(minutes.map((m) => t.up('out.v', m)))).toEqual([
      ['b.x'],
      ['b.x'],
      ['b.x'],
      ['c.x'],
      ['b.x'],
      ['b.x'],
    ]);
    expect(await Promise.all(minutes.map((m) => t.tags('out.v', m)))).toEqual([[], ['pii'], ['pii'], [], ['pii'], []]);
    expect([await t.owners('out.v', 3), await t.owners('out.v', 4)]).toEqual([['team:red'], []]);
    expect(await t.read('out', 'name', 0)).toBeNull();
    expect((await t.lineage('out.v', 'UPSTREAM', { since: 0 })).names).toEqual(['b.x', 'c.x']);
    expect((await t.lineage('out.v', 'UPSTREAM', { since: 6 })).names).toEqual(['b.x']);
  });

  test("today's command does not rewrite the past", async () => {
    await t.send(...chain(t));
    await t.tag('a.x', 'pii');
    await t.retire('bc');
    expect([await t.tags('b.x', 5), await t.down('a.x', 5), await t.down('a.x')]).toEqual([
      [],
      ['b.x', 'c.x'],
      ['b.x'],
    ]);
  });
});
