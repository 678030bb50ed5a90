import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { afterEach } from '@jest/globals';
import { Emitter } from '../../src/client/index.js';

export const PRODUCER = 'https://example.com/loader';
export const accepted = (more = {}) => [200, { summary: { duplicates: 0 }, ...more }];

const servers = [];
afterEach(() => {
  for (const server of servers.splice(0)) server.close().closeAllConnections();
});

/** An emitter, and a server that keeps the batches that it gets. With no answer, it drops the connection. */
export async function emitterTo(answer: (batch, number: number) => unknown = () => accepted(), options = {}) {
  const batches = [];
  const server = createServer((request, response) => {
    void buffer(request).then(async (bytes) => {
      const batch = JSON.parse(gunzipSync(bytes).toString());
      const reply = await answer(batch, batches.push(batch));
      if (reply) response.writeHead(reply[0], { 'retry-after': '0' }).end(JSON.stringify(reply[1]));
      else request.socket.destroy();
    });
  }).listen(0, '127.0.0.1');
  servers.push(server);
  await once(server, 'listening');
  const url = `127.0.0.1:${server.address().port}`;
  return { emitter: new Emitter({ url, producer: PRODUCER, ...options }), batches, server, url };
}
