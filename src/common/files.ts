import { randomUUID } from 'node:crypto';
import { link, mkdir, readFile, rename, rm, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { InvalidInput, messageOf } from '../errors.js';
import { decodeText } from './text.js';

function hasCode(error: unknown, code: string): boolean {
  return (error as NodeJS.ErrnoException).code === code;
}

export async function readIfThere(path: string): Promise<string | undefined> {
  try {
    return decodeText(await readFile(path), 'it');
  } catch (error) {
    if (hasCode(error, 'ENOENT')) return undefined;
    throw new InvalidInput(`Cannot read ${path}: ${messageOf(error)}`);
  }
}

export async function readTextFile(path: string): Promise<string> {
  const text = await readIfThere(path);
  if (text === undefined) throw new InvalidInput(`Cannot read ${path}: no such file.`);
  return text;
}

/** Writes a file so that a crash leaves all of the old one or all of the new. */
export async function writeWhole(
  path: string,
  content: string | AsyncIterable<string | Buffer>,
  { mode, onlyIfNew = false }: { mode?: number; onlyIfNew?: boolean } = {},
): Promise<void> {
  const draft = `${path}.${randomUUID().slice(0, 8)}.part`;
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(draft, content, { mode, flush: true });
    await (onlyIfNew ? link : rename)(draft, path);
  } catch (error) {
    if (onlyIfNew && hasCode(error, 'EEXIST')) return;
    throw (error as NodeJS.ErrnoException).syscall
      ? new InvalidInput(`Cannot write ${path}: ${messageOf(error)}`)
      : error;
  } finally {
    await rm(draft, { force: true }).catch(() => undefined);
  }
}
