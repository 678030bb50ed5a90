import { GraphQLError, type GraphQLFormattedError } from 'graphql';
import { httpStatusOf } from '../../base/errors.js';

/** Whether this cause of an error is Headwater's own fault, and so for the log rather than the client. */
export function isFault(cause: unknown): boolean {
  return cause !== undefined && !(cause instanceof GraphQLError) && !httpStatusOf(cause);
}

/** Gives an error its code, and hides a fault. */
export function presentError(formatted: GraphQLFormattedError, cause: unknown): GraphQLFormattedError {
  const answer = httpStatusOf(cause);
  if (answer) return { ...formatted, extensions: { code: answer.code } };
  if (!isFault(cause)) return formatted;
  return {
    ...formatted,
    message: "Headwater failed to answer this. The server's log has the cause.",
    extensions: { code: 'INTERNAL_SERVER_ERROR' },
  };
}
