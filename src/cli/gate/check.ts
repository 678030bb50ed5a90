import type { Command } from 'commander';
import type { Client } from '../../client/client.js';
import type { Check } from '../../client/generated.js';
import { type Origin, originOf, withOriginOptions } from '../git.js';
import { withDbtOptions } from '../ingest/dbt.js';
import { withSqlOptions } from '../ingest/sql.js';
import { call } from '../mutation.js';
import { type ConnectionOptions, clientCommand, connect, parseName } from '../options.js';
import { notify } from '../terminal.js';
import type { Change, ChangeOptions } from './change/index.js';
import { type ReportOptions, withReportOptions, writeCheck } from './output.js';
import { CHECK } from './report.js';

type Options = ConnectionOptions & ChangeOptions & Origin & ReportOptions & { dryRun?: boolean };

const CHECK_RUN = `mutation CheckRun($records: [ProposedRecordInput!]!, $unread: [UnreadInput!], $commit: String, $author: String, $dryRun: Boolean) {
  result: checkRun(records: $records, unread: $unread, commit: $commit, author: $author, dryRun: $dryRun) {
    errors { message } check { ${CHECK} } } }`;

const EXIT_CODES = { PASS: 0, FAIL: 2, UNKNOWN: 3 };

export function checkCommand(): Command {
  const command = clientCommand('check', 'judge a proposed change, and change no lineage')
    .argument('<path...>', 'SQL files, a dbt project or its target folder, snapshots or events')
    .option(
      '-n, --namespace <name>',
      "the warehouse, such as postgres://db:5432 (for dbt: from dbt's profile)",
      parseName,
    )
    .option('--job-namespace <name>', 'of the jobs, as for `ingest`', parseName)
    .option('--dry-run', 'do not journal the check');
  withReportOptions(withOriginOptions(command));
  withSqlOptions(command.optionsGroup('For SQL files:'));
  withDbtOptions(command.optionsGroup('For dbt:'));
  return command
    .addHelpText('after', '\nIt exits with 0 for pass, 2 for fail, 3 for unknown, and 1 if it could not run.')
    .action(check);
}

export async function runCheck(
  client: Client,
  { records, unread }: Change,
  { commit, author, dryRun }: Origin & { dryRun?: boolean },
): Promise<Check> {
  return (await call(client, CHECK_RUN, { records, unread, commit, author, dryRun })).check;
}

async function check(paths: string[], options: Options): Promise<void> {
  const { readChange } = await import('./change/index.js');
  const client = connect(options);
  const change = await readChange(client, paths, options);
  for (const { where, message } of change.warnings) notify(`${where}: warning: ${message}`);
  const checked = await runCheck(client, change, { ...options, ...(await originOf(options, paths[0] as string)) });
  // The exit code is set before printing, since a closed pipe, as with `| head`, ends the program at once.
  process.exitCode = EXIT_CODES[checked.verdict];
  await writeCheck(checked, options);
}
