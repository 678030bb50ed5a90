import type { Command } from 'commander';
import type { ExportOptions } from '../../../ingestors/formats/columns/index.js';
import { type ConnectionOptions, clientCommand, connect, TIME_HELP, timeOption } from '../options.js';
import { finishIngest, sendEntries } from './send.js';

export function columnsCommand(): Command {
  return clientCommand('columns', 'send a CSV or .xlsx export of information_schema.columns as a snapshot')
    .argument('<file...>', 'the parts of one export, gzipped or not; a folder; or - for standard input')
    .requiredOption('-n, --namespace <name>', 'as in your events, such as snowflake://org-account or bigquery')
    .option('--database <name>', 'the database, if the export has no table_catalog')
    .option('--complete', "remove the tables that the export's schemas no longer have")
    .addOption(timeOption('--taken-at', 'when it was exported (default: when the newest file was written)'))
    .addHelpText('after', `\n${TIME_HELP}`)
    .action(ingestColumns);
}

async function ingestColumns(paths: string[], options: ConnectionOptions & ExportOptions): Promise<void> {
  const { readExport } = await import('../../../ingestors/formats/columns/index.js');
  const client = connect(options);
  await finishIngest(client, await sendEntries(client, await readExport(paths, options)));
}
