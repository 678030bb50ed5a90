// Which test results and failed runs still count.
import { describe, expect, test } from '@jest/globals';
import { DELIVERIES, useScenario } from '../../conformance/scenario.js';
import { facet } from '../../support/facts.js';
import { tested } from '../../support/governance.js';
import { useServer } from '../../support/server.js';

const server = useServer();
const DAY = 1440;

describe.each(DELIVERIES)('delivered %s', (delivery) => {
  const t = useScenario(server, delivery);
  const health = async (name, minute?) => (await t.read(name, 'health { status }', minute)).health.status;
  const check = (minute, assertions, job = 'check') =>
    t.done(job, minute, 'b ->', { facets: { b: tested(...assertions) } });
  const named = (results) => Object.entries(results).map(([name, success]) => ({ name, assertion: name, success }));

  test('a failed test stands until it runs again itself, for health, preflight and root cause alike', async () => {
    await t.send(
      t.done('load', 1, 'a -> b'),
      t.done('report', 1, 'b -> c'),
      check(2, named({ unique_id: false, has_total: true })),
      check(3, named({ has_total: true })),
      check(4, named({ has_total: true })),
    );
    const ask = `{ preflight(job: { namespace: "${t.namespace}", name: "report" }) { ok }
      rootCause(of: { namespace: "${t.namespace}", name: "c" }) { causes { incident { kind } } } }`;
    expect([await health('b'), await t.gql(ask)]).toEqual([
      'FAILING',
      { preflight: { ok: false }, rootCause: { causes: [{ incident: { kind: 'TEST_FAILED' } }] } },
    ]);
    await t.send(check(5, named({ unique_id: true })));
    expect([await health('b', 4), await health('b'), (await t.gql(ask)).preflight.ok]).toEqual([
      'FAILING',
      'HEALTHY',
      true,
    ]);
  });

  test('tests with no name are told apart by their settings, and may be tuned', async () => {
    const range = (max, success) => ({ assertion: 'between', column: 'x', params: { max }, success });
    await t.send(
      check(1, [range(10, false), range(99, true)]),
      check(2, [range(99, true)]),
      check(3, [range(50, true)], 'other_suite'),
      check(4, [range(20, true), range(99, true)]),
    );
    expect([await health('b', 2), await health('b', 3), await health('b')]).toEqual(['FAILING', 'FAILING', 'HEALTHY']);
  });

  test('a test that its job starts to name is the same test', async () => {
    const notNull = (success, name?) => [{ assertion: 'not_null', column: 'x', name, success }];
    await t.send(
      check(1, notNull(false)),
      check(2, notNull(true, 'other'), 'other_suite'),
      check(3, notNull(true, 'not_null_b_x')),
    );
    expect([await health('b', 2), await health('b')]).toEqual(['FAILING', 'HEALTHY']);
  });

  test("Great Expectations' own facet counts, past a malformed assertion", async () => {
    const assertions = [
      { expectationType: 'odd' },
      { expectationType: 'expect_column_values_to_be_unique', success: false },
    ];
    await t.send(t.done('suite', 1, 'b ->', { facets: { b: { greatExpectations_assertions: { assertions } } } }));
    expect(await health('b')).toBe('FAILING');
  });

  test('a failure that no longer runs lapses into not knowing, and deleting the facet ends it', async () => {
    await t.send(
      check(0, named({ gone: false, kept: true })),
      check(30 * DAY, named({ kept: true })),
      check(40 * DAY, named({ kept: true })),
      t.done('check', 41 * DAY, 'b ->', { facets: { b: { dataQualityAssertions: { _deleted: true } } } }),
      check(42 * DAY, named({ kept: true })),
    );
    expect([await health('b', 39 * DAY), await health('b', 40 * DAY), await health('b')]).toEqual([
      'FAILING',
      'UNKNOWN',
      'HEALTHY',
    ]);
  });

  function instance(type, flow, night, minute, index?) {
    const runFacets = index === undefined ? {} : { airflow: facet({ taskInstance: { map_index: index } }) };
    const options = { run: `${flow}@${minute}`, parent: ['nightly', `dag@${night}`], runFacets };
    return [
      t.event('START', 'nightly.copy', minute, flow, options),
      t.event(type, 'nightly.copy', minute + 1, '', options),
    ];
  }
  const firstNight = () => [...instance('COMPLETE', 'n -> north', 1, 1), ...instance('COMPLETE', 's -> south', 1, 3)];
  const both = async (minute?) => [await health('north', minute), await health('south', minute)];

  test.each(['n -> north', 'n ->', ''].flatMap((flow) => [10, 20, 30].map((minute) => [flow, minute] as const)))(
    'an instance of a mapped task that names "%s" and fails at %d fails its own table alone',
    async (flow, minute) => {
      await t.send(
        ...firstNight(),
        ...instance('FAIL', flow, 2, minute),
        ...instance('COMPLETE', 's -> south', 2, 20),
        ...instance('COMPLETE', 'n -> north', 2, 40),
      );
      expect([await both(35), await both()]).toEqual([
        ['FAILING', 'HEALTHY'],
        ['HEALTHY', 'HEALTHY'],
      ]);
    },
  );

  test("the next night's instances for other tables do not make a failure good", async () => {
    await t.send(
      ...firstNight(),
      ...instance('FAIL', '', 2, 10),
      ...instance('COMPLETE', 's -> south', 2, 12),
      ...instance('COMPLETE', 's -> south', 3, 20),
      ...instance('COMPLETE', 's -> south', 4, 30),
      ...instance('COMPLETE', 'n -> north', 4, 40),
    );
    expect([await both(35), await both()]).toEqual([
      ['FAILING', 'HEALTHY'],
      ['HEALTHY', 'HEALTHY'],
    ]);
  });

  test('where instances share a table, only a retry or the next night makes a failure good', async () => {
    await t.send(
      ...instance('FAIL', 'a -> b', 1, 1, 0),
      ...instance('COMPLETE', 'a -> b', 1, 3, 1),
      ...instance('COMPLETE', 'a -> b', 1, 5, 0),
      ...instance('FAIL', 'a -> b', 2, 10),
      ...instance('COMPLETE', 'c -> b', 2, 12),
      ...instance('COMPLETE', 'c -> b', 3, 20),
    );
    const states = await Promise.all([4, 6, 13, 21].map((minute) => health('b', minute)));
    expect(states).toEqual(['FAILING', 'HEALTHY', 'FAILING', 'HEALTHY']);
  });

  test('a failed run that names no output fails all the tables of its job, until one completes', async () => {
    await t.send(t.done('split', 1, 'a -> north south'), t.event('FAIL', 'split', 2), t.done('split', 3));
    expect([await both(2), await both()]).toEqual([
      ['FAILING', 'FAILING'],
      ['HEALTHY', 'HEALTHY'],
    ]);
  });

  test('a job that has only ever failed, and reads nothing, fails its output', async () => {
    await t.send(t.event('FAIL', 'fetch', 1, '-> b'), t.done('other', 2, '-> b'));
    expect([await health('b', 1), await health('b')]).toEqual(['FAILING', 'HEALTHY']);
  });
});
