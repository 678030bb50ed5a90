import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { afterAll } from '@jest/globals';
import { eventually } from '../../support/api.js';

const servers = [];
afterAll(() => {
  for (const server of servers) server.close().closeAllConnections();
});

/** A webhook's receiver on loopback. `answer` gives the status and headers for a request, by its number. */
export async function startReceiver(answer = (_number) => [204]) {
  const requests = [];
  const server = createServer((request, response) => {
    void text(request).then((body) => {
      const [status, headers] = receiver.answer(requests.length);
      requests.push({ path: request.url, headers: request.headers, body, status });
      response.writeHead(status, headers).end();
    });
  });
  servers.push(server);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const receiver = {
    url: `http://127.0.0.1:${server.address().port}/secret-path`,
    answer,
    requests,
    received: (count) => eventually(() => requests.length >= count && [...requests]),
    /** The changes of the messages that it accepted. */
    changes: () => requests.filter(({ status }) => status < 300).flatMap(({ body }) => JSON.parse(body).data.changes),
  };
  return receiver;
}
