import type { FastifyError, FastifyInstance } from 'fastify';
import type { Logger } from 'pino';
import { httpStatusOf, Refusal } from '../../base/errors.js';

export class HttpError extends Error {
  constructor(
    readonly statusCode: number,
    message: string,
  ) {
    super(message);
  }
}

export const INTERNAL_ERROR = "Headwater failed on this request. The server's log has the cause.";

function statusOf(error: FastifyError): number {
  if (error instanceof Refusal) return error.errors[0]?.code === 'NOT_FOUND' ? 404 : 400;
  return httpStatusOf(error)?.status ?? error.statusCode ?? 500;
}

/** Every refusal is JSON: `{ error }`, or at /graphql, `{ errors }` as GraphQL clients expect. */
export function registerErrors(app: FastifyInstance, log: Logger): void {
  app.setErrorHandler((error: FastifyError, request, reply) => {
    const status = statusOf(error);
    if (status === 500) log.error(error);
    if (status === 503) reply.header('retry-after', '1');
    if (status === 401) reply.header('www-authenticate', 'Bearer');
    const tooLarge = `The body is larger than the limit of ${request.routeOptions.bodyLimit / 2 ** 20} MB.`;
    const message = status === 500 ? INTERNAL_ERROR : status === 413 ? tooLarge : error.message;
    if (request.routeOptions.url !== '/graphql') return reply.code(status).send({ error: message });
    return reply
      .code(status)
      .send({ errors: [{ message, extensions: { code: httpStatusOf(error)?.code ?? 'BAD_REQUEST' } }] });
  });
  app.setNotFoundHandler((request, reply) =>
    reply.code(404).send({
      error: `There is no ${request.method} ${request.url}. Events go to POST /api/v1/lineage, and queries to /graphql.`,
    }),
  );
}
