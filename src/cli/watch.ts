import type { Command } from 'commander';
import type { Client } from '../client/client.js';
import { InvalidInput } from '../errors.js';
import { ASSET, type Asset, type AssetOptions, assetCommand, findAsset, fullName } from './assets.js';
import { shellWord } from './invocation.js';
import { connect, enumListOption, jsonOption, listOption, type OutputOptions, parseTag } from './options.js';
import { describeSchemaChange, SCHEMA_CHANGE, type SchemaChange } from './schema-changes.js';
import { notify, printJson, show, style } from './terminal.js';
import { time, words } from './text.js';

interface WatchOptions extends AssetOptions, OutputOptions {
  change?: string[];
  tag?: string[];
  actor?: string;
  after?: string;
}

interface Change {
  cursor: string;
  kind: string;
  recordedAt: string;
  actor: string;
  reason: string | null;
  asset: Asset | null;
  tag: string | null;
  owner: string | null;
  summary: string | null;
  schemaChange: SchemaChange | null;
}

export const CHANGE_KINDS = [
  'TAG_ADDED',
  'TAG_REMOVED',
  'POSSIBLE_TAG_ADDED',
  'POSSIBLE_TAG_REMOVED',
  'OWNER_ADDED',
  'OWNER_REMOVED',
  'LINEAGE_CHANGED',
  'SCHEMA_CHANGED',
  'COMMAND',
];

const KIND_WIDTH = Math.max(...CHANGE_KINDS.map((kind) => kind.length));
const CHANGES = `subscription Watch($filter: ChangeFilter, $after: String) {
  changes(filter: $filter, after: $after) {
    cursor kind recordedAt actor reason asset { ${ASSET} } tag owner summary schemaChange { ${SCHEMA_CHANGE} }
  }
}`;

export function watchCommand(): Command {
  return assetCommand('watch', 'print changes as they happen, until Ctrl-C')
    .argument('[asset]', 'only this asset; a dataset includes its columns')
    .addOption(enumListOption('--change <kind>', 'only this kind of change', CHANGE_KINDS))
    .addOption(listOption('--tag <tag>', 'only changes of this tag', parseTag))
    .option('--actor <name>', 'only what this actor caused')
    .option('--after <cursor>', 'start after this change, not from now')
    .addOption(jsonOption('print one JSON object a line, each with its cursor'))
    .action(watch);
}

async function watch(name: string | undefined, options: WatchOptions): Promise<void> {
  const client = connect(options);
  // Asked for first, so that nothing is missed if the connection drops before any change has come.
  const { latestCursor } = await client.graphql<{ latestCursor: string }>('query Cursor { latestCursor }');
  const asset = name === undefined ? undefined : await findAsset(client, name, options);
  const scope = asset ? { asset: { id: asset.id } } : { namespace: options.namespace };
  if (options.after !== undefined) await checkCursor(client, options.after);
  let cursor = options.after ?? latestCursor;

  const { followFeed } = await import('../client/feed.js');
  const changes = followFeed<Change>(client, {
    query: CHANGES,
    variables: { filter: { ...scope, kinds: options.change, tags: options.tag, actor: options.actor } },
    after: cursor,
    onConnection: (connected) => notify(connected ? 'Connected again.' : 'Connection lost. Trying again…'),
  });
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.once(signal, () => {
      notify(`To go on from here, add: --after ${shellWord(cursor)}`);
      process.stdout.write('', () => process.exit());
    });
  }
  notify(`Watching ${asset ? fullName(asset) : client.url}. Ctrl-C stops.`);
  for await (const change of changes) {
    if (options.json) printJson(change);
    else show(change, describeChange);
    cursor = change.cursor;
  }
}

async function checkCursor(client: Client, after: string): Promise<void> {
  try {
    await client.graphql('query Check($after: String) { audit(after: $after, first: 1) { nodes { cursor } } }', {
      after,
    });
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
    throw new InvalidInput('--after takes a cursor that `watch` printed for this store, when stopped or with --json.');
  }
}

function describeChange(change: Change): string[] {
  const { kind, asset, tag, owner, schemaChange, reason } = change;
  const paint = kind.endsWith('_ADDED') ? style.green : kind.endsWith('_REMOVED') ? style.red : style.cyan;
  const parts = [
    style.dim(time(change.recordedAt)),
    paint(words(kind).padEnd(KIND_WIDTH)),
    asset && kind !== 'COMMAND' && fullName(asset),
    schemaChange ? describeSchemaChange(schemaChange) : (change.summary ?? (tag ? style.magenta(`#${tag}`) : owner)),
    schemaChange?.breaking && style.red('BREAKING'),
    kind === 'COMMAND' && style.dim(`by ${change.actor}${reason ? `: ${reason}` : ''}`),
  ];
  return [parts.filter(Boolean).join('  ')];
}
