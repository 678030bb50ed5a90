import { Command, Option } from 'commander';
import { required } from '../base/collections.js';
import type { Client } from '../client/client.js';
import type { AppliedTag, TagFlow, TagRule } from '../client/generated.js';
import {
  type AssetKind,
  type AssetOptions,
  assetCommand,
  describeAsset,
  findAsset,
  findAssets,
  fullName,
} from './assets.js';
import { DOUBT, doubtsCommand, explainDoubt } from './doubts.js';
import {
  APPLIED_TAG,
  DECLARATION,
  describeDeclaration,
  describeHolders,
  describeUnused,
  explain,
  readHolders,
} from './labels.js';
import {
  ASSETS_PAYLOAD,
  assetRefs,
  EFFECT,
  labelAssets,
  type MutationOptions,
  mutate,
  reportEffect,
  withMutationOptions,
} from './mutation.js';
import { type ConnectionOptions, clientCommand, connect, jsonOption, type OutputOptions, parseTag } from './options.js';
import { printable, report, style } from './terminal.js';
import { assetCounts, indent, list, paragraphs, table, upperCase } from './text.js';

interface Verb {
  name: keyof typeof MUTATIONS;
  description: string;

  preposition: string;
  kinds?: AssetKind[];
  needsReason?: boolean;
}

type DefineOptions = ConnectionOptions &
  MutationOptions &
  Partial<Omit<TagRule, 'name' | 'flow'>> & { flow?: Lowercase<TagFlow> };

const MUTATIONS = {
  add: `mutation TagsAdd($assets: [AssetRef!]!, $tags: [String!]!, $reason: String, $dryRun: Boolean) {
    result: tagsAdd(assets: $assets, tags: $tags, reason: $reason, dryRun: $dryRun) { ${ASSETS_PAYLOAD} } }`,
  remove: `mutation TagsRemove($assets: [AssetRef!]!, $tags: [String!]!, $reason: String, $dryRun: Boolean) {
    result: tagsRemove(assets: $assets, tags: $tags, reason: $reason, dryRun: $dryRun) { ${ASSETS_PAYLOAD} } }`,
  block: `mutation TagsBlock($assets: [AssetRef!]!, $tags: [String!]!, $reason: String!, $dryRun: Boolean) {
    result: tagsBlock(assets: $assets, tags: $tags, reason: $reason, dryRun: $dryRun) { ${ASSETS_PAYLOAD} } }`,
  'rule-out': `mutation TagsRuleOut($assets: [AssetRef!]!, $tags: [String!]!, $reason: String!, $dryRun: Boolean) {
    result: tagsRuleOut(assets: $assets, tags: $tags, reason: $reason, dryRun: $dryRun) { ${ASSETS_PAYLOAD} } }`,
  unblock: `mutation TagsUnblock($assets: [AssetRef!]!, $tags: [String!]!, $reason: String, $dryRun: Boolean) {
    result: tagsUnblock(assets: $assets, tags: $tags, reason: $reason, dryRun: $dryRun) { ${ASSETS_PAYLOAD} } }`,
} as const;
const RELEASE = `mutation TagsRelease($assets: [AssetRef!]!, $reason: String!, $dryRun: Boolean) {
  result: tagsRelease(assets: $assets, reason: $reason, dryRun: $dryRun) { ${ASSETS_PAYLOAD} } }`;
export const TAG_DEFINE = `mutation TagDefine($tag: TagInput!, $reason: String, $dryRun: Boolean) {
  result: tagDefine(tag: $tag, reason: $reason, dryRun: $dryRun) { errors { message } effect { ${EFFECT} } } }`;

const VERBS: Verb[] = [
  { name: 'add', description: 'declare a tag, and let it flow', preposition: 'to' },
  { name: 'remove', description: 'withdraw a declared tag', preposition: 'from' },
  {
    name: 'block',
    description: 'keep columns from inheriting a tag and passing it on',

    preposition: 'at',
    kinds: ['column'],
    needsReason: true,
  },
  {
    name: 'rule-out',
    description: 'say that a possible tag is not there; a certain one still arrives',

    preposition: 'at',
    needsReason: true,
  },
  { name: 'unblock', description: 'lift a block, or take back a rule-out', preposition: 'at' },
];

const TAG_RULE = '... on Tag { name description flow crossesMasking crossesIndirect }';
export const TAG_RULES = `query TagRules { tags { ${TAG_RULE} } }`;
const POSSIBLE_TAG = `... on AppliedTag { ${APPLIED_TAG} doubt { ${DOUBT} } }`;
const TAG_BLOCK = `... on TagBlock { tag declaration { ${DECLARATION} } }`;
const TAGS_OF_ASSET = `query TagsOfAsset($id: ID!) {
  rules: tags { name flow }
  node(id: $id) {
    ... on Asset { tags { ${APPLIED_TAG} } }
    ... on Dataset { possibleTags { ${POSSIBLE_TAG} } ruledOut { ${TAG_BLOCK} } }
    ... on Column { possibleTags { ${POSSIBLE_TAG} } ruledOut { ${TAG_BLOCK} } blocks { ${TAG_BLOCK} } }
  }
}`;

export function tagCommand(): Command {
  const command = new Command('tag').description('declare, block, define and list tags');
  for (const subcommand of [
    ...VERBS.map(verbCommand),
    releaseCommand(),
    defineCommand(),
    listCommand(),
    findCommand(),
    doubtsCommand(),
  ]) {
    command.addCommand(subcommand);
  }
  return command;
}

function verbCommand({ name, description, preposition, kinds, needsReason }: Verb): Command {
  return withMutationOptions(assetCommand(name, description, kinds), { needsReason })
    .argument('<tag>', 'such as pii', parseTag)
    .argument(kinds ? '<column...>' : '<asset...>', 'by any unambiguous end of their names')
    .action((tag: string, names: string[], options: AssetOptions & MutationOptions) =>
      labelAssets(
        {
          noun: 'tag',
          verb: name,
          label: tag,
          preposition,
          send: (client, assets) => mutate(client, MUTATIONS[name], { assets, tags: [tag] }, options),
        },
        names,
        options,
      ),
    );
}

function releaseCommand(): Command {
  const description = 'say that the rows which ended edges brought are gone, so that retained tags go too';
  return withMutationOptions(assetCommand('release', description), { needsReason: true })
    .argument('<asset...>', 'datasets or columns')
    .action(async (names: string[], options: AssetOptions & MutationOptions) => {
      const client = connect(options);
      const assets = await findAssets(client, names, options);
      const effect = await mutate(client, RELEASE, { assets: assetRefs(assets) }, options);
      reportEffect({ verb: 'release', object: list(assets.map(fullName)) }, effect, options);
    });
}

function defineCommand(): Command {
  const command = clientCommand('define', 'set how a tag travels; what is not given stays as it is')
    .argument('<tag>', 'such as pii', parseTag)
    .option('--description <text>', 'what it means')
    .addOption(new Option('--flow <direction>', 'which way it travels').choices(['downstream', 'upstream', 'none']))
    .option('--crosses-masking', 'let it cross edges that mask values, such as a hash')
    .option('--no-crosses-masking', 'stop it at those')
    .option('--crosses-indirect', 'let it cross edges that carry no values, such as a filter')
    .option('--no-crosses-indirect', 'stop it at those');
  return withMutationOptions(command).action(define);
}

async function define(name: string, options: DefineOptions): Promise<void> {
  const client = connect(options);
  const { tags } = await client.graphql(TAG_RULES);
  const current = tags.find((tag) => tag.name === name);
  const rule: TagRule = {
    name,
    description: (options.description ?? current?.description) || null,
    flow: (options.flow && upperCase(options.flow)) ?? current?.flow ?? 'DOWNSTREAM',
    crossesMasking: options.crossesMasking ?? current?.crossesMasking ?? false,
    crossesIndirect: options.crossesIndirect ?? current?.crossesIndirect ?? false,
  };
  const effect = await mutate(client, TAG_DEFINE, { tag: rule }, options);
  reportEffect({ verb: 'define', object: `${name}: ${describeRule(rule)}` }, effect, options);
}

function describeRule({ flow, crossesMasking, crossesIndirect }: TagRule): string {
  if (flow === 'NONE') return 'stays in place';
  const crossed = [...(crossesMasking ? ['masked'] : []), ...(crossesIndirect ? ['indirect'] : [])];
  return `flows ${flow.toLowerCase()}${crossed.length > 0 ? `, also over ${list(crossed)} edges` : ''}`;
}

function listCommand(): Command {
  return assetCommand('list', "list all tags, or an asset's tags and how each got there")
    .argument('[asset]')
    .addOption(jsonOption())
    .action((name: string | undefined, options: AssetOptions & OutputOptions) =>
      name === undefined ? listAll(connect(options), options) : listOfAsset(connect(options), name, options),
    );
}

async function listAll(client: Client, options: OutputOptions): Promise<void> {
  const answer = await client.graphql(`query Tags { tags { ${TAG_RULE} counts { datasets columns jobs } } }`);
  report(answer.tags, options, (tags) => {
    const rows = tags.map((tag) => [
      style.bold(tag.name),
      assetCounts(tag.counts) || 'unused',
      describeRule(tag),
      style.dim(tag.description ?? ''),
    ]);
    return rows.length > 0 ? table(rows) : ['There are no tags yet.'];
  });
}

async function listOfAsset(client: Client, name: string, options: AssetOptions & OutputOptions): Promise<void> {
  const found = await findAsset(client, name, options);
  const { node, rules } = await client.graphql(TAGS_OF_ASSET, {
    id: found.id,
  });
  const upstream = new Set(rules.filter((rule) => rule.flow === 'UPSTREAM').map((rule) => printable(rule.name)));
  const why = (tag: AppliedTag): string[] => explain(tag, { upstream: upstream.has(tag.name) });
  report(
    { asset: found, ...required(node, 'asset') },
    options,
    ({ asset, tags = [], possibleTags = [], blocks = [], ruledOut = [] }) => {
      const entry = (tag: string, status: string, details: string[]): string[] => [
        `${style.bold(tag)}  ${status}`,
        ...indent(details),
      ];
      const lines = [
        ...tags.flatMap((tag) => entry(tag.name, tag.inherited ? 'inherited' : 'declared', why(tag))),
        ...possibleTags.flatMap((tag) =>
          entry(tag.name, 'possible', [...why(tag), ...(tag.doubt ? explainDoubt(tag.doubt) : [])]),
        ),
        ...ruledOut.flatMap(({ tag, declaration }) => entry(tag, 'ruled out', [describeDeclaration(declaration)])),
        ...blocks.flatMap(({ tag, declaration }) => entry(tag, 'blocked', [describeDeclaration(declaration)])),
      ];
      return [describeAsset(asset), ...indent(lines.length > 0 ? lines : ['has no tags'])];
    },
  );
}

function findCommand(): Command {
  return clientCommand('find', 'list everything that has a tag, or may have it')
    .argument('<tag>', 'such as pii', parseTag)
    .option('-n, --namespace <name>', 'only in this namespace')
    .addOption(jsonOption())
    .action(find);
}

async function find(tag: string, options: AssetOptions & OutputOptions): Promise<void> {
  const client = connect(options);
  const { namespace } = options;
  const possible = await readHolders(client, { possibleTag: tag, namespace });
  const answer = {
    ...(await readHolders(client, { tag, namespace })),
    possibleDatasets: possible.datasets,
    possibleColumns: possible.columns,
  };
  const { tags } = await client.graphql('query TagNames { tags { name } }');

  report(answer, options, ({ possibleDatasets: datasets, possibleColumns: columns, ...holders }) => {
    const lines = paragraphs(
      describeHolders(holders),
      describeHolders({ datasets, columns, jobs: [] }, 'Possibly; `tag doubts` says why'),
    );
    return lines.length > 0 ? lines : [describeUnused(`Nothing is tagged ${tag}.`, tag, tags)];
  });
}
