import type { FastifyRequest } from 'fastify';
import { HttpError } from './errors.js';

/** The actor of every request, as long as callers do not identify themselves. */
export const ANONYMOUS = 'anonymous';

/** Browsers let any page post to a server on loopback, or open a socket to it. They do say which page it is. */
export function refuseOtherSites({ headers }: FastifyRequest): void {
  const { origin, host } = headers;
  if (origin === undefined || !/^(?:https?:|null$)/.test(origin)) return;
  const site = URL.canParse(origin) ? new URL(origin).host : undefined;
  if (site === undefined || ![host, headers['x-forwarded-host']].includes(site)) {
    throw new HttpError(403, `Pages of ${origin} may not use this server.`);
  }
}
