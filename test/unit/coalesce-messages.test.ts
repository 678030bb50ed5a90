import { Writable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { coalesceMessages } from '../../src/api/http/coalesce-messages.js';

/** Sends as graphql-ws does, each once the last is done, and gives the messages of each write. */
async function writesOf(messages) {
  const writes = [];
  const stream = new Writable({
    writev(chunks, done) {
      writes.push(chunks.map(({ chunk }) => String(chunk)));
      done();
    },
  });
  const socket = {
    send: (message, done) => stream.write(message, done),
    get bufferedAmount() {
      return stream.writableLength;
    },
  };
  coalesceMessages(socket, stream);
  for (const message of messages) await new Promise((resolve) => socket.send(message, resolve));
  await nextTurn();
  return writes;
}

test('the messages of one turn are one write', async () => {
  expect(await writesOf(['a', 'b', 'c'])).toEqual([['a', 'b', 'c']]);
});

test('a sender waits for its socket once 2 KB are unsent, and nothing is lost or reordered', async () => {
  const messages = Array.from({ length: 7 }, (_, i) => String(i).repeat(1000));
  expect(await writesOf(messages)).toEqual([messages.slice(0, 3), messages.slice(3, 6), messages.slice(6)]);
});
