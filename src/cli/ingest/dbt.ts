import { type Command, Option } from 'commander';
import type { DbtOptions } from '../../../ingestors/formats/dbt/index.js';
import { PRODUCTION } from '../../model/graph/environments.js';
import { type ConnectionOptions, clientCommand, connect, parseName } from '../options.js';
import { notify } from '../terminal.js';
import { finishIngest, sendEntries, sumOf } from './send.js';

type Options = ConnectionOptions & Omit<DbtOptions, 'environment' | 'known'> & { environment?: string };

export function dbtCommand(): Command {
  const command = clientCommand('dbt', 'send what a dbt target folder holds')
    .argument(
      '[folder]',
      'the folder with manifest.json and, if there are any, catalog.json, run_results.json and sources.json',
      'target',
    )
    .option(
      '--namespace <namespace>',
      "the warehouse, such as postgres://db:5432 (default: from dbt's profile)",
      parseName,
    )
    .option(
      '--job-namespace <namespace>',
      'of jobs and exposures (default: OPENLINEAGE_NAMESPACE, else dbt)',
      parseName,
    )
    .option('--environment <name>', "production, or another (default: told by the target's name)", parseName);
  return withDbtOptions(command).action(ingestDbt);
}

export function withDbtOptions(command: Command): Command {
  return command
    .addOption(
      new Option(
        '--job-names <style>',
        'as dbt-ol names them after `build`, after `run`, or from structured logs',
      ).choices(['build', 'run', 'logs']),
    )
    .option('--project-dir <folder>', 'where dbt_project.yml is (default: above the target folder)')
    .option('--profiles-dir <folder>', 'where profiles.yml is (default: where dbt found it)')
    .option('--profile <name>', 'the profile (default: the one that dbt used)')
    .option('--target <name>', "the profile's target (default: the one that dbt used)");
}

async function ingestDbt(folder: string, options: Options): Promise<void> {
  const { readDbt } = await import('../../../ingestors/formats/dbt/index.js');
  const { dbtLookups } = await import('./server-catalog.js');
  const client = connect(options);
  const { project, namespace, jobNamespace, environment, schemas, definitions } = await readDbt(folder, {
    ...options,
    runEnvironment: options.environment,
    environment: process.env,
    ...dbtLookups(client),
  });
  notify(`Sending the project ${project.name}, with its tables in ${namespace} and its jobs in ${jobNamespace}.`);
  if (environment !== PRODUCTION) {
    notify(
      `This is the environment ${environment}, so what is known of production stays. If it is production, add --environment production.`,
    );
  }
  const totals = await sendEntries(client, schemas);
  const rest = await sendEntries(client, definitions, { force: true });
  await finishIngest(client, sumOf(totals, rest));
}
