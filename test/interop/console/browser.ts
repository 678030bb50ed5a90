// One tab for all tests. Whatever a test is about, the page must not throw, break its policy, or ask another site for anything.
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { afterAll, afterEach, beforeAll, expect } from '@jest/globals';
import type { Browser, Locator, Page } from 'playwright-core';
import { launchChromium } from '../chromium.js';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
/** Chromium logs each refusal, and some tests ask for them. */
const REFUSAL = /Failed to load resource: (the server responded with a status of (400|401)|net::ERR_FAILED)/;

export function useTab() {
  const tab = { origins: [] } as { page: Page; origins: string[] };
  let browser: Browser;
  const problems: string[] = [];

  beforeAll(async () => {
    browser = await launchChromium();
    const context = await browser.newContext({ viewport: { width: 1440, height: 900 }, reducedMotion: 'reduce' });
    const page = (tab.page = await context.newPage());
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('console', (entry) => {
      // Between tests the tab is on a page that names no icon.
      const isExpected = REFUSAL.test(entry.text()) || entry.location().url.endsWith('/favicon.ico');
      if (entry.type() === 'error' && !isExpected) problems.push(entry.text());
    });
    page.on(
      'request',
      (request) => tab.origins.includes(new URL(request.url()).origin) || problems.push(request.url()),
    );
  });
  afterAll(() => browser?.close());

  afterEach(async () => {
    await tab.page.unrouteAll();
    await tab.page.emulateMedia({ colorScheme: 'light' });
    await tab.page.evaluate(() => [localStorage, sessionStorage].forEach((storage) => storage.clear()));
    // A file of the same site ends the console but keeps the tab's process, which is slow to start.
    await tab.page.goto(new URL('/healthz', tab.page.url()).href);
    expect(problems.splice(0)).toEqual([]);
  });
  return tab;
}

export const link = (url, path, parameters = {}) => `${url}/#${path}?${new URLSearchParams(parameters)}`;

/** Waits for the page to get there, then compares, so that a failure shows the difference. */
export async function expectSoon(read: () => Promise<unknown>, expected) {
  for (let attempt = 0; attempt < 400 && JSON.stringify(await read()) !== JSON.stringify(expected); attempt += 1) {
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  expect(await read()).toEqual(expected);
}

export const textsOf = async (locator: Locator) =>
  (await locator.allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim());

export const expectTexts = (locator: Locator, expected: string[]) => expectSoon(() => textsOf(locator), expected);

export async function expectAccessible(page: Page, rules?: string[]) {
  await page.waitForFunction(() => !document.querySelector('.loading, [aria-busy=true]'));
  if (!(await page.evaluate('window.axe !== undefined'))) await page.evaluate(AXE);
  const violations = await page.evaluate(async (runOnly) => {
    const { violations } = await window.axe.run({
      resultTypes: ['violations'],
      preload: false,
      ...(runOnly && { runOnly }),
    });
    return violations.flatMap(({ id, nodes }) =>
      nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`),
    );
  }, rules);
  expect(violations).toEqual([]);
}

export async function downloaded(page: Page, button: string) {
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('button', { name: button }).click(),
  ]);
  return readFileSync(await download.path(), 'utf8');
}
