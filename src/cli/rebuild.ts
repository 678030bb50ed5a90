import type { Command } from 'commander';
import { count } from '../base/text.js';
import { call } from './mutation.js';
import { type ConnectionOptions, clientCommand, connect } from './options.js';
import { notify, print } from './terminal.js';

const REBUILD =
  'mutation Rebuild($dryRun: Boolean) { result: graphRebuild(dryRun: $dryRun) { errors { message } facts } }';

export function rebuildCommand(): Command {
  return clientCommand('rebuild', 'derive the graph again from the journal')
    .option('--dry-run', 'count the facts and change nothing')
    .action(rebuild);
}

async function rebuild(options: ConnectionOptions & { dryRun?: boolean }): Promise<void> {
  const client = connect(options);
  const replay = async (dryRun: boolean): Promise<string> =>
    count((await call(client, REBUILD, { dryRun })).facts, 'fact');

  const facts = await replay(true);
  if (options.dryRun) return print([`Dry run: a rebuild would replay ${facts}.`]);
  notify(`Replaying ${facts}. The server answers other requests with 503 until it is done.`);
  print([`Rebuilt the graph from ${await replay(false)}.`]);
}
