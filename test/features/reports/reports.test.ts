import { expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { time } from '../../support/api.js';
import { hoursAgo, tested, unique, useGoverned } from '../../support/governance.js';

const t = useGoverned();
/** Monday, 6 January 2025. */
const [MONDAY, WEEK] = [5 * 1440, 7 * 1440];
const download = async (path) => (await fetch(`${t.url}/api/v1/reports/${path}`)).text();
const rowsOf = async (path) => parse(await download(path), { columns: true, bom: true });

test('the scorecard counts each domain and week', async () => {
  await t.apply({ domains: { sales: {} }, assign: [{ match: { dataset: 's_*' }, domain: 'sales' }] });
  const owned = { s_b: { ownership: { owners: [{ name: 'red' }] } } };
  await t.send(t.snapshot(MONDAY, { s_a: 'x:int y:int', loose: 'x:int' }), t.snapshot(MONDAY + WEEK, { s_a: 'x:int' }));
  await t.sendBatch([
    t.done('ab', MONDAY + 1, 's_a -> s_b', { cols: 's_b.x <- s_a.x', facets: owned }),
    t.done('ac', MONDAY + WEEK + 1, 's_a -> s_c'),
    t.event('FAIL', 'ab', MONDAY + WEEK + 2),
    t.done('test', MONDAY + WEEK + 3, 's_b', { facets: { s_b: tested(unique(true), unique(false, { column: 'y' })) } }),
  ]);
  const scores = await t.ask(`scorecard(weeks: 2, until: ${time(MONDAY + WEEK)}, domain: "sales") {
    week datasets ownerCoverage tierCoverage columnLineageCoverage runs runSuccess tests testPassRate schemaChanges schemaStability newSources }`);
  expect(scores.map((score) => Object.values({ ...score, week: score.week.slice(0, 10) }))).toEqual([
    ['2025-01-06', 2, 1 / 2, 0, 1, 1, 1, 0, null, 0, 1, 1],
    ['2025-01-13', 3, 1 / 3, 0, 1 / 2, 3, 2 / 3, 2, 1 / 2, 1, 2 / 3, 0],
  ]);
  const inFragment = `{ scorecard(weeks: 1, until: ${time(MONDAY)}, domain: "sales") { ...Owned } }
    fragment Owned on Score { owned: ownerCoverage }`;
  expect((await t.gql(inFragment)).scorecard).toEqual([{ owned: 1 / 2 }]);
  expect(await rowsOf('scorecard?weeks=1&until=2025-01-13')).toMatchObject([
    { week: '2025-01-13', domain: 'sales', run_success: '0.6667', hours_to_detect: '' },
    { domain: '', datasets: '1' },
  ]);
  await expect(t.ask('scorecard(weeks: 54) { week }')).rejects.toThrow(/from 1 to 53/);
});

test('the scorecard times findings from their cause to their end', async () => {
  await t.send(t.snapshot(hoursAgo(3), { a: 'email:text' }));
  await t.tag('a.email', 'pii');
  const scores = await t.ask('scorecard(weeks: 2) { findingsOpened findingsClosed hoursToDetect hoursToResolve }');
  expect(scores.find(({ findingsOpened }) => findingsOpened).hoursToDetect).toBeCloseTo(3, 1);
  expect(scores.find(({ findingsClosed }) => findingsClosed).hoursToResolve).toBeCloseTo(0, 1);
});

test('the register has an entry for each purpose, shows its blanks, and keeps text as text', async () => {
  await t.sendBatch([t.done('ab', 1, 'a -> list', { cols: 'list.to <- a.x' }), t.done('on', 1, 'list -> away')]);
  await t.apply({
    controller: { name: '=Shop <b>' },
    tags: { pii: { personal: true, retention: '2y' } },
    purposes: { marketing: { lawfulBasis: 'consent' }, unused: {} },
    assign: [
      { match: { dataset: 'a', column: 'x' }, tags: 'pii' },
      { match: { dataset: 'list' }, purposes: 'marketing', owners: 'red' },
    ],
  });
  expect(
    await t.ask(
      'processingActivities { purpose categories retention datasets { name } possibleDatasets { name } blanks }',
    ),
  ).toEqual([
    {
      purpose: 'marketing',
      categories: 'pii: to',
      retention: '2y',
      datasets: [{ name: 'list' }],
      possibleDatasets: [],
      blanks: ['contact', 'dataProtectionOfficer', 'description', 'subjects', 'recipients', 'transfers', 'security'],
    },
    expect.objectContaining({ purpose: null, datasets: [{ name: 'a' }], possibleDatasets: [{ name: 'away' }] }),
  ]);
  expect((await rowsOf('ropa?format=csv'))[0]).toMatchObject({
    controller: "'=Shop <b>",
    lawful_basis: 'consent',
    transfers: 'TO BE COMPLETED',
  });
  expect(await download('ropa?format=html')).not.toContain('Shop <b>');
});
