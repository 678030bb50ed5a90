import type { Client } from '../client/client.js';
import { type Asset, fullName } from './assets.js';
import { notify } from './terminal.js';
import { time } from './text.js';

interface Columns {
  columns: { nodes: { name: string; rename: { from: { id: string }; at: string; status: string } | null }[] };
}

const RENAMES = `query Renames($id: ID!) {
  node(id: $id) { ... on Dataset { columns(first: 10000) { nodes { name rename { from { id } at status } } } } }
}`;

/** Nothing depends on a column's old name any more, which must not pass for "safe to change". */
export async function warnOfRenames(client: Client, assets: Asset[]): Promise<void> {
  for (const asset of assets) {
    if (!asset.dataset) continue;
    const { node } = await client.graphql<{ node: Columns }>(RENAMES, { id: asset.dataset.id });
    for (const { name, rename } of node.columns.nodes) {
      if (rename?.from.id !== asset.id || rename.status === 'REJECTED') continue;
      const verb = rename.status === 'CONFIRMED' ? 'was renamed' : 'was likely renamed';
      notify(`Note: ${fullName(asset)} ${verb} to ${name}, at ${time(rename.at)}. Ask about that name too.`);
    }
  }
}
