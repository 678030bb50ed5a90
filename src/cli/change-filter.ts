import type { Command } from 'commander';
import type { Client } from '../client/client.js';
import type { Asset, ChangeFilter, ChangeKind } from '../client/generated.js';
import { type AssetOptions, findAsset } from './assets.js';
import { enumListOption, listOption, parseTag } from './options.js';

export interface FilterOptions extends AssetOptions {
  change?: ChangeKind[];
  tag?: string[];
  actor?: string;
}

export const CHANGE_KINDS: ChangeKind[] = [
  'TAG_ADDED',
  'TAG_REMOVED',
  'POSSIBLE_TAG_ADDED',
  'POSSIBLE_TAG_REMOVED',
  'OWNER_ADDED',
  'OWNER_REMOVED',
  'LINEAGE_CHANGED',
  'SCHEMA_CHANGED',
  'FINDING_OPENED',
  'FINDING_CHANGED',
  'FINDING_CLOSED',
  'COMMAND',
];

export function withChangeFilter(command: Command): Command {
  return command
    .argument('[asset]', 'only this asset; a dataset includes its columns')
    .addOption(enumListOption('--change <kind>', 'only this kind of change', CHANGE_KINDS))
    .addOption(listOption('--tag <tag>', 'only changes of this tag', parseTag))
    .option('--actor <name>', 'only what this actor caused');
}

/** A ChangeFilter, and the asset that it names. */
export async function changeFilterOf(
  client: Client,
  name: string | undefined,
  options: FilterOptions,
): Promise<{ filter: ChangeFilter; asset?: Asset }> {
  const asset = name === undefined ? undefined : await findAsset(client, name, options);
  const scope = asset ? { asset: { id: asset.id } } : { namespace: options.namespace };
  return { asset, filter: { ...scope, kinds: options.change, tags: options.tag, actor: options.actor } };
}
