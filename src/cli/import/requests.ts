// The import's questions and commands to Headwater.

import type { Subject } from '../../../ingestors/connectors/marquez/names.js';
import { chunks } from '../../base/collections.js';
import { SetupError } from '../../base/errors.js';
import type { Client } from '../../client/client.js';

const ASKED_AT_ONCE = 100;

export function refOf({ kind, namespace, name, column }: Subject): object {
  return column === undefined
    ? { [kind]: { namespace, name } }
    : { column: { namespace, dataset: name, name: column } };
}

/** Checked first, so that an import does not fail after all its events. */
export async function checkRoles(client: Client): Promise<void> {
  const { viewer } = await client.graphql<{ viewer: { roles: string[] } }>('query Roles { viewer { roles } }');
  if (viewer.roles.includes('ADMIN') || ['PRODUCER', 'STEWARD'].every((role) => viewer.roles.includes(role))) return;
  throw new SetupError('An import needs the roles producer and steward.\nCheck HEADWATER_API_KEY.');
}

/** Each item with the asset that its subject names, or null. */
export async function lookUp<Item extends { subject: Subject }, Asset>(
  client: Client,
  items: readonly Item[],
  selection: string,
): Promise<[Item, Asset | null][]> {
  const found: [Item, Asset | null][] = [];
  for (const chunk of chunks(items, ASKED_AT_ONCE)) {
    const variables: Record<string, string> = {};
    const pass = (value: string): string => {
      const name = `v${Object.keys(variables).length}`;
      variables[name] = value;
      return `$${name}`;
    };
    const fields = chunk.map(({ subject: { kind, namespace, name, column } }, index) => {
      const [field, rest] =
        column === undefined
          ? [kind, `name: ${pass(name)}`]
          : ['column', `dataset: ${pass(name)}, name: ${pass(column)}`];
      return `a${index}: ${field}(namespace: ${pass(namespace)}, ${rest}) { ${selection} }`;
    });
    const declarations = Object.keys(variables).map((name) => `$${name}: String!`);
    const answers = await client.graphql<Record<string, Asset | null>>(
      `query Assets(${declarations.join()}) { ${fields.join(' ')} }`,
      variables,
    );
    found.push(...chunk.map((item, index): [Item, Asset | null] => [item, answers[`a${index}`] ?? null]));
  }
  return found;
}

/** Runs a mutation, whose arguments are [GraphQL type, value]. Returns why it was refused, if it was. */
export async function command(
  client: Client,
  field: string,
  given: Record<string, [type: string, value: unknown]>,
): Promise<string | undefined> {
  const all = Object.entries({ ...given, reason: ['String', 'Imported from Marquez'] });
  const document = `mutation Import(${all.map(([name, [type]]) => `$${name}: ${type}`).join()}) {
    result: ${field}(${all.map(([name]) => `${name}: $${name}`).join()}) { errors { message } } }`;
  const variables = Object.fromEntries(all.map(([name, [, value]]) => [name, value]));
  const { result } = await client.graphql<{ result: { errors: { message: string }[] } }>(document, variables, {
    patient: true,
  });
  return result.errors[0]?.message;
}
