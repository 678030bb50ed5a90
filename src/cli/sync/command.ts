import { Command } from 'commander';
import { count } from '../../base/text.js';
import { shellWord } from '../invocation.js';
import {
  type ConnectionOptions,
  clientCommand,
  connect,
  jsonOption,
  numberOption,
  type OutputOptions,
} from '../options.js';
import { notify, print, printJson } from '../terminal.js';

interface SyncOptions extends ConnectionOptions, OutputOptions {
  rules: string;
  database?: string;
  lift?: boolean;
  maxLifts: number;
  after?: string;
}

const MOST_LIFTS = 20;

function step(name: string, description: string): Command {
  return clientCommand(name, description)
    .option('--rules <file>', 'which tag means what in which warehouse', 'headwater-sync.yaml')
    .option('--database <url>', 'the PostgreSQL database (default: from PGHOST, PGDATABASE and the like)')
    .option('--lift', 'also lift restrictions whose tag has gone')
    .addOption(numberOption('--max-lifts', 'lift none if there are more columns than this').default(MOST_LIFTS))
    .addOption(jsonOption())
    .action((options: SyncOptions) => run(name === 'apply', options));
}

export function syncCommand(): Command {
  return new Command('sync')
    .description('turn tags into what a warehouse enforces')
    .addCommand(
      step('plan', 'print PostgreSQL grants, Snowflake tags or Lake Formation permissions').option(
        '--after <cursor>',
        'for Snowflake and Lake Formation: tags that went before this have been lifted',
      ),
    )
    .addCommand(step('apply', 'run the plan on PostgreSQL'));
}

async function run(apply: boolean, options: SyncOptions): Promise<void> {
  const { sync } = await import('./sync.js');
  const { rules: rulesFile, database, after, lift, maxLifts } = options;
  const outcome = await sync(connect(options), { rulesFile, apply, database, after, mostLifts: lift ? maxLifts : 0 });
  const { lines, restricted, liftable, lifted, problems, warnings, cursor } = outcome;
  if (problems.length > 0) process.exitCode = 1;
  if (options.json) return printJson(outcome, 2);
  if (lines.length > 0) print(lines);
  const summary = [
    `${apply ? 'Restricted' : 'Restricts'} ${count(restricted, 'column')}${lifted ? `, and ${apply ? 'lifted' : 'lifts'} ${liftable}` : ''}.`,
  ];
  if (liftable > 0 && !lift) summary.push(`--lift would free ${count(liftable, 'column')} whose tag has gone.`);
  if (lifted && cursor) summary.push(`Once this has run, give the next plan --after ${shellWord(cursor)}`);
  notify(...summary, ...warnings, ...problems);
}
