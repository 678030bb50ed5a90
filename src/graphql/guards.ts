// What HTTP and WebSocket operations have in common: their limits, and the form of their errors.
import {
  type ASTVisitor,
  GraphQLError,
  type GraphQLFormattedError,
  Kind,
  type SelectionSetNode,
  type ValidationContext,
} from 'graphql';
import type { Logger } from 'pino';
import { answerTo } from '../errors.js';
import { LIMITS } from '../limits.js';

export const PARSE_OPTIONS = { maxTokens: LIMITS.queryTokens };

/** Refuses an operation that nests too deeply, or whose fragments multiply it beyond what could be typed out. */
export function boundedSize(context: ValidationContext): ASTVisitor {
  const fragments = new Map<string, { depth: number; fields: number }>();
  const measure = (set: SelectionSetNode | undefined): { depth: number; fields: number } => {
    const total = { depth: 0, fields: 0 };
    for (const selection of set?.selections ?? []) {
      const own = selection.kind === Kind.FIELD ? 1 : 0;
      const inner =
        selection.kind === Kind.FRAGMENT_SPREAD
          ? measureFragment(selection.name.value)
          : measure(selection.selectionSet);
      total.depth = Math.max(total.depth, own + inner.depth);
      total.fields += own + inner.fields;
    }
    return total;
  };
  const measureFragment = (name: string): { depth: number; fields: number } => {
    if (!fragments.has(name)) {
      // Another rule reports a cycle.
      fragments.set(name, { depth: 0, fields: 0 });
      fragments.set(name, measure(context.getFragment(name)?.selectionSet));
    }
    return fragments.get(name) as { depth: number; fields: number };
  };
  return {
    OperationDefinition(operation): void {
      const { depth, fields } = measure(operation.selectionSet);
      const refuse = (message: string): void => context.reportError(new GraphQLError(message, { nodes: operation }));
      if (depth > LIMITS.queryDepth) {
        refuse(`The operation is ${depth} fields deep; the limit is ${LIMITS.queryDepth}.`);
      } else if (fields > LIMITS.queryFields) {
        refuse(`The operation has ${fields} fields; the limit is ${LIMITS.queryFields}.`);
      }
    },
  };
}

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
