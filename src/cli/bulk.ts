// Sends many operations in one request. Each must have variables, and one root field with the alias `result`.
import { chunks } from '../base/collections.js';
import type { Client } from '../client/client.js';
import type { Operation, Root, Variables } from '../client/operations.js';

export type Call<Text extends Operation> = Text extends unknown ? [text: Text, variables: Variables<Text>] : never;

const PARTS = /^(?<kind>\w+) \w+\((?<declarations>.*?)\) \{\s*result(?<field>:.*)\}$/s;

/** Numbers the variables and the alias of each call, so that they stay apart. */
function combine(calls: readonly [text: string, variables: object][]): { query: string; variables: object } {
  const parts = calls.map(([text], index) => PARTS.exec(text.replace(/\$\w+/g, `$&_${index}`))?.groups ?? {});
  const fields = parts.map(({ field }, index) => `result${index}${field}`);
  const values = calls.flatMap(([, own], index) =>
    Object.entries(own).map(([name, value]) => [`${name}_${index}`, value]),
  );
  return {
    query: `${parts[0]?.kind}(${parts.map(({ declarations }) => declarations).join(', ')}) { ${fields.join('\n')} }`,
    variables: Object.fromEntries(values),
  };
}

/** Returns the answers in the order of the calls. */
export async function askAll<C extends Call<Operation>>(
  client: Client,
  calls: readonly C[],
  perRequest: number,
): Promise<Root<C[0]>[]> {
  const answers: Root<C[0]>[] = [];
  for (const batch of chunks(calls, perRequest)) {
    const { query, variables } = combine(batch);
    const data = await client.untypedGraphql<Record<string, Root<C[0]>>>(query, variables);
    answers.push(...batch.map((_, index) => data[`result${index}`] as Root<C[0]>));
  }
  return answers;
}

/** Runs one query for each set of variables. */
export function askEach<Text extends Operation>(
  client: Client,
  text: Text,
  each: readonly Variables<Text>[],
  perRequest: number,
): Promise<Root<Text>[]> {
  return askAll(
    client,
    each.map((variables) => [text, variables] as Call<Operation>),
    perRequest,
  ) as Promise<Root<Text>[]>;
}

/** Returns why each mutation was refused, or undefined where it was applied. One that fails does not stop the others. */
export async function mutateAll(client: Client, calls: readonly Call<Operation>[]): Promise<(string | undefined)[]> {
  const reply = await client.post('/graphql', JSON.stringify(combine(calls)), { noTimeout: true });
  const { data, errors = [] } = reply.body as {
    data?: Record<string, { errors: { message: string }[] } | null>;
    errors?: { message: string; path?: string[] }[];
  };
  if (!data) throw client.unexpected(reply);
  return calls.map((_, index) => {
    const payload = data[`result${index}`];
    if (payload) return payload.errors[0]?.message;
    return errors.find(({ path }) => path?.[0] === `result${index}`)?.message ?? 'The server gave no answer.';
  });
}
