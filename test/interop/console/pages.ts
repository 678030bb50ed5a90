import { beforeAll, expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { verifyProof } from '../../../src/verifier/verify.js';
import { leavePending } from '../../support/pending.js';
import { publicKey } from '../../support/proofs.js';
import { downloaded, expectAccessible, expectSoon, expectTexts, link, textsOf } from './browser.js';
import { FORMULA, MARKUP } from './estate.js';

export function testPages(tab, estate) {
  let api;
  beforeAll(() => {
    api = estate.api;
  });

  const visit = (path, parameters = {}) => tab.page.goto(link(api.url, path, parameters));
  const open = (name, view, parameters = {}) => visit(`/dataset/${view}`, { namespace: 'db', name, ...parameters });
  const button = (name) => tab.page.getByRole('button', { name });
  const panel = (name) => tab.page.getByRole('region', { name, exact: true });
  const expectFigures = (values) => expectTexts(tab.page.locator('.figure strong'), values);
  const expectHeading = (text) => expectTexts(tab.page.getByRole('heading', { level: 1 }), [text]);

  test('search suggests as one types and narrows by facets, and the tree leads to a dataset', async () => {
    const { page } = tab;
    await page.goto(api.url);
    await expectHeading('Overview');
    await expectAccessible(page);
    await page.keyboard.type('/addr');
    await expectTexts(page.getByRole('option'), ['contacts.address pii db', 'All results for “addr”']);
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await expectTexts(page.locator('.card-row[aria-pressed=true]'), ['address']);

    await page.keyboard.type('/contact\n');
    await expectHeading('Results for “contact”');
    await page.getByRole('group', { name: 'Kind' }).getByRole('link', { name: 'Job' }).click();
    await expectTexts(page.locator('main .asset-link'), ['contact']);
    await page.locator('main .asset-link').click();
    await expectTexts(panel('Writes').getByRole('link'), ['contacts']);

    await page.getByRole('navigation', { name: 'Browse' }).getByRole('link', { name: 'vips' }).click();
    await expectHeading('vips');
  });

  test('the top bar says how many facts are pending', async () => {
    const remove = await leavePending(1234);
    try {
      await visit('/');
      await tab.page.reload();
      await expectTexts(tab.page.getByRole('banner').getByRole('status').filter({ hasText: 'pending' }), [
        '1,234 pending',
      ]);
      await expectAccessible(tab.page);
    } finally {
      await remove();
    }
    await tab.page.reload();
    await expectHeading('Overview');
    await expectTexts(tab.page.getByRole('banner').getByRole('status').filter({ hasText: 'pending' }), []);
  });

  test('an inherited or possible tag says why it is there', async () => {
    const { page } = tab;
    await open('contacts', 'columns');
    await page.getByRole('table').getByRole('button', { name: 'pii, inherited' }).click();
    await expectTexts(page.locator('.trail .asset-link'), ['signups.email', 'customers.email', 'contacts.address']);
    expect((await textsOf(page.locator('.trail p'))).join('\n')).toMatch(
      /^Declared by anonymous .* test\n.* in load\n.* in contact$/,
    );
    await expectAccessible(page);
    await page.keyboard.press('Escape');
    expect(await page.evaluate(() => document.activeElement.ariaLabel)).toContain('pii, inherited');

    await open('outbox', 'columns');
    await button('pii, possible').click();
    await expectTexts(page.locator('.trail li:last-child'), ['outbox Has no column lineage, in export']);
  });

  test('a possible tag on a column gives its reason, and a steward settles it in one step', async () => {
    const { page } = tab;
    await open('contacts', 'columns');
    await page.getByRole('row', { name: 'flag' }).getByRole('button', { name: 'pii, possible' }).click();
    await expectTexts(page.locator('dialog .notice'), [
      'It is only possible. The job contact gave contacts.flag only indirect inputs, so it may hold the values of customers.email.',
    ]);
    await expectAccessible(page);
    await page.getByLabel('pii is not in contacts.flag').check();
    await page.getByLabel('Reason').fill('It is a boolean');
    await button('Preview').click();
    await button('Apply').click();
    await expectTexts(page.getByRole('row', { name: 'flag' }).locator('.chip'), ['pii ruled out']);
    expect(await api.possibleTags('contacts.flag')).toEqual([]);

    await page.getByRole('link', { name: 'Governance' }).click();
    await expectTexts(panel('Doubts').locator('.asset-link'), ['outbox']);
  });

  test('a tag, a block and an owner show their counts first, and change nothing until they are applied', async () => {
    const { page } = tab;
    await open('customers', 'columns');
    async function preview(action, field, label) {
      await button('Edit labels of plan').click();
      await page.getByLabel(action).check();
      await page.getByRole('combobox', { name: field }).fill(label);
      await page.getByLabel('Reason').fill('On review');
      await button('Preview').click();
    }
    async function apply() {
      await button('Apply').click();
      await page.getByRole('dialog').waitFor({ state: 'detached' });
    }

    await preview('Add a tag', 'Tag', 'billing');
    await expectTexts(page.locator('.effect p'), [
      'Tag added 2 columns and 2 datasets',
      'Possible tag added 1 dataset',
    ]);
    expect(await api.tags('contacts.level')).toEqual([]);
    await page.getByRole('combobox', { name: 'Tag' }).fill('money');
    expect(await button('Apply').count()).toBe(0);
    await button('Preview').click();
    await apply();
    expect(await api.tags('contacts.level')).toEqual(['money']);
    await expectTexts(page.getByRole('row', { name: 'plan' }).locator('.chip'), ['money']);

    await preview('Assign an owner', 'Owner', 'finance');
    await apply();
    expect(await api.owners('customers.plan')).toEqual(['finance']);

    await api.tag('signups.plan', 'draft');
    await preview('Remove a tag', 'Tag', 'draft');
    expect(await page.getByRole('alert').innerText()).toContain('signups.plan');
    await page.getByLabel('Block a tag').check();
    await button('Preview').click();
    await apply();
    expect(await api.tags('contacts.level')).toEqual(['money']);
    await expectTexts(page.getByRole('row', { name: 'plan' }).locator('.chip'), ['money', 'draft blocked']);
  });

  test('impact names the owners, its CSV holds no formula, and a proof verifies', async () => {
    const { page } = tab;
    await open('customers', 'impact', { column: 'email' });
    await expectFigures(['3', '4', '3', '2']);
    await expectTexts(panel('Whom to tell').getByRole('link'), ['marketing', 'support']);
    await expectAccessible(page);
    const rows = parse(await downloaded(page, 'Export CSV'), { bom: true, columns: true });
    expect(rows).toHaveLength(10);
    expect(rows.find(({ column }) => column === 'address')).toMatchObject({
      name: 'contacts',
      depth: '1',
      owners: 'support',
      tags: 'pii',
    });
    expect(rows.find(({ name }) => name === 'outbox').certain).toBe('false');

    await button('Export proof').click();
    const { proof } = verifyProof(JSON.parse(await downloaded(page, 'Download')), [await publicKey(api)]);
    expect(proof.datasets.map(({ name }) => name)).toEqual(expect.arrayContaining(['customers', 'contacts', 'vips']));

    await open('plain', 'impact');
    await expectHeading('plain');
    const names = parse(await downloaded(page, 'Export CSV'), { bom: true, columns: true }).map(({ name }) => name);
    expect(new Set(names)).toEqual(new Set([`'${FORMULA}`, MARKUP, 'odd']));
  });

  test('operations and a dataset trace a failure to the column that went', async () => {
    const { page } = tab;
    await visit('/operations');
    await expectFigures(['27', '96%', '1', '1']);
    await expectTexts(panel('Runs').locator('tbody tr').last(), ['1 Jan 26 0 1']);
    await expectTexts(panel('Failures').locator('.error-text'), ['column amount does not exist']);
    await expectTexts(panel('Root cause').locator('li:first-child .row'), ['Drift orders']);
    await expectTexts(panel('Late datasets').locator('.clip'), ['revenue']);
    await expectAccessible(page);

    await open('revenue', 'health');
    await expectTexts(page.locator('.dataset-head .status'), ['Failing']);
    await page.getByRole('link', { name: 'Runs', exact: true }).click();
    await expectTexts(page.locator('td .status'), ['Failed', 'Completed']);
    await open('orders', 'schema');
    await expectTexts(page.locator('summary strong'), ['Version 2', 'Version 1']);
    await expectTexts(panel('Schema changes').locator('td:nth-child(2)'), ['Column removed Breaking']);
  });

  test('quality maps drift by domain and week, and a finding can be waived', async () => {
    const { page } = tab;
    await visit('/quality');
    await expectSoon(
      () => page.locator('a.heat').evaluateAll((cells) => cells.map(({ title }) => title)),
      ['1 change in sales, in the week of 30 Dec'],
    );
    await expectAccessible(page);
    const finding = page.getByRole('listitem').filter({ hasText: 'no-pii-in-vips' });
    await finding.getByRole('button', { name: 'Waive' }).click();
    await page.getByLabel('Reason').fill('Agreed for now');
    await button('Preview').click();
    await button('Apply').click();
    await finding.waitFor({ state: 'detached' });
    expect((await api.ask('findings(filter: { statuses: [WAIVED] }) { nodes { rule } }')).nodes).toEqual([
      { rule: 'no-pii-in-vips' },
    ]);
  });

  test('governance shows where PII is and who changed what, in the dark too', async () => {
    const { page } = tab;
    await page.emulateMedia({ colorScheme: 'dark' });
    await visit('/governance', { trail: 'owners' });
    await expectTexts(panel('Where pii is').locator('.asset-link'), ['contacts', 'customers', 'signups', 'vips']);
    await expectTexts(panel('Where it may be').locator('.asset-link'), ['outbox']);
    await api.own('orders', 'sales-team');
    await expectTexts(panel('Coverage').getByRole('row', { name: 'sales' }).locator('.number').first(), ['100%']);
    await expectTexts(panel('Audit trail').locator('tbody tr:first-child .owner'), ['sales-team']);
    await expectAccessible(page);
  });

  test('it works under the path prefix of a proxy', async () => {
    const { page } = tab;
    const outside = [];
    await page.route('**', async (route) => {
      const url = route.request().url();
      if (!url.startsWith(`${api.url}/tools/`)) outside.push(url);
      await route.continue({ url: url.replace('/tools/', '/') });
    });
    await page.routeWebSocket('**/tools/graphql', () => {});
    await page.goto(link(`${api.url}/tools`, '/dataset/lineage', { namespace: 'db', name: 'orders' }));
    await expectTexts(page.locator('.card-name'), ['orders', 'revenue']);
    expect(outside).toEqual([]);
  });

  test('a view says that it is loading, that it failed, or that there is no such thing', async () => {
    const { page } = tab;
    const held = [];
    let isDown = true;
    await page.route('**/graphql', (route) =>
      isDown && route.request().postData().includes('query Dataset(') ? held.push(route) : route.continue(),
    );
    await open('missing', 'columns');
    for (const count of [1, 2]) {
      await expectSoon(async () => held.length, count);
      expect(await page.locator('main').getByRole('status', { name: 'Loading' }).count()).toBe(1);
      await held.at(-1).abort();
    }
    await expectTexts(page.getByRole('alert'), ['The server cannot be reached. Try again']);
    isDown = false;
    await button('Try again').click();
    await expectTexts(page.locator('main .empty'), ['There is no dataset missing. Go to the overview.']);
  });
}
