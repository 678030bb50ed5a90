import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import websocket from '@fastify/websocket';
import { afterAll, beforeAll, beforeEach, expect, test } from '@jest/globals';
import Fastify from 'fastify';
import { buildSchema, graphql } from 'graphql';
import { makeHandler } from 'graphql-ws/use/@fastify/websocket';
import { type Browser, chromium, type Page } from 'playwright-core';
import { packagePath } from '../../src/package-root.js';
import { EXPLORER_HEADERS, exampleQueries, explorerPage, registerExplorerAssets } from '../../src/server/explorer.js';

const MARKUP = '<img src=x onerror=alert(1)>';
const schema = buildSchema(readFileSync(packagePath('schema.graphql'), 'utf8'));
const rootValue = {
  namespaces: [{ name: MARKUP, counts: { datasets: 0, columns: 0, jobs: 0 } }],
  tags: [],
  datasets: { totalCount: 0, nodes: [] },
  async *tagChanged() {
    yield { tagChanged: { cursor: '1', kind: 'TAG_ADDED', tag: 'heard-live' } };
  },
};

const app = Fastify();
let origin: string;
let browser: Browser;
let page: Page;
let requested: string[];
let problems: string[];

function findChromium() {
  const found = (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['google-chrome', 'chromium', 'chromium-browser'].map((name) => join(folder, name)))
    .find((path) => existsSync(path));
  const path = process.env.HEADWATER_TEST_CHROMIUM ?? found;
  if (!path) throw new Error('Install Chromium, or set HEADWATER_TEST_CHROMIUM to its path.');
  return path;
}

beforeAll(async () => {
  await app.register(websocket);
  registerExplorerAssets(app);
  app.route({
    method: 'GET',
    url: '/graphql',
    handler: (_request, reply) => reply.headers(EXPLORER_HEADERS).send(explorerPage()),
    wsHandler: makeHandler({ schema, roots: { subscription: rootValue } }),
  });
  app.post<{ Body: { query: string } }>('/graphql', ({ body }) => graphql({ schema, rootValue, source: body.query }));
  origin = await app.listen({ host: '127.0.0.1', port: 0 });
  browser = await chromium.launch({ executablePath: findChromium() });
});

afterAll(async () => {
  await browser?.close();
  await app.close();
});

beforeEach(async () => {
  requested = [];
  problems = [];
  page = await browser.newPage({ viewport: { width: 1400, height: 800 } });
  page.on('request', (request) => requested.push(request.url()));
  page.on('pageerror', (error) => problems.push(error.message));
  // Whatever the content security policy blocks is reported here.
  page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
  await page.goto(`${origin}/graphql`);
});

async function runUntil(text: string) {
  await page.locator('.graphiql-execute-button').click();
  const result = page.locator('.result-window', { hasText: text });
  await result.waitFor();
  return result.innerText();
}

test('opens a tab for each example and runs the first, with no outside request', async () => {
  expect(await runUntil('namespaces')).toContain(MARKUP);
  expect(await page.locator('.graphiql-tab').count()).toBe(exampleQueries().length);
  expect(requested.filter((url) => !url.startsWith(`${origin}/`) && !url.startsWith('data:'))).toEqual([]);
  expect(problems).toEqual([]);
});

test('subscribes over a WebSocket on the same URL', async () => {
  const socket = page.waitForEvent('websocket');
  await page.locator('.graphiql-tab-button', { hasText: 'Watch' }).click();
  // GraphiQL parses the new tab a moment later, and saves it when it does.
  await page.waitForFunction(() => localStorage.getItem('graphiql:query')?.includes('subscription Watch'));
  expect(await runUntil('heard-live')).toContain('TAG_ADDED');
  expect((await socket).url()).toBe(`${origin.replace('http', 'ws')}/graphql`);
  expect(problems).toEqual([]);
});

test('shows the documentation of the schema', async () => {
  await page.getByLabel('Show Documentation Explorer').click();
  await page.locator('.graphiql-doc-explorer').getByRole('link', { name: 'Query', exact: true }).click();
  expect(await page.locator('.graphiql-doc-explorer').innerText()).toContain('impactOfAll');
  expect(problems).toEqual([]);
});
