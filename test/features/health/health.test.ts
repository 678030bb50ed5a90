import { expect, test } from '@jest/globals';
import { time } from '../../support/api.js';
import { withSql } from '../../support/facts.js';
import { hoursAgo, tested, unique, useGoverned } from '../../support/governance.js';

const t = useGoverned();
const DAY = 1440;
const brief = (incidents) => incidents.map(({ kind, dataset }) => `${kind} ${dataset.name}`);
const INCIDENT = '{ kind dataset { name } }';

/** a feeds b and c, which both feed d. */
const night = (minute) => [
  t.done('load', minute, 'source -> a', { cols: 'a.x <- source.x' }),
  t.done('make_b', minute + 1, 'a -> b', { cols: 'b.x <- a.x' }),
  t.done('make_c', minute + 2, 'a b -> c', { cols: 'c.x <- a.x b.x' }),
  t.done('make_d', minute + 3, 'c -> d', { cols: 'd.x <- c.x' }),
];

async function why(name, rest = '') {
  const { causes, rerun } = await t.ask(`rootCause(of: ${t.named(name)} ${rest}) { rerun { name }
    causes { isSymptom path { to { name } } incident { kind dataset { name } owners { name } } } }`);
  const describe = ({ incident: { kind, dataset, owners }, path, isSymptom }) =>
    [
      kind,
      [dataset, ...path.map(({ to }) => to)].map((one) => one.name).join('>'),
      ...owners.map((one) => one.name),
      isSymptom && 'symptom',
    ]
      .filter(Boolean)
      .join(' ');
  return { causes: causes.map(describe), rerun: rerun.map((job) => job.name) };
}

async function preflight(job, rest = '') {
  const { ok, problems } = await t.ask(`preflight(job: ${t.named(job)} ${rest}) { ok problems ${INCIDENT} }`);
  return [ok, ...brief(problems)];
}

test('a failed test shows on its dataset and downstream, until it passes, and halts its readers', async () => {
  const check = (minute, ...assertions) => t.done('test', minute, 'b', { facets: { b: tested(...assertions) } });
  const statuses = (minute?) =>
    Promise.all(
      ['source', 'a', 'b', 'd'].map(async (name) => (await t.read(name, 'health { status }', minute)).health.status),
    );
  await t.sendBatch([
    ...night(0),
    check(5, unique(false), { assertion: 'not_null', success: false, severity: 'warn' }),
  ]);
  expect(await statuses()).toEqual(['UNKNOWN', 'HEALTHY', 'FAILING', 'AT_RISK']);
  expect(brief((await t.read('d', `health { upstreamProblems ${INCIDENT} }`)).health.upstreamProblems)).toEqual([
    'TEST_FAILED b',
  ]);
  expect((await t.read('b', 'health { tests { name passed warnsOnly } }')).health.tests).toEqual([
    { name: 'not_null', passed: false, warnsOnly: true },
    { name: 'unique(x)', passed: false, warnsOnly: false },
  ]);
  expect([await preflight('make_c'), await preflight('make_b')]).toEqual([[false, 'TEST_FAILED b'], [true]]);

  await t.send(check(6, unique(true), { assertion: 'not_null', success: false, severity: 'warn' }));
  expect([await statuses(), await statuses(5)]).toEqual([
    ['UNKNOWN', 'HEALTHY', 'HEALTHY', 'HEALTHY'],
    ['UNKNOWN', 'HEALTHY', 'FAILING', 'AT_RISK'],
  ]);
});

test('why puts the first fault before its symptoms, though the failed runs name no output', async () => {
  await t.sendBatch([...night(0), t.event('FAIL', 'load', DAY), t.event('FAIL', 'make_c', DAY + 2)]);
  await t.own({ job: { namespace: t.namespace, name: 'load' } }, 'ops');
  expect(await why('d')).toEqual({
    causes: ['RUN_FAILED a>c>d ops', 'RUN_FAILED c>d symptom'],
    rerun: ['load', 'make_b', 'make_c', 'make_d'],
  });
  expect(await why('d', `asOf: ${time(10)}`)).toEqual({ causes: [], rerun: [] });
});

test('why lists drift, changed SQL and a changed policy since the last good run, and nothing older', async () => {
  const sql = (minute, text) => withSql(t.done('make_b', minute, 'a -> b', { cols: 'b.x <- a.x' }), text);
  await t.send(t.snapshot(-2, { source: 'x:int older:int' }), t.snapshot(-1, { source: 'x:int' }));
  await t.sendBatch([
    sql(-1, "select x from a where day = '2025-01-01'"),
    ...night(0).filter(({ job }) => job.name !== 'make_b'),
  ]);
  await t.send(sql(10, "select x from a where day = '2025-01-02'"));
  expect((await why('d', `asOf: ${time(11)}`)).causes).toEqual([]);
  await t.send(sql(11, 'select x + 1 as x from a'), t.snapshot(12, { source: 'x:text' }));
  await t.apply({ tiers: ['low'] });
  expect((await why('d')).causes.filter((cause) => !cause.startsWith('LATE'))).toEqual([
    'DRIFT source>a>c>d',
    'SQL_CHANGED b>c>d',
    'POLICY_CHANGED d',
  ]);
});

test('why finds the table that fell out of its rhythm, with no rule', async () => {
  await t.sendBatch([0, 1, 2].flatMap((day) => night(day * DAY)));
  expect((await why('d', `asOf: ${time(3 * DAY)}`)).causes).toEqual([]);
  expect((await why('d', `asOf: ${time(4 * DAY)}`)).causes).toEqual(['LATE a>c>d']);
  // A failure is no symptom of a lateness that came after it.
  await t.send(t.event('FAIL', 'make_d', 2 * DAY + 60));
  expect((await why('d', `asOf: ${time(4 * DAY)}`)).causes).toEqual(['RUN_FAILED d', 'LATE a>c>d']);
});

test('preflight halts on stale inputs, and on drift in a column that the job reads', async () => {
  await t.send(t.snapshot(hoursAgo(9), { a: 'x:int y:int' }));
  await t.sendBatch(night(hoursAgo(5)));
  expect([await preflight('make_b', 'maxAgeMinutes: 360'), await preflight('make_b', 'maxAgeMinutes: 240')]).toEqual([
    [true],
    [false, 'LATE a'],
  ]);
  await t.send(t.snapshot(hoursAgo(4), { a: 'x:int' }));
  expect(await preflight('make_b')).toEqual([true]);
  await t.send(t.snapshot(hoursAgo(3), { a: 'x:date' }));
  await t.apply({ rules: [{ name: 'fresh', match: { dataset: 'a' }, freshness: '2h' }] });
  expect(await preflight('make_b')).toEqual([false, 'LATE a', 'DRIFT a']);
  expect(await t.ask(`preflight(job: ${t.named('nobody')}) { ok }`)).toBeNull();
});
