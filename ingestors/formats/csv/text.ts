import { isUtf8 } from 'node:buffer';
import { InvalidInput } from '../../../src/base/errors.js';
import type { FileProblem } from '../../../src/model/files/entries.js';
import { decode } from '../files/decode.js';
import type { Source } from '../files/sources.js';
import { fromWindows1252, READ_AS_WINDOWS_1252 } from '../files/windows-1252.js';

export const MAX_MEGABYTES = 256;

export async function bytesOf(stream: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of stream) {
    length += chunk.length;
    if (length > MAX_MEGABYTES * 2 ** 20) throw new InvalidInput(`it is larger than ${MAX_MEGABYTES} MB: split it`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** A file's text with line feeds for line ends, and a warning if its encoding had to be guessed. */
export async function textOf(source: Source, given?: Buffer): Promise<{ text: string; problems: FileProblem[] }> {
  const bytes = await bytesOf(decode(given ? [given] : source.open()));
  const utf8 = isUtf8(bytes) ? bytes : fromWindows1252(bytes);
  if (!utf8) throw new InvalidInput('it is not in UTF-8: save it as UTF-8 (in Excel, "CSV UTF-8")');
  // Files that were joined have a byte order mark each, and DOS ends a file with a mark of its own.
  const text = utf8
    .toString()
    .replace(/\r+\n|\r/g, '\n')
    .replace(/^\ufeff+/gm, '')
    .replaceAll('\x1a', '');
  return {
    text,
    problems: utf8 === bytes ? [] : [{ kind: 'warning', where: source.name, message: READ_AS_WINDOWS_1252 }],
  };
}
