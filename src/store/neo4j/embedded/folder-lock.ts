import { once } from 'node:events';
import { constants } from 'node:fs';
import { open, realpath } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { sha256 } from '../../../base/digest.js';
import { hasCode } from '../../../base/files.js';

export interface FolderLock {
  release(): Promise<void>;
}

/** The flag of BSD's open(2), which Node passes on but does not name. */
const O_EXLOCK = 0x20;

/**
 * Takes an exclusive lock on an existing folder, or returns undefined if it is held.
 * The kernel keeps the lock and drops it however the holder ends, so there is no such thing as a stale one.
 */
export async function tryLockFolder(folder: string): Promise<FolderLock | undefined> {
  const path = await realpath(folder);
  const name = `headwater-${sha256(path)}`;
  try {
    if (process.platform === 'linux') return await holdSocket(`\0${name}`);
    if (process.platform === 'win32') return await holdSocket(`\\\\.\\pipe\\${name}`);
    return await holdFile(join(path, '.lock'));
  } catch (error) {
    if (hasCode(error, 'EADDRINUSE') || hasCode(error, 'EAGAIN')) return undefined;
    throw error;
  }
}

async function holdSocket(name: string): Promise<FolderLock> {
  const server = createServer((socket) => socket.destroy()).unref();
  await once(server.listen({ path: name, exclusive: true }), 'listening');
  return { release: () => new Promise((resolve) => server.close(() => resolve())) };
}

async function holdFile(path: string): Promise<FolderLock> {
  const file = await open(path, constants.O_CREAT | constants.O_RDWR | constants.O_NONBLOCK | O_EXLOCK);
  return { release: () => file.close() };
}
