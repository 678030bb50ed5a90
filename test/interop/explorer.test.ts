// The explorer in a real Chromium, on a server that holds the shop's events.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from '@jest/globals';
import type { Browser, Page } from 'playwright-core';
import { exampleQueries } from '../../src/api/http/explorer.js';
import { packagePath } from '../../src/base/package-root.js';
import { client } from '../support/client.js';
import { builders } from '../support/facts.js';
import { startServer, useServer } from '../support/server.js';
import { launchChromium } from './chromium.js';

const MARKUP = '<img src=x onerror=alert(1)>';
const SHOP = 'postgres://localhost:5432';
const EMAIL = { column: { namespace: SHOP, dataset: 'shop.raw.customers', name: 'email' } };
/** Something that each example's answer must hold, since a mistyped name gives null and no error. */
const ANSWERS = {
  Overview: SHOP,
  Tagged: 'recipient',
  Lineage: 'shop.raw.newsletter_signups',
  Impact: 'marketing-team',
  AddTag: 'TAG_ADDED',
  Audit: 'TAG_ADDED',
};
const operations = exampleQueries().map((query) => query.match(/^(query|mutation|subscription) (\w+)/m) as string[]);

const server = useServer();
let api;
let browser: Browser;
let page: Page;
let requested: string[];
let problems: string[];

beforeAll(async () => {
  api = client(server.url, SHOP);
  const folder = packagePath('examples', 'shop', 'events');
  const lines = readdirSync(folder).flatMap((name) => readFileSync(join(folder, name), 'utf8').trim().split('\n'));
  await api.sendBatch([...lines.map((line) => JSON.parse(line)), builders(MARKUP).done('job', 1)]);
  // A parse that ended later would fill the first page of the audit trail.
  await server.parsed();
  await api.tag(EMAIL, 'pii');
  browser = await launchChromium();
});

afterAll(() => browser?.close());

beforeEach(async () => {
  requested = [];
  problems = [];
  page = await browser.newPage({ viewport: { width: 1400, height: 800 } });
  page.on('request', (request) => requested.push(request.url()));
  page.on('pageerror', (error) => problems.push(error.message));
  // Whatever the content security policy blocks is reported here.
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  await page.goto(`${server.url}/graphql`);
});

afterEach(() => page.close());

async function runTab(name: string) {
  await page.locator('.graphiql-tab-button', { hasText: name }).click();
  // GraphiQL parses the new tab a moment later, and saves it when it does.
  await page.waitForFunction((start) => localStorage.getItem('graphiql:query')?.includes(start), ` ${name} {`);
  await page.locator('.graphiql-execute-button').click();
}

async function resultWith(text: string) {
  const result = page.locator('.result-window', { hasText: text });
  await result.waitFor();
  return result.innerText();
}

test('opens a tab for each example and runs the first, with no outside request', async () => {
  await page.locator('.graphiql-execute-button').click();
  expect(await resultWith('namespaces')).toContain(MARKUP);
  expect(await page.locator('.graphiql-tab').count()).toBe(operations.length);
  expect(requested.filter((url) => !url.startsWith(`${server.url}/`) && !url.startsWith('data:'))).toEqual([]);
  expect(problems).toEqual([]);
});

test.each(operations.filter(([, kind]) => kind !== 'subscription').map(([, , name]) => name))(
  'the example %s answers without errors',
  async (name) => {
    const response = page.waitForResponse((sent) => sent.request().postData()?.includes(` ${name} {`) ?? false);
    await runTab(name);
    const { data, errors } = await (await response).json();
    expect(errors).toBeUndefined();
    expect(JSON.stringify(data)).toContain(ANSWERS[name]);
    expect(problems).toEqual([]);
  },
);

test('the example Watch hears of a tag over a WebSocket on the same URL', async () => {
  const opened = page.waitForEvent('websocket');
  await runTab('Watch');
  expect((await opened).url()).toBe(`${server.url.replace('http', 'ws')}/graphql`);
  // The protocol does not say when a subscription has begun, so add tags until one is heard.
  const heard = page.locator('.result-window', { hasText: 'heard-live' });
  for (let attempt = 0; attempt < 100 && (await heard.count()) === 0; attempt += 1) {
    await api.tag(EMAIL, `heard-live-${attempt}`);
    await page.waitForTimeout(200);
  }
  expect(await resultWith('heard-live')).toContain('TAG_ADDED');
  expect(problems).toEqual([]);
});

test('shows the documentation of the schema', async () => {
  await page.getByLabel('Show Documentation Explorer').click();
  await page.locator('.graphiql-doc-explorer').getByRole('link', { name: 'Query', exact: true }).click();
  expect(await page.locator('.graphiql-doc-explorer').innerText()).toContain('impactOfAll');
  expect(problems).toEqual([]);
});

test('on a server with keys, a key under Headers signs in queries and sockets', async () => {
  const adminKey = 'an-admin-key-that-is-long-enough';
  const closed = await startServer({ fresh: false, adminKey });
  await page.goto(`${closed.url}/graphql`);
  const useKey = async () => {
    await page.getByRole('button', { name: 'Headers' }).click();
    await page.locator('.graphiql-editor-tool .graphiql-editor:not(.hidden) .CodeMirror').click();
    await page.keyboard.press('ControlOrMeta+A');
    await page.keyboard.insertText(JSON.stringify({ Authorization: `Bearer ${adminKey}` }));
  };
  await runTab('Overview');
  await resultWith('UNAUTHENTICATED');
  await useKey();
  await page.locator('.graphiql-execute-button').click();
  expect(await resultWith('namespaces')).toContain(SHOP);

  await page.locator('.graphiql-tab-button', { hasText: 'Watch' }).click();
  await page.waitForFunction(() => localStorage.getItem('graphiql:query')?.includes(' Watch {'));
  await useKey();
  const acknowledged = page.waitForEvent('websocket').then((socket) => socket.waitForEvent('framereceived'));
  await page.locator('.graphiql-execute-button').click();
  expect((await acknowledged).payload).toContain('connection_ack');
});
