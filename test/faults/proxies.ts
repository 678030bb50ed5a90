import { once } from 'node:events';
import { createServer as createHttpServer, request } from 'node:http';
import { connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';
import { afterAll } from '@jest/globals';

const closers = [];
afterAll(() => {
  for (const close of closers) close();
});

/** Forwards each connection to a port on loopback. `intercept` may take a client's bytes instead. */
async function startProxy(port, intercept) {
  const sockets = new Set();
  const server = createServer({ noDelay: true }, (client) => {
    const upstream = connect({ host: '127.0.0.1', port, noDelay: true });
    for (const [socket, other] of [
      [client, upstream],
      [upstream, client],
    ]) {
      sockets.add(socket);
      socket.on('error', () => {}).on('close', () => sockets.delete(socket) && other.end());
    }
    client.on('data', (bytes) => intercept(bytes, upstream) || upstream.write(bytes));
    upstream.pipe(client);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const cut = (spared?) => {
    for (const socket of sockets) if (socket !== spared) socket.destroy();
  };
  closers.push(() => server.close() && cut());
  return { port: server.address().port, cut };
}

/** Deals out each request, even those of one connection, and each WebSocket. */
export async function roundRobin(ports) {
  let turn = 0;
  const forward = ({ method, url, headers }, client) =>
    request({ host: '127.0.0.1', port: ports[turn++ % ports.length], method, path: url, headers, agent: false }).on(
      'error',
      () => client.destroy(),
    );
  // Clients go by the replicas' Keep-Alive header, so closing an idle connection sooner would race their next request.
  const server = createHttpServer({ keepAliveTimeout: 0 }, (incoming, outgoing) => {
    const upstream = forward(incoming, outgoing).on('response', (answer) =>
      pipeline(answer, outgoing.writeHead(answer.statusCode, answer.headers), () => {}),
    );
    incoming.pipe(upstream);
  });
  server.on('upgrade', (incoming, client) => {
    const upstream = forward(
      incoming,
      client.on('error', () => {}),
    );
    upstream.end().on('upgrade', ({ headers }, socket, head) => {
      const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
      client.write(`HTTP/1.1 101 Switching Protocols\r\n${lines.join('')}\r\n`);
      client.write(head);
      pipeline(client, socket, client, () => {});
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  closers.push(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

/** The statement that ends every commit, and Bolt's COMMIT message. */
const ENDINGS = [Buffer.from('SET head += $head'), Buffer.from([0, 2, 0xb0, 0x12, 0, 0])];

/** Stands between servers and Neo4j. */
export async function boltProxy(uri) {
  let armed;
  let isAway = false;
  const proxy = await startProxy(Number(new URL(uri).port), (bytes, upstream) => {
    if (isAway) return upstream.destroy();
    if (!armed || !bytes.includes(ENDINGS[armed.ending])) return false;
    const { delivers, done } = armed;
    armed = undefined;
    if (delivers) {
      // Neo4j gets the message, and its answer is lost.
      upstream
        .unpipe()
        .once('data', () => proxy.cut())
        .resume()
        .write(bytes);
    } else proxy.cut();
    done();
    return true;
  });
  return {
    uri: `bolt://127.0.0.1:${proxy.port}`,
    async awayWhile(work) {
      isAway = true;
      await work();
      isAway = false;
    },
    /** Resolves when a commit has been cut: at its last statement or its COMMIT, before Neo4j gets that or after. */
    cutInCommit: (manner) =>
      new Promise((done) => {
        armed = { ending: manner % 2, delivers: manner % 4 < 2, done };
      }),
  };
}
