import { GraphQLError, type GraphQLFormattedError } from 'graphql';
import type { Logger } from 'pino';
import { answerTo } from '../errors.js';

/** Gives an error its code. The cause of an unexpected one goes to the log, not to the client. */
export function presentError(formatted: GraphQLFormattedError, cause: unknown, log: Logger): GraphQLFormattedError {
  const answer = answerTo(cause);
  if (answer) return { ...formatted, extensions: { code: answer.code } };
  if (cause === undefined || cause instanceof GraphQLError) return formatted;
  log.error(cause);
  return {
    ...formatted,
    message: "Headwater failed to answer this. The server's log has the cause.",
    extensions: { code: 'INTERNAL_SERVER_ERROR' },
  };
}
