import { describe, expect, test } from '@jest/globals';
import { facet } from '../support/facts.js';
import { useServer } from '../support/server.js';
import { DELIVERIES, useScenario } from './scenario.js';

const server = useServer();

describe.each(DELIVERIES)('delivered %s', (delivery) => {
  const t = useScenario(server, delivery);

  test('names are opaque', async () => {
    const n = t.namespace;
    const inputs = [
      [`${n}:q`, 'r'],
      [n, 'q:r'],
      [n, 'a%2Fb'],
      [n, 'a/b'],
      [n, '在庫 größe'],
      [n, `${'n'.repeat(9000)}1`],
      [n, `${'n'.repeat(9000)}2`],
    ].map(([namespace, name]) => ({ namespace, name }));
    const columns = ['sum(x)', "it's `a`, $b", '__proto__', 'constructor', 'nul\u0000l'];
    const fields = Object.fromEntries(columns.map((name) => [name, { inputFields: [{ ...inputs[0], field: 'x' }] }]));
    const outputs = [{ namespace: n, name: 'b', facets: { columnLineage: facet({ fields }) } }];
    await t.send({ ...t.done('run:a/b#1', 1), inputs, outputs });
    expect(await t.up('b')).toEqual(inputs.map(({ name }): string => name).toSorted());
    expect((await t.columns('b')).toSorted()).toEqual(columns.toSorted());
  });

  test('nearly valid events are taken', async () => {
    const odd = [
      { schemaURL: undefined, producer: 'home made' },
      { eventTime: '2025-01-01T00:02:00.123456' },
      { eventTime: '2025-01-01T05:33:00.123456789+05:30[Asia/Kolkata]' },
      { run: { runId: 'not-a-uuid', facets: null } },
      { eventType: 'complete' },
      {
        outputs: [
          {
            namespace: t.namespace,
            name: 'b',
            facets: { schema: { fields: 'oops' }, columnLineage: {}, probe: { n: 1 } },
          },
        ],
      },
    ];
    await t.send(...odd.map((change, i) => ({ ...t.done('load', i + 1, 'a -> b'), ...change })));
    expect(await t.runs('load')).toEqual(odd.map(() => 'COMPLETED'));
    expect((await t.read('b', 'facets')).facets.probe).toEqual({ n: 1 });
  });

  test('microseconds decide which run is later', async () => {
    const run = (source, eventTime) => ({ ...t.done('load', 1, `${source} -> b`, { run: source }), eventTime });
    await t.send(
      run('a', '2025-01-01T00:00:00.000100Z'),
      run('c', '2025-01-01T01:00:00.0002+01:00'),
      run('d', '2025-01-01T00:00:00Z'),
    );
    expect(await t.up('b')).toEqual(['c']);
  });

  test('a bad event is refused by name, and does not hurt its batch', async () => {
    const good = t.done('load', 1, 'a -> b');
    for (const [change, field] of [
      [{ eventTime: 'soon' }, /eventTime/],
      [{ eventTime: '2999-01-01T00:00:00Z' }, /eventTime/],
      [{ job: { namespace: 'n' } }, /name/],
    ] as const) {
      const { status, text } = await t.post('/api/v1/lineage', { ...good, ...change });
      expect(status).toEqual(400);
      expect(text).toMatch(field);
    }
    expect(await t.list('datasets')).toEqual([]);
    const reply = JSON.parse((await t.post('/api/v1/lineage/batch', [{ ...good, eventTime: 'soon' }, good])).text);
    expect([reply.status, reply.summary.successful, reply.failed_events[0].index]).toEqual(['partial_success', 1, 0]);
    expect(await t.up('b')).toEqual(['a']);
  });
});
