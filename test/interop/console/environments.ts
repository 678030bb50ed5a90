import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { apiAt } from '../../support/api.js';
import { startServer, stopServers } from '../../support/server.js';
import { downloaded, expectAccessible, expectSoon, expectTexts, link } from './browser.js';

export function testEnvironments(tab) {
  let url;
  beforeAll(async () => {
    ({ url } = await startServer());
    tab.origins.push(url);
    const api = apiAt(url, 'db');
    await api.sendBatch([
      api.done('build', 10, 'raw -> orders'),
      api.done('try', 10, 'raw -> orders_draft', {
        facets: { orders_draft: { headwater_environment: { name: 'dev' } } },
      }),
    ]);
  });
  afterAll(stopServers);

  const choose = (label) => tab.page.getByRole('combobox', { name: 'Environment' }).selectOption({ label });
  const assets = () => tab.page.locator('main .asset-link');
  const RAW = { namespace: 'db', name: 'raw' };

  test.each([
    ['search', '/search', { q: 'orders' }],
    ['a list', '/assets', { prefix: 'orders' }],
    ['impact', '/dataset/impact', RAW],
  ])('%s can be narrowed to one', async (_, path, parameters) => {
    await tab.page.goto(link(url, path, parameters));
    await expectTexts(assets(), ['orders', 'orders_draft']);
    await choose('dev');
    await expectTexts(assets(), ['orders_draft']);
    await expectAccessible(tab.page);
    await choose('production');
    await expectTexts(assets(), ['orders']);
    await choose('all');
    await expectTexts(assets(), ['orders', 'orders_draft']);
  });

  test("impact's CSV holds what the page shows", async () => {
    await tab.page.goto(link(url, '/dataset/impact', { ...RAW, environment: 'dev' }));
    const rows = parse(await downloaded(tab.page, 'Export CSV'), { bom: true, columns: true });
    expect(rows.map(({ name }) => name)).toEqual(['orders_draft']);
  });

  test("production's canvas leaves out the others", async () => {
    const cards = () => tab.page.locator('.react-flow__node').count();
    await tab.page.goto(link(url, '/dataset/lineage', RAW));
    await expectSoon(cards, 3);
    await choose('production');
    await expectSoon(cards, 2);
  });
}
