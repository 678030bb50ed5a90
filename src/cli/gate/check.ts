import { setFlagsFromString } from 'node:v8';
import type { Command } from 'commander';
import type { Client } from '../../client/client.js';
import type { Check } from '../../client/generated.js';
import { environmentName, PRODUCTION } from '../../model/graph/environments.js';
import { type Origin, originOf, withOriginOptions } from '../git.js';
import { withDbtOptions } from '../ingest/dbt.js';
import { withSqlOptions } from '../ingest/sql.js';
import { call } from '../mutation.js';
import { type ConnectionOptions, clientCommand, connect, listOption, parseName } from '../options.js';
import { notify } from '../terminal.js';
import type { Change, ChangeOptions } from './change/index.js';
import { type ReportOptions, withReportOptions, writeCheck } from './output.js';
import { CHECK } from './report.js';

type Options = ConnectionOptions & ChangeOptions & Origin & ReportOptions & { dryRun?: boolean; policy?: string[] };

const CHECK_RUN = `mutation CheckRun($records: [ProposedRecordInput!]!, $unread: [UnreadInput!], $policy: JSON, $commit: String, $author: String, $dryRun: Boolean) {
  result: checkRun(records: $records, unread: $unread, policy: $policy, commit: $commit, author: $author, dryRun: $dryRun) {
    errors { message } check { ${CHECK} } } }`;

const APPROVED = `query ApprovedChecks($commit: String) {
  checks(commit: $commit, first: 100) { nodes { number digest remarks { message verdict } approvals { environment actor } } } }`;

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
    .addOption(
      listOption(
        '--policy <path>',
        'the policy files that come with the change; a weaker policy needs an approver',
        String,
      ),
    )
    .option('--dry-run', 'do not journal the check');
  withReportOptions(withOriginOptions(command));
  withSqlOptions(command.optionsGroup('For SQL files:'));
  withDbtOptions(command.optionsGroup('For dbt:'));
  return command
    .addHelpText(
      'after',
      '\nIt exits with 0 for pass, 2 for fail, 3 for unknown unless it was approved, and 1 if it could not run.',
    )
    .action(check);
}

export async function runCheck(
  client: Client,
  { records, unread }: Change,
  { commit, author, dryRun, policy }: Origin & { dryRun?: boolean; policy?: unknown },
): Promise<Check> {
  return (await call(client, CHECK_RUN, { records, unread, policy, commit, author, dryRun })).check;
}

/** Says who has approved this very change for production, with every doubt that it has now, if anybody has. */
async function approvalOf(client: Client, { digest, commit, remarks }: Check): Promise<string | undefined> {
  const doubts = remarks.filter(({ verdict }) => verdict !== 'PASS');
  for (const earlier of (await client.graphql(APPROVED, { commit })).checks.nodes) {
    const approval = earlier.approvals.find(({ environment }) => environmentName(environment) === PRODUCTION);
    const seen = new Set(earlier.remarks.map(({ message }) => message));
    if (approval && earlier.digest === digest && doubts.every(({ message }) => seen.has(message))) {
      return `${approval.actor} approved the same change as check ${earlier.number}, so it may ship.`;
    }
  }
  return undefined;
}

async function check(paths: string[], options: Options): Promise<void> {
  // V8 would spend over a second optimising the SQL parser, and the process would wait for that before it ends.
  setFlagsFromString('--wasm-tiering-budget=2000000000');
  const { readChange } = await import('./change/index.js');
  const client = connect(options);
  const change = await readChange(client, paths, options);
  for (const { where, message } of change.warnings) notify(`${where}: warning: ${message}`);
  const files = options.policy && (await (await import('../../rules/policy/files.js')).readPolicyFiles(options.policy));
  const origin = await originOf(options, paths[0] as string);
  const checked = await runCheck(client, change, { ...options, ...origin, policy: files?.policy });
  const approval = checked.verdict === 'UNKNOWN' ? await approvalOf(client, checked) : undefined;
  // The exit code is set before printing, since a closed pipe, as with `| head`, ends the program at once.
  process.exitCode = approval ? EXIT_CODES.PASS : EXIT_CODES[checked.verdict];
  await writeCheck(checked, options);
  if (approval) notify(approval);
}
