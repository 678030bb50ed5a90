import { describe, expect, test } from '@jest/globals';
import { useServer } from '../support/server.js';
import { chain, DELIVERIES, useScenario } from './scenario.js';

const TAG_KINDS = ['TAG_ADDED', 'TAG_REMOVED'];

const server = useServer();

describe.each(DELIVERIES)('delivered %s', (delivery) => {
  const t = useScenario(server, delivery);

  test('one change for each asset whose effective tags changed', async () => {
    await t.send(...chain(t));
    await t.tag('b.x', 'pii');
    const first = await t.changes(null, TAG_KINDS);
    expect(first.entries).toEqual(['b', 'b.x', 'c', 'c.x'].map((name) => `TAG_ADDED ${name} pii`).toSorted());
    await t.tag('a.x', 'pii');
    const second = await t.changes(first.cursor, TAG_KINDS);
    expect(second.entries).toEqual(['TAG_ADDED a pii', 'TAG_ADDED a.x pii']);
    await t.untag('a.x', 'pii');
    expect((await t.changes(second.cursor, TAG_KINDS)).entries).toEqual(['TAG_REMOVED a pii', 'TAG_REMOVED a.x pii']);
  });

  test('a repeated run changes nothing', async () => {
    await t.send(...chain(t));
    await t.tag('a.x', 'pii');
    const { cursor } = await t.changes();
    await t.send(...chain(t), ...chain(t, 2), ...chain(t, 3));
    expect((await t.changes(cursor)).entries).toEqual([]);
    expect(await t.runs('ab')).toHaveLength(3);
  });

  test('concurrent writers lose nothing', async () => {
    await t.send(t.datasetEvent('hub', 0, { schema: { hub: 'x' } }));
    const numbers = Array.from({ length: 30 }, (_, i) => i + 10);
    await Promise.all(
      numbers.flatMap((n) => [
        t.sendOne(t.done(`j${n}`, 1, `hub -> o${n}`, { cols: `o${n}.x <- hub.x` })),
        t.tag('hub.x', `t${n}`),
      ]),
    );
    expect(await t.tags('o39.x')).toEqual(numbers.map((n) => `t${n}`));
    expect((await t.changes(null, TAG_KINDS)).entries).toHaveLength(30 * 31 * 2);
  });
});
