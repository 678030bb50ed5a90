import type { FastifyRequest } from 'fastify';

/** The seconds in `Prefer: wait=N` (RFC 7240): how long the caller is willing to wait for facts to be applied. */
export function preferredWait({ headers }: FastifyRequest): number | undefined {
  const [, seconds] = /(?:^|,)\s*wait\s*=\s*"?(\d+)"?\s*(?:$|[,;])/i.exec(String(headers.prefer ?? '')) ?? [];
  return seconds === undefined ? undefined : Number(seconds);
}
