// What a real server does only under strain, played by a small one of our own.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { afterEach, expect, test } from '@jest/globals';
import { baseUrl } from '../../src/client/address.js';
import { Client } from '../../src/client/client.js';
import { Upload } from '../../src/client/upload.js';

let server;
afterEach(() => server?.close());

async function serve(answer, clientOptions = {}) {
  const requests = [];
  server = createServer((request, response) => {
    void buffer(request).then((bytes) => {
      const body = (request.headers['content-encoding'] ? gunzipSync(bytes) : bytes).toString();
      requests.push({ body, authorization: request.headers.authorization });
      const [status, reply] = answer(body, requests.length);
      response.writeHead(status, { 'retry-after': '0' }).end(JSON.stringify(reply));
    });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const problems = [];
  const client = new Client({ url: `127.0.0.1:${server.address().port}`, ...clientOptions });
  const upload = new Upload(client, { onProblem: (...parts) => problems.push(parts.join(' ')) });
  return { upload, requests, problems };
}

const accepted = (failures = []) => [200, { summary: { duplicates: 0 }, failed_events: failures }];

async function* events(...texts) {
  for (const [index, text] of texts.entries()) {
    yield { kind: 'event', where: `f:${index + 1}`, json: Buffer.from(text) };
  }
}

test('sends the original text, with the API key', async () => {
  const { upload, requests } = await serve(() => accepted(), { apiKey: 'secret\n' });
  await upload.send(events('{"n": 9007199254740993}', '{"n":NaN}'));
  expect(requests).toEqual([{ body: '[{"n": 9007199254740993},{"n":NaN}]', authorization: 'Bearer secret' }]);
});

test('bounds a batch by count and by size', async () => {
  const { upload, requests } = await serve(() => accepted());
  const large = `{"sql":"${'x'.repeat(3_000_000)}"}`;
  await upload.send(events(...Array(501).fill('{}'), large, large));
  expect(requests.map(({ body }) => JSON.parse(body).length)).toEqual([500, 2, 1]);
  expect(upload.totals.events).toBe(503);
});

test('sends what it has when the input pauses', async () => {
  const { upload, requests } = await serve(() => accepted());
  async function* pausing() {
    yield* events('{"n":1}');
    await once(server, 'request');
    yield* events('{"n":2}');
  }
  await upload.send(pausing());
  expect(requests.map(({ body }) => body)).toEqual(['[{"n":1}]', '[{"n":2}]']);
});

test('tries again while the server is busy', async () => {
  const { upload } = await serve((_body, attempt) => (attempt < 3 ? [503, { error: 'rebuilding' }] : accepted()));
  await upload.send(events('{}'));
  expect(upload.totals).toMatchObject({ events: 1, errors: 0 });
});

test('gives up on a server that stays busy', async () => {
  const { upload } = await serve(() => [503, { error: 'rebuilding' }]);
  await expect(upload.send(events('{}'))).rejects.toThrow('still not ready after 8 attempts: rebuilding');
});

test('sends again only the events that may succeed later, and not for ever', async () => {
  const { upload, requests, problems } = await serve((body, attempt) =>
    accepted(
      JSON.parse(body).flatMap(({ fails, retriable }, index) =>
        attempt <= fails ? { index, retriable, reason: 'no' } : [],
      ),
    ),
  );
  await upload.send(events('{"fails":1,"retriable":true}', '{"fails":99,"retriable":true}', '{"fails":1}', '{}'));
  expect(requests.map(({ body }) => JSON.parse(body).length)).toEqual([4, 2, 1, 1]);
  expect(problems).toEqual(['error f:2 no', 'error f:3 no']);
  expect(upload.totals).toMatchObject({ events: 2, errors: 2 });
});

test('finds the one event for which a whole batch is refused', async () => {
  const { upload, problems } = await serve((body) => (body.includes('huge') ? [413, 'Too Large'] : accepted()));
  await upload.send(events('{}', '{}', '{"huge":1}', '{}', '{}'));
  expect(problems).toEqual(['error f:3 it is too large for the server, or for a proxy before it']);
  expect(upload.totals.events).toBe(4);
});

test.each([
  [401, { error: 'unknown key' }, 'answered HTTP 401: unknown key\nCheck HEADWATER_API_KEY.'],
  [403, undefined, 'does not look like Headwater (HTTP 403)'],
  [200, '<html>', 'does not look like Headwater (HTTP 200)'],
])('stops at once on HTTP %d with %j', async (status, reply, message) => {
  const { upload, requests } = await serve(() => [status, reply]);
  await expect(upload.send(events('{}', '{}'))).rejects.toThrow(message);
  expect(requests).toHaveLength(1);
});

test.each([
  ['localhost:5000', 'http://localhost:5000'],
  ['http://host:5000/graphql/', 'http://host:5000'],
  ['https://host/lineage/api/v1/lineage', 'https://host/lineage'],
])('takes %s for %s', (address, url) => {
  expect(baseUrl(address)).toBe(url);
});

test.each(['', 'bolt://host:7687', 'http://user:secret@host'])('refuses the address "%s"', (address) => {
  expect(() => baseUrl(address)).toThrow("The server's address must");
});
