// Subscribers who ask the same of a change share one execution, which would otherwise be most of a fan-out's time.
import {
  createSourceEventStream,
  type ExecutionArgs,
  type ExecutionResult,
  execute,
  print,
  TypeInfo,
  visit,
  visitWithTypeInfo,
} from 'graphql';
import { keyOf } from '../../base/digest.js';
import { endable } from '../../base/iterators.js';
import type { Delivery } from '../../query/feed/follow.js';
import type { Context } from './context.js';

/** All that shapes an answer. The root field's arguments, such as the cursor, only choose the changes. */
function questionOf({ schema, document, operationName, variableValues, contextValue }: ExecutionArgs): string {
  const types = new TypeInfo(schema);
  const used: unknown[] = [];
  const shape = visit(
    document,
    visitWithTypeInfo(types, {
      VariableDefinition: () => false,
      Argument: () =>
        types.getParentType() === schema.getSubscriptionType() && !types.getDirective() ? null : undefined,
      Variable: ({ name }) => void used.push({ value: variableValues?.[name.value] }),
    }),
  );
  const { roles, namespaces } = (contextValue as Context).caller;
  return keyOf(print(shape), operationName, used, roles, namespaces);
}

function answer(args: ExecutionArgs, question: string, delivery: Delivery): Promise<ExecutionResult> {
  const { change, reader } = delivery;
  const executeOwn = async (): Promise<ExecutionResult> => execute({ ...args, rootValue: delivery });
  const answers = reader.memo('answers under way', () => new Map<string, Promise<ExecutionResult>>());
  const key = `${question} ${change.sequence} ${change.endsCommit}`;
  const shared = answers.get(key);
  // An error points into the text of the one who asked.
  if (shared) return shared.then((result) => (result.errors ? executeOwn() : result));
  const own = executeOwn();
  answers.set(key, own);
  // All who keep up ask in one turn, so no answer need be kept for longer.
  return own.finally(() => setImmediate(() => answers.delete(key)));
}

/** As graphql-js's `subscribe`. */
export async function subscribe(args: ExecutionArgs): Promise<AsyncIterable<ExecutionResult> | ExecutionResult> {
  const source = await createSourceEventStream(args);
  if (!(Symbol.asyncIterator in source)) return source;
  const deliveries = (source as AsyncIterable<Delivery>)[Symbol.asyncIterator]();
  const question = questionOf(args);
  return endable(
    async () => {
      const next = await deliveries.next();
      return next.done ? next : { value: await answer(args, question, next.value) };
    },
    () => deliveries.return?.(),
  );
}
