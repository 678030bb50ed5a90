import { randomUUID } from 'node:crypto';
import { link, mkdir, readFile, realpath, rename, rm, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { InvalidInput, messageOf } from './errors.js';
import { decodeText } from './text.js';

export function hasCode(error: unknown, code: string): boolean {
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

type Text = string | AsyncIterable<string | Buffer>;

interface WriteOptions {
  mode?: number;
  onlyIfNew?: boolean;
}

async function replace(path: string, content: Text, { mode, onlyIfNew }: WriteOptions): Promise<void> {
  const draft = `${path}.${randomUUID().slice(0, 8)}.part`;
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(draft, content, { mode, flush: true });
    await (onlyIfNew ? link : rename)(draft, path);
  } finally {
    await rm(draft, { force: true }).catch(() => undefined);
  }
}

/** Writes a file so that a crash leaves all of the old one or all of the new. A link, pipe or device is written through. */
export async function writeAtomically(path: string, content: Text, options: WriteOptions = {}): Promise<void> {
  try {
    const existing = await stat(path).catch(() => undefined);
    if (existing && !existing.isFile()) await writeFile(path, content);
    else await replace(existing ? await realpath(path) : path, content, options);
  } catch (error) {
    if (options.onlyIfNew && hasCode(error, 'EEXIST')) return;
    throw (error as NodeJS.ErrnoException).syscall
      ? new InvalidInput(`Cannot write ${path}: ${messageOf(error)}`)
      : error;
  }
}
