import type { Writable } from 'node:stream';
import type { WebSocket } from 'ws';

/** About a dozen changes. With more unsent, a subscription waits for its socket, and others get their turn. */
const MOST_UNSENT_BYTES = 2048;

type Done = (error?: Error) => void;

/**
 * graphql-ws waits until each message is written before it makes the next, so each takes a system call at both ends.
 * This makes the messages of one turn go out together.
 */
export function coalesceMessages(socket: WebSocket, stream: Writable): void {
  const send = socket.send.bind(socket);
  socket.send = ((message: string, done?: Done): void => {
    if (stream.writableCorked === 0) {
      stream.cork();
      setImmediate(() => stream.uncork());
    }
    if (socket.bufferedAmount + message.length > MOST_UNSENT_BYTES) return send(message, done);
    send(message);
    done?.();
  }) as typeof send;
}
