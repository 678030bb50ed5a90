import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { FastifyRequest } from 'fastify';
import { InvalidInput, messageOf, Unavailable } from '../../base/errors.js';
import { HEAP_BYTES } from '../../base/heap.js';
import { checkValueCount } from '../../base/json.js';
import { LIMITS } from '../../base/limits.js';
import { decodeText } from '../../base/text.js';
import { HttpError } from './errors.js';

const inflate = promisify(gunzip);
const HEAP_PER_BYTE = 16;
const SMALL_BODY_BYTES = 256 * 1024;

/** Gzip is recognised by its first bytes, since senders and proxies get Content-Encoding wrong both ways. */
async function decompressed(body: Buffer): Promise<Buffer> {
  if (body[0] !== 0x1f || body[1] !== 0x8b) return body;
  try {
    return await inflate(body, { maxOutputLength: LIMITS.ingestBodyBytes });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') throw new HttpError(413, messageOf(error));
    throw new InvalidInput(`The body is damaged gzip: ${messageOf(error)}.`);
  }
}

/** Limits the total size of the request bodies in progress, since a parsed body takes many times its size in memory. */
export class Bodies {
  private readonly capacity = Math.min(HEAP_BYTES / HEAP_PER_BYTE, LIMITS.queuedBytes);
  private used = 0;

  /** Reads JSON whatever Content-Type says, so that `curl -d @event.json` works. */
  async use<T>(
    { body, headers }: FastifyRequest,
    parse: (text: string) => unknown,
    work: (value: unknown) => Promise<T>,
  ): Promise<T> {
    const encoding = headers['content-encoding'] ?? 'identity';
    if (!/^(?:identity|(?:x-)?gzip)$/i.test(encoding)) {
      throw new HttpError(415, `Content-Encoding ${encoding} is not supported. Use gzip.`);
    }
    if (!Buffer.isBuffer(body) || body.length === 0) throw new InvalidInput('The body is empty.');
    const bytes = await decompressed(body);
    // A body is always accepted when no other is in progress. Small bodies get extra room, so a large one cannot block them.
    if (
      this.used > 0 &&
      this.used + bytes.length > this.capacity + (bytes.length < SMALL_BODY_BYTES ? LIMITS.ingestBodyBytes : 0)
    ) {
      throw new Unavailable('Too many events are waiting to be written.');
    }
    this.used += bytes.length;
    try {
      const text = decodeText(bytes, 'The body');
      checkValueCount(text);
      return await work(parse(text));
    } finally {
      this.used -= bytes.length;
    }
  }
}
