import type { Command } from 'commander';
import { InvalidInput } from '../base/errors.js';
import { readIfThere, writeAtomically } from '../base/files.js';
import { words } from '../base/text.js';
import type { Client } from '../client/client.js';
import type { Result } from '../client/operations.js';
import { LATEST_CURSOR } from '../client/selections.js';
import { ASSET, assetCommand, fullName } from './assets.js';
import { CHANGE_KINDS, changeFilterOf, type FilterOptions, withChangeFilter } from './change-filter.js';
import { shellWord } from './invocation.js';
import { connect, jsonOption, type OutputOptions } from './options.js';
import { describeSchemaChange, SCHEMA_CHANGE } from './schema-changes.js';
import { notify, printJson, show, style } from './terminal.js';
import { time } from './text.js';

interface WatchOptions extends FilterOptions, OutputOptions {
  after?: string;
  cursorFile?: string;
}

type Change = Result<typeof CHANGES>['changes'];

/** A commit can have a million changes, and the file is written for one in so many of them. */
const CHANGES_PER_SAVE = 500;
const KIND_WIDTH = Math.max(...CHANGE_KINDS.map((kind) => kind.length));
const CHANGES = `subscription Watch($filter: ChangeFilter, $after: String) {
  changes(filter: $filter, after: $after) {
    cursor kind why endsCommit recordedAt actor reason fact { position }
    asset { ${ASSET} } tag owner summary schemaChange { ${SCHEMA_CHANGE} }
  }
}`;

export function watchCommand(): Command {
  return withChangeFilter(assetCommand('watch', 'print changes as they happen, until Ctrl-C'))
    .option('--after <cursor>', 'start after this change, not from now')
    .option('--cursor-file <file>', 'start after the cursor in this file, if it exists, and keep it up to date')
    .addOption(jsonOption('print one JSON object a line, each with its cursor'))
    .action(watch);
}

async function watch(name: string | undefined, options: WatchOptions): Promise<void> {
  const client = connect(options);
  // The latest cursor is read first, so that nothing is missed if the connection drops before any change has come.
  const { latestCursor } = await client.graphql(LATEST_CURSOR);
  const { filter, asset } = await changeFilterOf(client, name, options);
  const { cursorFile } = options;
  const after = options.after ?? (cursorFile && (await readIfThere(cursorFile))?.trim());
  if (after !== undefined) {
    await checkCursor(client, after, options.after === undefined ? `${cursorFile} must hold` : '--after takes');
  }
  let [cursor, unsaved, saving] = [after ?? latestCursor, 0, Promise.resolve()];
  // Standard output is flushed before the cursor is saved, so that a crash loses no change.
  const saveCursor = (): Promise<void> => {
    const reached = cursor;
    unsaved = 0;
    saving = saving.then(async () => {
      await new Promise((resolve) => process.stdout.write('', resolve));
      if (cursorFile) await writeAtomically(cursorFile, `${reached}\n`);
    });
    return saving;
  };
  await saveCursor();

  const { followFeed } = await import('../client/feed.js');
  const changes = followFeed<Change>(client, {
    query: CHANGES,
    variables: { filter },
    after: cursor,
    onConnection: (connected) => notify(connected ? 'Connected again.' : 'Connection lost. Trying again…'),
  });
  let isStopping = false;
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.once(signal, () => {
      isStopping = true;
      if (!cursorFile) notify(`To go on from here, add: --after ${shellWord(cursor)}`);
      void saveCursor().finally(() => process.exit());
    });
  }
  notify(`Watching ${asset ? fullName(asset) : client.url}. Ctrl-C stops.`);
  for await (const change of changes) {
    if (isStopping) return;
    if (options.json) printJson(change);
    else show(change, describeChange);
    cursor = change.cursor;
    if (change.endsCommit || ++unsaved === CHANGES_PER_SAVE) await saveCursor();
  }
}

async function checkCursor(client: Client, after: string, source: string): Promise<void> {
  try {
    await client.graphql('query CursorCheck($after: String) { audit(after: $after, first: 1) { nodes { cursor } } }', {
      // The server takes an empty cursor for the beginning, but refuses a space.
      after: after || ' ',
    });
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
    throw new InvalidInput(`${source} a cursor that \`watch\` printed for this store, when stopped or with --json.`);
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
    change.why && style.dim(words(change.why)),
    schemaChange?.breaking && style.red('BREAKING'),
    kind === 'COMMAND' && style.dim(`by ${change.actor}${reason ? `: ${reason}` : ''}`),
  ];
  return [parts.filter(Boolean).join('  ')];
}
