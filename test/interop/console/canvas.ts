import { beforeAll, expect, test } from '@jest/globals';
import { at } from '../../support/facts.js';
import { downloaded, expectAccessible, expectSoon, expectTexts, link } from './browser.js';
import { MARKUP, SPOKES } from './estate.js';

export function testCanvas(tab, estate) {
  let api;
  beforeAll(() => {
    api = estate.api;
  });

  const open = (name, parameters = {}) =>
    tab.page.goto(link(api.url, '/dataset/lineage', { namespace: 'db', name, ...parameters }));
  const card = (name) => tab.page.locator('.canvas').getByRole('group', { name, exact: true });
  const button = (name) => tab.page.getByRole('button', { name });
  const expectEach = (selector, describe, expected: string[]) =>
    expectSoon(
      async () => (await tab.page.locator(selector).evaluateAll<string[]>(describe)).toSorted(),
      expected.toSorted(),
    );
  const expectCards = (names) => expectEach('.card', (cards) => cards.map((one) => one.ariaLabel), names);
  const expectColumns = (selector, names) =>
    expectEach(
      selector,
      (all) => all.map((one) => `${one.closest('.card').ariaLabel}.${one.closest('.card-row').firstChild.textContent}`),
      names,
    );
  const expectWires = (selector, titles) =>
    expectEach(`.wires ${selector} title`, (all) => all.map((one) => one.textContent.split('\n')[0]), titles);

  const PATH = ['signups.email', 'customers.email', 'contacts.address', 'contacts.hash', 'contacts.flag', 'vips.mail'];

  test('a table opens into columns, one of which lights its path both ways, all by keyboard and kept in the URL', async () => {
    const { page } = tab;
    await open('customers');
    await expectCards(['signups', 'customers', 'contacts', 'vips', 'outbox']);
    await card('customers').getByRole('button').press('Enter');
    await expectColumns('.card-row', ['customers.email', 'customers.plan']);
    await page.keyboard.press('Tab');
    await page.keyboard.press('Space');
    await expectColumns('.card-row.lit', PATH);
    await expectColumns('.card-row .dots[title=pii]', [
      'signups.email',
      'customers.email',
      'contacts.address',
      'vips.mail',
    ]);
    await expectTexts(page.locator('.card.dim .card-name'), ['outbox']);

    await page.reload();
    await expectColumns('.card-row.lit', PATH);
    await expectTexts(page.locator('.inspector .edges').first().getByRole('link'), ['signups.email Direct']);
    await expectTexts(page.locator('.inspector .expression'), ["trim(email, '<b>')"]);
    await page.getByLabel('Only the path').check();
    await expectCards(['signups', 'customers', 'contacts', 'vips']);
    await page.keyboard.press('Escape');
    await expectColumns('.card-row.lit', []);
    await page.goBack();
    await expectColumns('.card-row.lit', PATH);

    const left = async () => Math.round((await card('customers').boundingBox()).x);
    const before = await left();
    await page.locator('.canvas').press('ArrowLeft');
    await expectSoon(left, before + 80);
  });

  test('each kind of edge looks different, on the screen and in the SVG, in both themes', async () => {
    const { page } = tab;
    await open('customers', { column: 'email' });
    await expectWires('.masked', ['customers.email → contacts.hash']);
    await expectWires('.indirect', ['customers.email → contacts.flag']);
    await expectWires('.parsed', ['customers.email → vips.mail']);
    await expectWires('.blind', ['contacts → outbox']);
    const dashes = (kind) =>
      page
        .locator(`.wires .${kind} .stroke`)
        .first()
        .evaluate((path) => getComputedStyle(path).strokeDasharray);
    const onScreen = await Promise.all(['direct', 'masked', 'indirect', 'blind'].map(dashes));
    expect(new Set(onScreen).size).toBe(4);
    await expectAccessible(page);
    await button('Switch to the dark theme').click();
    await expectAccessible(page, ['color-contrast']);

    const svg = await downloaded(page, 'Export SVG');
    for (const pattern of onScreen) expect(svg).toContain(`stroke-dasharray="${pattern}"`);
    expect(svg).not.toMatch(/var\(|foreignObject|<script/);
    expect(await textsIn(svg)).toEqual(
      expect.arrayContaining(['signups', 'outbox', 'address', 'mail', 'Masked', 'pii']),
    );
  });

  /** As Chromium reads the file, in a tab of its own. */
  async function textsIn(svg) {
    const viewer = await tab.page.context().newPage();
    await viewer.goto(`data:image/svg+xml;base64,${Buffer.from(svg).toString('base64')}`);
    expect(await viewer.locator('parsererror').count()).toBe(0);
    const texts = await viewer.locator('text').allTextContents();
    await viewer.close();
    return texts;
  }

  test('a hub shows a few neighbours and counts the rest, which clicks bring in', async () => {
    await open('hub');
    await expectCards(['hub', ...SPOKES.slice(0, 7)]);
    await button('1 hidden upstream of spoke00').click();
    await expectCards(['hub', 'side', ...SPOKES.slice(0, 7)]);
    await button('10 hidden downstream of hub').click();
    await button('3 hidden downstream of hub').press('Enter');
    await expectCards(['hub', 'side', ...SPOKES]);
    await expectWires('.wire', ['side → spoke00', ...SPOKES.map((name) => `hub → ${name}`)]);
    expect(await button('hidden').count()).toBe(0);
  });

  test('the time control steps back through the changes of the graph', async () => {
    const { page } = tab;
    await open('customers');
    const slider = page.getByRole('slider', { name: 'Time', disabled: false });
    await slider.press('Home');
    await expectCards(['signups', 'customers', 'contacts']);
    expect(await page.locator('.card .dots').count()).toBe(0);
    await slider.press('ArrowRight');
    await expectCards(['signups', 'customers', 'contacts', 'outbox']);
    await page.getByLabel('As of (UTC)').fill(at(1).slice(0, 16));
    await expectTexts(page.locator('.stage .empty'), ['Nothing had named this dataset by then.']);
    await button('Back to now').click();
    await expectCards(['signups', 'customers', 'contacts', 'outbox', 'vips']);
  });

  test('a cycle is drawn, and what changes elsewhere appears without a reload', async () => {
    await open('ping');
    await expectWires('.wire', ['ping → pong', 'pong → ping']);
    await api.send(api.done('onward', 20, 'pong -> later'));
    await expectCards(['ping', 'pong', 'later']);
    await api.tag('later', 'gold');
    await expectSoon(() => card('later').getByRole('img', { name: 'tagged gold' }).count(), 1);
  });

  test('markup in a name or description stays text, in the SVG too', async () => {
    const { page } = tab;
    await open(MARKUP);
    await expectCards(['plain', MARKUP]);
    await expectTexts(page.locator('h1, .description'), [MARKUP, '<script>alert(2)</script>']);
    expect(await page.locator('main img, main script').count()).toBe(0);
    expect((await textsIn(await downloaded(page, 'Export SVG')))[0]).toContain(`Lineage of ${MARKUP},`);
  });
}
