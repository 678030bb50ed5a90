import { once } from 'node:events';
import { request } from 'node:http';
import { afterEach, expect, test } from '@jest/globals';
import { apiAt } from '../../support/api.js';
import { startServer, stopServers } from '../../support/server.js';

const CATALOG = 'https://catalog.example.com';
const ADMIN_KEY = 'an-admin-key-that-is-long-enough';

afterEach(stopServers);

/** With node:http, since fetch will not send a Host of our choice. */
async function answer(url, path, headers, method = 'GET') {
  const [response] = await once(request(url + path, { method, headers, agent: false }).end(), 'response');
  return response.resume();
}

test('with no key, a server answers on loopback alone', async () => {
  await expect(startServer({ host: '0.0.0.0' })).rejects.toThrow('Without a key, anybody who reaches 0.0.0.0');
  expect(await apiAt((await startServer()).url).ask('viewer { actor credential }')).toEqual({
    actor: 'anonymous',
    credential: 'NONE',
  });
});

test('an open server refuses other hosts and the pages of other sites', async () => {
  const { url } = await startServer();
  const own = new URL(url).host;
  for (const [status, headers] of [
    [200, {}],
    [200, { host: 'localhost:1' }],
    [200, { host: '[::1]:1' }],
    [200, { origin: url, 'sec-fetch-site': 'same-origin' }],
    [403, { host: 'rebound.example' }],
    [403, { host: '127.0.0.1.rebound.example', origin: 'http://127.0.0.1.rebound.example' }],
    [403, { origin: 'https://example.com' }],
    [403, { origin: 'http://127.0.0.1:1' }],
    [403, { origin: 'null' }],
    [403, { origin: 'https://example.com', 'x-forwarded-host': 'example.com' }],
    [403, { host: own, 'sec-fetch-site': 'cross-site' }],
  ]) {
    for (const path of ['/graphql?query={latestCursor}', '/api/v1/journal']) {
      const { statusCode } = await answer(url, path, { 'apollo-require-preflight': 'yes', ...headers });
      expect([headers, statusCode]).toEqual([headers, status]);
    }
  }
});

test('with a key, any host will do, and CORS lets in the sites that are listed', async () => {
  const { url } = await startServer({ adminKey: ADMIN_KEY, corsOrigins: [CATALOG] });
  const authorization = `Bearer ${ADMIN_KEY}`;
  const seen = async (headers, method = 'GET') => {
    const { statusCode, headers: given } = await answer(
      url,
      method === 'GET' ? '/metrics' : '/graphql',
      headers,
      method,
    );
    return [statusCode, given['access-control-allow-origin']];
  };
  const preflight = { 'access-control-request-method': 'POST', 'access-control-request-headers': 'authorization' };
  expect(await seen({ authorization, host: 'lineage.example.com' })).toEqual([200, undefined]);
  expect(await seen({ origin: CATALOG, ...preflight }, 'OPTIONS')).toEqual([204, CATALOG]);
  expect(await seen({ origin: CATALOG, authorization })).toEqual([200, CATALOG]);
  expect(await seen({ origin: CATALOG })).toEqual([401, CATALOG]);
  expect((await seen({ origin: 'https://example.com', ...preflight }, 'OPTIONS'))[1]).toBeUndefined();
  expect(await seen({ origin: 'https://example.com', authorization })).toEqual([403, undefined]);
});
