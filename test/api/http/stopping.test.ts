import { once } from 'node:events';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { startServer } from '../../support/server.js';

const message = 'Headwater is stopping.';

test.each([
  ['POST /api/v1/lineage', { error: message }],
  ['POST /graphql', { errors: [{ message, extensions: { code: 'UNAVAILABLE' } }] }],
  ['GET /readyz', { error: message }],
])('%s, when it comes as the server stops, is told to come back', async (operation, body) => {
  const server = await startServer();
  const socket = connect(Number(new URL(server.url).port), '127.0.0.1');
  // The first answer shows that the server has the start of the second request, so the connection is not idle.
  socket.write(`GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n${operation} HTTP/1.1\r\nHost: localhost\r\n`);
  await once(socket, 'data');
  const [stopped, answer] = [server.stop(), text(socket)];
  socket.write('Content-Length: 0\r\n\r\n');

  const [head, json] = (await answer).split('\r\n\r\n');
  expect(head.toLowerCase().split('\r\n')).toEqual(
    expect.arrayContaining(['http/1.1 503 service unavailable', 'retry-after: 1']),
  );
  expect(JSON.parse(json)).toEqual(body);
  await stopped;
});
