import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { beforeEach, expect, test } from '@jest/globals';
import { getIntrospectionQuery } from 'graphql';
import { WebSocket } from 'ws';
import { LIMITS } from '../../../src/base/limits.js';
import { apiAt } from '../../support/api.js';
import { useServer } from '../../support/server.js';

const server = useServer();
let t;
let event;
beforeEach(() => {
  t = apiAt(server.url);
  event = JSON.stringify(t.done('load', 1, 'ä -> b'));
});

async function post(path, body, headers = {}) {
  const response = await fetch(server.url + path, { method: 'POST', body, headers });
  return { status: response.status, body: await response.json() };
}

test.each([
  ['gzip', () => [gzipSync(event), { 'content-encoding': 'gzip', 'content-type': 'application/json; charset=UTF-8' }]],
  ['gzip that is not announced', () => [gzipSync(event)]],
  ['plain text that is announced as gzip', () => [event, { 'content-encoding': 'gzip' }]],
  ["curl's default content type", () => [event, { 'content-type': 'application/x-www-form-urlencoded' }]],
  ['a byte order mark', () => [`\uFEFF${event}\r\n`]],
  ['UTF-16', () => [Buffer.from(`\uFEFF${event}`, 'utf16le')]],
])('an event sent with %s is the same event', async (_, make) => {
  expect(await post('/api/v1/lineage', ...make())).toEqual({ status: 201, body: { duplicate: false, warnings: [] } });
  expect(await post('//api/v1/lineage/', event)).toEqual({ status: 201, body: { duplicate: true, warnings: [] } });
});

test.each([
  [400, /is empty/, '/api/v1/lineage', () => ['']],
  [400, /not JSON/, '/api/v1/lineage', () => [event.slice(0, -1)]],
  [400, /not valid UTF-8/, '/api/v1/lineage', () => [Buffer.from(event, 'latin1')]],
  [400, /damaged gzip/, '/api/v1/lineage', () => [gzipSync(event).subarray(0, 40)]],
  [400, /lineage\/batch/, '/api/v1/lineage', () => [`[${event}]`]],
  [400, /must be a list of events/, '/api/v1/lineage/batch', () => [event]],
  [400, /10001 events; the limit is 10000/, '/api/v1/lineage/batch', () => [JSON.stringify(Array(10_001).fill(0))]],
  [400, /takenAt/, '/api/v1/snapshots', () => [event]],
  [413, /limit of 64 MB/, '/api/v1/lineage', () => [gzipSync(Buffer.alloc(LIMITS.ingestBodyBytes + 1, ' '))]],
  [415, /br is not supported/, '/api/v1/lineage', () => [event, { 'content-encoding': 'br' }]],
  [403, /example.com/, '/api/v1/lineage', () => [event, { origin: 'https://example.com' }]],
  [404, /api\/v1\/lineage/, '/api/v2/lineage', () => [event]],
])('%i %s', async (status, message, path, make) => {
  expect(await post(path, ...make())).toEqual({ status, body: { error: expect.stringMatching(message) } });
  expect(await t.list('datasets')).toEqual([]);
});

test('a batch reports each failure, warning and repeat', async () => {
  const warned = t.done('load', 2, '-> b', { facets: { b: { schema: { fields: 1 } } } });
  expect((await post('/api/v1/lineage/batch', `[${event}, 7, ${JSON.stringify(warned)}, ${event}]`)).body).toEqual({
    status: 'partial_success',
    summary: { received: 4, successful: 3, failed: 1, retriable: 0, non_retriable: 1, duplicates: 1 },
    failed_events: [{ index: 1, reason: 'An event must be an object, but it is 7.', retriable: false }],
    warnings: [{ index: 2, message: expect.stringContaining('outputs[0].facets.schema') }],
  });
});

test('a request that arrived whole is committed, though its sender hung up', async () => {
  const socket = connect(Number(new URL(server.url).port), '127.0.0.1');
  await once(socket, 'connect');
  const body = gzipSync(event);
  socket.write(`POST /api/v1/lineage HTTP/1.1\r\nHost: localhost\r\nContent-Length: ${body.length}\r\n\r\n`);
  socket.write(body, () => socket.destroy());
  while (!(await t.read('b', 'name'))) await sleep(20);
  expect(await t.up('b')).toEqual(['ä']);
});

test('health and metrics', async () => {
  await post('/api/v1/lineage', event);
  const text = async (path) => (await fetch(server.url + path)).text();
  expect([await text('/healthz'), await text('/readyz')]).toEqual(['{"status":"ok"}', '{"status":"ready"}']);
  expect(await text('/metrics')).toMatch(/^headwater_facts_total\{outcome="accepted"\} [1-9]/m);
  expect(await text('/metrics')).toMatch(/^headwater_commit_duration_seconds_count [1-9][^]*^headwater_neo4j_up 1/m);
});

test('introspection is within the limits', async () => {
  expect((await t.gql(getIntrospectionQuery())).__schema.subscriptionType.name).toBe('Subscription');
});

test("another site's page cannot open a socket", async () => {
  const socket = new WebSocket(`${server.url.replace('http', 'ws')}/graphql`, 'graphql-transport-ws', {
    origin: 'https://example.com',
  });
  expect((await once(socket, 'error'))[0].message).toContain('403');
});

test('a query by GET needs a header that a form cannot send', async () => {
  const statusWith = async (headers) => (await fetch(`${server.url}/graphql?query={latestCursor}`, { headers })).status;
  expect([await statusWith({}), await statusWith({ 'apollo-require-preflight': 'yes' })]).toEqual([400, 200]);
});
