import { type Command, Option } from 'commander';
import type { Client } from '../client/client.js';
import { InvalidInput } from '../errors.js';
import { type Asset, type AssetOptions, findAssets, fullName } from './assets.js';
import { connect, jsonOption, type OutputOptions } from './options.js';
import { printable, report, style } from './terminal.js';
import { type AssetCounts, assetCounts, COUNTS, count, indent, list, words } from './text.js';

export interface MutationOptions extends OutputOptions {
  reason?: string | undefined;
  dryRun?: boolean | undefined;
}

export interface Effect {
  changes: { kind: string; assets: AssetCounts }[];
}

/** A mutation's name, and its arguments other than `reason` and `dryRun` as [GraphQL type, value]. */
export interface Mutation {
  field: string;
  arguments: Record<string, [type: string, value: unknown]>;
}

export interface Refusable {
  errors: { message: string }[];
}

const MOST_NAMES = 3;

// What each kind of change did, and would do, to the assets that stand in for %.
const EFFECTS: Record<string, [did: string, wouldDo: string]> = {
  TAG_ADDED: ['tagged %', 'would tag %'],
  TAG_REMOVED: ['untagged %', 'would untag %'],
  POSSIBLE_TAG_ADDED: ['marked % as possibly tagged', 'would mark % as possibly tagged'],
  POSSIBLE_TAG_REMOVED: ['cleared a possible tag from %', 'would clear a possible tag from %'],
  OWNER_ADDED: ['gave an owner to %', 'would give an owner to %'],
  OWNER_REMOVED: ['took an owner from %', 'would take an owner from %'],
};

export function withMutationOptions(command: Command, { needsReason = false } = {}): Command {
  return command
    .addOption(new Option('--reason <text>', 'why, for the audit trail').makeOptionMandatory(needsReason))
    .option('--dry-run', 'show the effect and change nothing')
    .addOption(jsonOption());
}

export async function mutate(client: Client, mutation: Mutation, options: MutationOptions): Promise<Effect> {
  const given = Object.entries({
    ...mutation.arguments,
    ...(options.reason !== undefined && { reason: ['String!', options.reason] }),
    dryRun: ['Boolean!', options.dryRun ?? false],
  });
  const { result } = await client.graphql<{ result: Refusable & { effect: Effect } }>(
    `mutation(${given.map(([name, [type]]) => `$${name}: ${type}`).join(', ')}) {
      result: ${mutation.field}(${given.map(([name]) => `${name}: $${name}`).join(', ')}) {
        errors { message }
        effect { changes { kind assets ${COUNTS} } }
      }
    }`,
    Object.fromEntries(given.map(([name, [, value]]) => [name, value])),
  );
  return accepted(result).effect;
}

export function accepted<Payload extends Refusable>(payload: Payload): Payload {
  if (payload.errors.length === 0) return payload;
  throw new InvalidInput(payload.errors.map((error) => printable(error.message)).join('\n'));
}

/** Runs a mutation on named assets, and prints its effect under a headline such as `Added pii to orders.email`. */
export async function mutateAssets(
  names: string[],
  options: AssetOptions & MutationOptions,
  mutation: Mutation,
  headline: (assets: string) => string,
): Promise<void> {
  const client = connect(options);
  const assets = await findAssets(client, names, options);
  const withAssets = { ...mutation, arguments: { ...mutation.arguments, assets: assetRefs(assets) } };
  const effect = await mutate(client, withAssets, options);
  const subject = assets.length > MOST_NAMES ? count(assets.length, 'asset') : list(assets.map(fullName));
  reportEffect(headline(subject), effect, options);
}

export function assetRefs(assets: Asset[]): [string, unknown] {
  return ['[AssetRef!]!', assets.map(({ id }) => ({ id }))];
}

export function reportEffect(headline: string, effect: Effect, options: MutationOptions): void {
  const dryRun = options.dryRun ?? false;
  report({ dryRun, ...effect }, options, ({ changes }) => {
    const lines = changes.flatMap(({ kind, assets }) => {
      const phrase = EFFECTS[kind]?.[dryRun ? 1 : 0] ?? `${words(kind)}: %`;
      return kind === 'COMMAND' ? [] : phrase.replace('%', assetCounts(assets));
    });
    const unchanged = `no asset's tags or owners ${dryRun ? 'would change' : 'changed'}`;
    return [
      `${dryRun ? `${style.yellow('Dry run:')} ` : ''}${style.bold(printable(headline))}`,
      ...indent(lines.length > 0 ? lines : [unchanged]),
    ];
  });
}
