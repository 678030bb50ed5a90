import { type Command, Option } from 'commander';
import { InvalidInput } from '../base/errors.js';
import type { Client } from '../client/client.js';
import type { Asset } from '../client/generated.js';
import { shellWord } from './invocation.js';
import { type ConnectionOptions, clientCommand } from './options.js';
import { printable } from './terminal.js';
import { indent, table, upperCase } from './text.js';

export type AssetKind = 'dataset' | 'column' | 'job';

export interface AssetOptions extends ConnectionOptions {
  namespace?: string | undefined;
  kind?: AssetKind | undefined;
}

export const ASSET =
  '... on Asset { type: __typename id namespace name removedAt ... on Column { dataset { id name } } }';

export const ASSET_KINDS: AssetKind[] = ['dataset', 'column', 'job'];

// The most matches that Query.lookup returns.
const LOOKUP_LIMIT = 20;
const LOOKUP = `query Lookup($name: String!, $namespace: String, $kinds: [AssetKind!]) {
  lookup(name: $name, namespace: $namespace, kinds: $kinds) { matches { ${ASSET} } suggestions { ${ASSET} } }
}`;
const BY_ID = `query AssetById($id: ID!) { node(id: $id) { ${ASSET} } }`;

/** A command whose arguments are short names of assets. `kinds` are those it can act on. */
export function assetCommand(name: string, description: string, kinds: AssetKind[] = ASSET_KINDS): Command {
  const command = clientCommand(name, description).option('-n, --namespace <name>', 'look for names only here');
  const kind = new Option('--kind <kind>', 'look only for this kind of asset').choices(kinds);
  return command.addOption(kinds.length > 1 ? kind : kind.default(kinds[0]).hideHelp());
}

export function fullName(asset: { name: string; dataset?: { name: string } }): string {
  return asset.dataset ? `${asset.dataset.name}.${asset.name}` : asset.name;
}

export function kindOf(asset: Asset): string {
  return asset.type.toLowerCase();
}

/** `shop.orders.amount (column in postgres://db:5432)`. */
export function describeAsset(asset: Asset): string {
  return `${fullName(asset)} (${kindOf(asset)} in ${asset.namespace})`;
}

/** Names assets in brief, and adds the namespace wherever two of `among` would otherwise read the same. */
export function namer(among: Asset[]): (asset: Asset) => string {
  const namespaces = new Map<string, Set<string>>();
  for (const asset of among) {
    const owner = asset.dataset?.name ?? asset.name;
    namespaces.set(owner, (namespaces.get(owner) ?? new Set<string>()).add(asset.namespace));
  }
  return (asset) => {
    const shared = (namespaces.get(asset.dataset?.name ?? asset.name)?.size ?? 0) > 1;
    return shared ? `${fullName(asset)} (${asset.namespace})` : fullName(asset);
  };
}

/** The one asset that a short name or an id means. */
export async function findAsset(client: Client, name: string, options: AssetOptions): Promise<Asset> {
  const { lookup } = await client.graphql(LOOKUP, {
    name,
    namespace: options.namespace,
    kinds: options.kind && [upperCase(options.kind)],
  });
  const [match, ...rivals] = lookup.matches;
  if (match && rivals.length === 0) return match;
  if (match) throw new InvalidInput(ambiguity(name, lookup.matches).join('\n'));

  const { node } = await client.graphql(BY_ID, { id: name });
  if (node?.type && (!options.kind || options.kind === kindOf(node))) return node;
  throw new InvalidInput(absence(name, options, lookup.suggestions).join('\n'));
}

/** Finds several assets, and names all that it cannot find at once. */
export async function findAssets(client: Client, names: string[], options: AssetOptions): Promise<Asset[]> {
  const assets = new Map<string, Asset>();
  const problems: string[] = [];
  for (const name of new Set(names)) {
    try {
      const asset = await findAsset(client, name, options);
      assets.set(asset.id, asset);
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
      problems.push(error.message);
    }
  }
  if (problems.length > 0) throw new InvalidInput(problems.join('\n'));
  return [...assets.values()];
}

function ambiguity(name: string, matches: Asset[]): string[] {
  const amount = matches.length < LOOKUP_LIMIT ? matches.length : `${LOOKUP_LIMIT} or more`;
  const rows = matches.map((asset) => [wayToName(asset, matches), kindOf(asset), asset.namespace].map(printable));
  return [`"${printable(name)}" could mean ${amount} assets. Use one of these:`, ...indent(table(rows))];
}

/** The shortest arguments that select `asset` and none of the other matches. */
function wayToName(asset: Asset, among: Asset[]): string {
  const name = fullName(asset);
  const rivals = among.filter((other) => other !== asset && fullName(other) === name);
  const word = shellWord(name);
  if (printable(name) !== name || name.startsWith('-')) return `${shellWord(asset.id)}  # ${name}`;
  if (rivals.length === 0) return word;
  const kind = `--kind ${kindOf(asset)}`;
  const namespace = `--namespace ${shellWord(asset.namespace)}`;
  if (rivals.every((rival) => rival.type !== asset.type)) return `${word} ${kind}`;
  if (rivals.every((rival) => rival.namespace !== asset.namespace)) return `${word} ${namespace}`;
  const twin = rivals.some((rival) => rival.type === asset.type && rival.namespace === asset.namespace);
  return twin ? `${shellWord(asset.id)}  # ${name}` : `${word} ${kind} ${namespace}`;
}

function absence(name: string, { kind, namespace }: AssetOptions, suggestions: Asset[]): string[] {
  const place = namespace === undefined ? '' : ` in the namespace ${namespace}`;
  const problem = printable(`No ${kind ?? 'dataset, column or job'}${place} is named "${name}".`);
  if (suggestions.length === 0) return [problem];
  const rows = suggestions.map((asset) => [fullName(asset), kindOf(asset), asset.namespace].map(printable));
  return [`${problem} Did you mean:`, ...indent(table(rows))];
}
