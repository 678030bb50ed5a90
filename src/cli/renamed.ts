import { required } from '../base/collections.js';
import type { Client } from '../client/client.js';
import type { Asset } from '../client/generated.js';
import { fullName } from './assets.js';
import { notify } from './terminal.js';
import { time } from './text.js';

const RENAMES = `query Renames($id: ID!) {
  node(id: $id) { ... on Dataset { columns(first: 10000) { nodes { name rename { from { id } at status } } } } }
}`;

/** Warns if a column was renamed. Its old name has no dependents left, which would look like "safe to change". */
export async function warnOfRenames(client: Client, assets: Asset[]): Promise<void> {
  for (const asset of assets) {
    if (!asset.dataset) continue;
    const { node } = await client.graphql(RENAMES, { id: asset.dataset.id });
    for (const { name, rename } of required(node?.columns, 'dataset').nodes) {
      if (rename?.from.id !== asset.id || rename.status === 'REJECTED') continue;
      const verb = rename.status === 'CONFIRMED' ? 'was renamed' : 'was likely renamed';
      notify(`Note: ${fullName(asset)} ${verb} to ${name}, at ${time(rename.at)}. Ask about that name too.`);
    }
  }
}
