import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import type { FastifyRequest } from 'fastify';
import { decodeText } from '../common/text.js';
import { InvalidInput, messageOf } from '../errors.js';
import { parseJson } from '../facts/json.js';
import { LIMITS } from '../limits.js';
import { HttpError } from './errors.js';

const inflate = promisify(gunzip);

/** By its first bytes, since senders and proxies get Content-Encoding wrong both ways. */
async function decompressed(body: Buffer): Promise<Buffer> {
  if (body[0] !== 0x1f || body[1] !== 0x8b) return body;
  try {
    return await inflate(body, { maxOutputLength: LIMITS.ingestBodyBytes });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ERR_BUFFER_TOO_LARGE') throw new HttpError(413, messageOf(error));
    throw new InvalidInput(`The body is damaged gzip: ${messageOf(error)}.`);
  }
}

/** Reads JSON whatever Content-Type says, so that `curl -d @event.json` works. */
export async function jsonBody(
  { body, headers }: FastifyRequest,
  parse: typeof parseJson = parseJson,
): Promise<unknown> {
  const encoding = headers['content-encoding'] ?? 'identity';
  if (!/^(?:identity|(?:x-)?gzip)$/i.test(encoding)) {
    throw new HttpError(415, `Content-Encoding ${encoding} is not supported. Use gzip.`);
  }
  if (!Buffer.isBuffer(body) || body.length === 0) throw new InvalidInput('The body is empty.');
  return parse(decodeText(await decompressed(body), 'The body'));
}
