// The import's questions and commands to Headwater.

import type { Subject } from '../../../ingestors/connectors/marquez/names.js';
import { SetupError } from '../../base/errors.js';
import type { Client } from '../../client/client.js';
import type { AssetRef, AssetsPayload } from '../../client/generated.js';
import type { Operation, Root, Variables } from '../../client/operations.js';
import { askAll, type Call } from '../bulk.js';
import { readRoles } from '../roles.js';

const ASKED_AT_ONCE = 100;

export function refOf({ kind, namespace, name, column }: Subject): AssetRef {
  if (column !== undefined) return { column: { namespace, dataset: name, name: column } };
  return kind === 'job' ? { job: { namespace, name } } : { dataset: { namespace, name } };
}

/** The roles are checked first, so that an import does not fail after it has sent all its events. */
export async function checkRoles(client: Client): Promise<void> {
  const roles = await readRoles(client);
  if (roles.includes('ADMIN') || (roles.includes('PRODUCER') && roles.includes('STEWARD'))) return;
  throw new SetupError('An import needs the roles producer and steward.\nCheck HEADWATER_API_KEY.');
}

/** Pairs each item with the answer to its query, which is null if Headwater has no such asset. */
export async function lookUp<Item, C extends Call<Operation>>(
  client: Client,
  items: readonly Item[],
  callOf: (item: Item) => C,
): Promise<[Item, Root<C[0]> | undefined][]> {
  const answers = await askAll(client, items.map(callOf), ASKED_AT_ONCE);
  return items.map((item, index) => [item, answers[index]]);
}

/** Runs a mutation that takes `$reason`. Returns why it was refused, if it was. */
export async function command<Text extends Operation>(
  client: Client,
  text: Text,
  own: Variables<Text>,
): Promise<string | undefined> {
  const variables = { ...(own as object), reason: 'Imported from Marquez' };
  const answer = await client.graphql(text, variables as never, { noTimeout: true });
  return (answer as { result: Pick<AssetsPayload, 'errors'> }).result.errors[0]?.message;
}
