import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';

const NEW_SOCKETS = 'net.client.socket';
const users = new Set<{ port: number }>();

function coalesce(socket: Socket): void {
  const write = socket.write.bind(socket);
  socket.write = ((...chunk: Parameters<typeof write>): boolean => {
    if (socket.writableCorked === 0) {
      socket.cork();
      process.nextTick(() => socket.uncork());
    }
    return write(...chunk);
  }) as typeof write;
}

function onSocket(message: unknown): void {
  const { socket } = message as { socket: Socket };
  socket.once('connect', () => [...users].some(({ port }) => port === socket.remotePort) && coalesce(socket));
}

/**
 * The driver sends each 1,400 bytes with a system call of its own, which was a tenth of the server's work while
 * ingesting, and it has no setting for that. This makes the writes of one tick to a port go out together,
 * until the function that it returns is called.
 */
export function coalesceWritesTo(port: number): () => void {
  const user = { port };
  if (users.size === 0) subscribe(NEW_SOCKETS, onSocket);
  users.add(user);
  return () => {
    if (users.delete(user) && users.size === 0) unsubscribe(NEW_SOCKETS, onSocket);
  };
}
