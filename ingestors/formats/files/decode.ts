import { InvalidInput } from '../../../src/base/errors.js';
import { gunzip } from './gunzip.js';

type Chunks = AsyncGenerator<Buffer>;

// Each pattern is matched against a file's first bytes, in hex.
const HEAD_BYTES = 4;
const GZIP = /^1f8b/;
const UTF_16_LE = /^(?:fffe|(?!00)..00)/;
const UTF_16_BE = /^(?:feff|00(?!00)..)/;
const UNREADABLE: [RegExp, string][] = [
  [/^504b0304/, 'it is a zip archive: unpack it first'],
  [/^28b52ffd/, 'it is compressed with zstd: unpack it first, or use gzip'],
  [/^425a68/, 'it is compressed with bzip2: unpack it first, or use gzip'],
  [/^fd377a58/, 'it is compressed with xz: unpack it first, or use gzip'],
  [/^(?:fffe0000|0000feff)/, 'it is in UTF-32: save it as UTF-8'],
];

/** A file's text in UTF-8. Compression and encoding are told by content, never by name. */
export async function* decode(chunks: Chunks): AsyncGenerator<Buffer> {
  const { head, all } = await peek(chunks);
  try {
    const refusal = UNREADABLE.find(([pattern]) => pattern.test(head));
    if (refusal) throw new InvalidInput(refusal[1]);
    if (GZIP.test(head)) yield* decode(gunzip(all));
    else if (UTF_16_LE.test(head)) yield* transcode(all, 'utf-16le');
    else if (UTF_16_BE.test(head)) yield* transcode(all, 'utf-16be');
    else yield* all;
  } finally {
    await chunks.return(undefined);
  }
}

async function* transcode(chunks: Chunks, encoding: string): AsyncGenerator<Buffer> {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) yield Buffer.from(decoder.decode(chunk, { stream: true }));
  yield Buffer.from(decoder.decode());
}

async function peek(chunks: Chunks): Promise<{ head: string; all: Chunks }> {
  let start: Buffer = Buffer.alloc(0);
  while (start.length < HEAD_BYTES) {
    const next = await chunks.next();
    if (next.done) break;
    start = Buffer.concat([start, next.value]);
  }
  async function* all(): AsyncGenerator<Buffer> {
    yield start;
    yield* chunks;
  }
  return { head: start.toString('hex', 0, HEAD_BYTES), all: all() };
}
