import { Command, InvalidArgumentError, Option } from 'commander';
import { required } from '../base/collections.js';
import type { Client } from '../client/client.js';
import type { Owner, OwnerRole } from '../client/generated.js';
import { type AssetOptions, assetCommand, describeAsset, findAsset } from './assets.js';
import { APPLIED_OWNER, describeHolders, describeUnused, explain, readHolders } from './labels.js';
import {
  ASSETS_PAYLOAD,
  EFFECT,
  labelAssets,
  type MutationOptions,
  mutate,
  reportEffect,
  withMutationOptions,
} from './mutation.js';
import {
  type ConnectionOptions,
  clientCommand,
  connect,
  jsonOption,
  type OutputOptions,
  parseName,
} from './options.js';
import { report, style } from './terminal.js';
import { assetCounts, indent, table, upperCase } from './text.js';

type Contact = Owner['contacts'][number];

interface DefineOptions extends ConnectionOptions, MutationOptions {
  description?: string;
  contact?: Contact[];
  clearContacts?: boolean;
}

const OWNER = '... on Owner { name description contacts { kind value } }';
const OWNERS_ADD = `mutation OwnersAdd($assets: [AssetRef!]!, $owners: [String!]!, $role: OwnerRole, $reason: String, $dryRun: Boolean) {
  result: ownersAdd(assets: $assets, owners: $owners, role: $role, reason: $reason, dryRun: $dryRun) { ${ASSETS_PAYLOAD} } }`;
const OWNERS_REMOVE = `mutation OwnersRemove($assets: [AssetRef!]!, $owners: [String!]!, $reason: String, $dryRun: Boolean) {
  result: ownersRemove(assets: $assets, owners: $owners, reason: $reason, dryRun: $dryRun) { ${ASSETS_PAYLOAD} } }`;
const DEFINE = `mutation OwnerDefine($owner: OwnerInput!, $reason: String, $dryRun: Boolean) {
  result: ownerDefine(owner: $owner, reason: $reason, dryRun: $dryRun) { errors { message } effect { ${EFFECT} } } }`;
const OWNERS_OF_ASSET = `query OwnersOfAsset($id: ID!) {
  node(id: $id) { ... on Asset { owners { ${APPLIED_OWNER} role contacts { kind value } } } }
}`;

export function ownerCommand(): Command {
  const command = new Command('owner').description('declare, define and list owners');
  for (const subcommand of [addCommand(), removeCommand(), defineCommand(), listCommand(), findCommand()]) {
    command.addCommand(subcommand);
  }
  return command;
}

function addCommand(): Command {
  return withMutationOptions(assetCommand('add', 'declare an owner, who also gets what is made from the assets'))
    .argument('<owner>', 'a person or team, such as team:data', parseName)
    .argument('<asset...>', 'by any unambiguous end of their names')
    .addOption(new Option('--role <role>', 'what they are to it').choices(['owner', 'steward']).default('owner'))
    .action(
      (owner: string, names: string[], options: AssetOptions & MutationOptions & { role: Lowercase<OwnerRole> }) =>
        labelAssets(
          {
            noun: 'owner',
            verb: 'add',
            label: owner,
            preposition: `as ${options.role} of`,
            send: (client, assets) =>
              mutate(client, OWNERS_ADD, { assets, owners: [owner], role: upperCase(options.role) }, options),
          },
          names,
          options,
        ),
    );
}

function removeCommand(): Command {
  return withMutationOptions(assetCommand('remove', 'withdraw a declared owner'))
    .argument('<owner>', 'a person or team, such as team:data', parseName)
    .argument('<asset...>', 'by any unambiguous end of their names')
    .action((owner: string, names: string[], options: AssetOptions & MutationOptions) =>
      labelAssets(
        {
          noun: 'owner',
          verb: 'remove',
          label: owner,
          preposition: 'from',
          send: (client, assets) => mutate(client, OWNERS_REMOVE, { assets, owners: [owner] }, options),
        },
        names,
        options,
      ),
    );
}

function defineCommand(): Command {
  const command = clientCommand('define', "set an owner's description and contacts; what is not given stays as it is")
    .argument('<owner>', 'a person or team, such as team:data', parseName)
    .option('--description <text>', 'who they are')
    .option('--contact <kind=value>', 'such as slack=#data (repeatable; replaces all earlier contacts)', parseContact)
    .addOption(new Option('--clear-contacts', 'remove all contacts').conflicts('contact'));
  return withMutationOptions(command).action(define);
}

function parseContact(text: string, earlier: Contact[] = []): Contact[] {
  const [, kind, value] = /^([^=]+)=(.+)$/s.exec(text) ?? [];
  if (!kind || !value) throw new InvalidArgumentError('Write it as kind=value, such as email=data@example.com.');
  return [...earlier, { kind, value }];
}

async function define(name: string, options: DefineOptions): Promise<void> {
  const client = connect(options);
  const { owners } = await client.graphql(`query OwnerDetails { owners { ${OWNER} } }`);
  const current = owners.find((owner) => owner.name === name);
  const owner: Owner = {
    name,
    description: (options.description ?? current?.description) || null,
    contacts: options.clearContacts ? [] : (options.contact ?? current?.contacts ?? []),
  };
  const effect = await mutate(client, DEFINE, { owner }, options);
  reportEffect(
    { verb: 'define', object: `${name}: ${describeContacts(owner.contacts) || 'no contacts'}` },
    effect,
    options,
  );
}

function describeContacts(contacts: Contact[]): string {
  return contacts.map(({ kind, value }) => `${kind} ${value}`).join(', ');
}

function listCommand(): Command {
  return assetCommand('list', "list all owners, or an asset's owners and why each is one")
    .argument('[asset]')
    .addOption(jsonOption())
    .action((name: string | undefined, options: AssetOptions & OutputOptions) =>
      name === undefined ? listAll(connect(options), options) : listOfAsset(connect(options), name, options),
    );
}

async function listAll(client: Client, options: OutputOptions): Promise<void> {
  const answer = await client.graphql(`query Owners { owners { ${OWNER} counts { datasets columns jobs } } }`);
  report(answer.owners, options, (owners) => {
    const rows = owners.map((owner) => [
      style.bold(owner.name),
      assetCounts(owner.counts) || 'owns nothing',
      describeContacts(owner.contacts),
      style.dim(owner.description ?? ''),
    ]);
    return rows.length > 0 ? table(rows) : ['There are no owners yet.'];
  });
}

async function listOfAsset(client: Client, name: string, options: AssetOptions & OutputOptions): Promise<void> {
  const found = await findAsset(client, name, options);
  const { node } = await client.graphql(OWNERS_OF_ASSET, { id: found.id });
  report({ asset: found, owners: required(node?.owners, 'asset') }, options, ({ asset, owners }) => {
    const lines = owners.flatMap((owner) => [
      `${style.bold(owner.name)}  ${owner.role.toLowerCase()}, ${owner.inherited ? 'inherited' : 'declared'}`,
      ...indent([describeContacts(owner.contacts), ...explain(owner)].filter(Boolean)),
    ]);
    return [describeAsset(asset), ...indent(lines.length > 0 ? lines : ['has no owner'])];
  });
}

function findCommand(): Command {
  return clientCommand('find', 'list everything that an owner has')
    .argument('<owner>', 'a person or team, such as team:data', parseName)
    .option('-n, --namespace <name>', 'only in this namespace')
    .addOption(jsonOption())
    .action(async (owner: string, options: AssetOptions & OutputOptions) => {
      const client = connect(options);
      const answer = await readHolders(client, { owner, namespace: options.namespace });
      const { owners } = await client.graphql('query OwnerNames { owners { name } }');
      report(answer, options, (holders) => {
        const lines = describeHolders(holders);
        return lines.length > 0 ? lines : [describeUnused(`${owner} owns nothing.`, owner, owners)];
      });
    });
}
