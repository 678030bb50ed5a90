// Many calls of GraphQL fields in one request.

import { chunks } from '../base/collections.js';
import type { Client } from '../client/client.js';

export interface Call {
  field: string;
  arguments: Record<string, [type: string, value: unknown]>;
  selection: string;
}

function operationOf(kind: 'query' | 'mutation', calls: readonly Call[]): { query: string; variables: object } {
  const [declared, variables]: [string[], Record<string, unknown>] = [[], {}];
  const fields = calls.map(({ field, arguments: given, selection }, index) => {
    const passed = Object.entries(given).map(([name, [type, value]]) => {
      declared.push(`$${name}${index}: ${type}`);
      variables[name + index] = value;
      return `${name}: $${name}${index}`;
    });
    return `c${index}: ${field}(${passed.join(', ')}) { ${selection} }`;
  });
  return { query: `${kind}(${declared.join(', ')}) { ${fields.join('\n')} }`, variables };
}

/** The answers, in order. */
export async function askAll<Answer>(client: Client, calls: readonly Call[], perRequest: number): Promise<Answer[]> {
  const answers: Answer[] = [];
  for (const batch of chunks(calls, perRequest)) {
    const { query, variables } = operationOf('query', batch);
    const data = await client.graphql<Record<string, Answer>>(query, variables);
    answers.push(...batch.map((_, index) => data[`c${index}`] as Answer));
  }
  return answers;
}

/** Each call's payload or, where the server would not run it, the reason. One that fails does not stop the others. */
export async function mutateAll<Payload>(client: Client, calls: readonly Call[]): Promise<(Payload | string)[]> {
  const reply = await client.post('/graphql', JSON.stringify(operationOf('mutation', calls)), { patient: true });
  const { data, errors = [] } = reply.body as {
    data?: Record<string, Payload | null>;
    errors?: { message: string; path?: string[] }[];
  };
  if (!data) throw client.unexpected(reply);
  return calls.map(
    (_, index) =>
      data[`c${index}`] ??
      errors.find(({ path }) => path?.[0] === `c${index}`)?.message ??
      'The server gave no answer.',
  );
}
