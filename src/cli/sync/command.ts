import { Command } from 'commander';
import { count } from '../../base/text.js';
import { shellWord } from '../invocation.js';
import {
  type ConnectionOptions,
  clientCommand,
  connect,
  jsonOption,
  listOption,
  numberOption,
  type OutputOptions,
} from '../options.js';
import { notify, print, printJson } from '../terminal.js';
import type { Outcome, SyncRequest } from './plan.js';

interface SyncOptions extends ConnectionOptions, OutputOptions {
  rules: string;
  database?: string;
  lift?: boolean;
  maxLifts: number;
  after?: string;
  permissions?: string[];
}

const MOST_LIFTS = 20;
const WATCH_SECONDS = 60;

function step(name: string, description: string): Command {
  return clientCommand(name, description)
    .option('--rules <file>', 'which tag means what in which warehouse', 'headwater-sync.yaml')
    .option('--database <url>', 'the PostgreSQL database (default: from PGHOST, PGDATABASE and the like)')
    .option('--lift', 'also lift restrictions whose tag has gone')
    .addOption(numberOption('--max-lifts', 'lift none if there are more columns than this').default(MOST_LIFTS))
    .addOption(jsonOption());
}

export function syncCommand(): Command {
  return new Command('sync')
    .description('turn tags into what a warehouse enforces')
    .addCommand(
      step('plan', 'print what would make the warehouse enforce the rules; exit 2 if it is seen not to')
        .option('--after <cursor>', 'unless it is PostgreSQL: tags that went before this have been lifted')
        .addOption(
          listOption(
            '--permissions <file>',
            'for Lake Formation: what `aws lakeformation list-permissions` prints',
            String,
          ),
        )
        .action((options: SyncOptions) => run(false, options)),
    )
    .addCommand(
      step('apply', 'run the plan on PostgreSQL; exit 1 if a role can still read what it may not').action(
        (options: SyncOptions) => run(true, options),
      ),
    )
    .addCommand(
      step('watch', 'apply again whenever tags or schemas change, until Ctrl-C')
        .addOption(
          numberOption('--every', 'and after this many seconds, for grants that come back').default(WATCH_SECONDS),
        )
        .action(watch),
    );
}

function requestOf(apply: boolean, { rules, database, after, permissions, lift, maxLifts }: SyncOptions): SyncRequest {
  return { rulesFile: rules, apply, database, after, permissions, mostLifts: lift ? maxLifts : 0 };
}

async function watch(options: SyncOptions & { every: number }): Promise<void> {
  const { watchAndSync } = await import('./watch.js');
  await watchAndSync(connect(options), requestOf(true, options), options.every, (outcome) =>
    show(true, outcome, options),
  );
}

async function run(apply: boolean, options: SyncOptions): Promise<void> {
  const { sync } = await import('./sync.js');
  const outcome = await sync(connect(options), requestOf(apply, options));
  if (outcome.problems.length > 0) process.exitCode = 1;
  else if (outcome.differs) process.exitCode = 2;
  show(apply, outcome, options);
}

function show(apply: boolean, outcome: Outcome, options: SyncOptions): void {
  const { lines, restricted, liftable, lifted, problems, warnings, cursor } = outcome;
  if (options.json) return printJson(outcome, 2);
  if (lines.length > 0) print(lines);
  const summary = [
    `${apply ? 'Restricted' : 'Restricts'} ${count(restricted, 'column')}${lifted ? `, and ${apply ? 'lifted' : 'lifts'} ${liftable}` : ''}.`,
  ];
  if (liftable > 0 && !options.lift) summary.push(`--lift would free ${count(liftable, 'column')} whose tag has gone.`);
  if (lifted && cursor) summary.push(`Once this has run, give the next plan --after ${shellWord(cursor)}`);
  notify(...summary, ...warnings, ...problems);
}
