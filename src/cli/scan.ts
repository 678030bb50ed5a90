import { setTimeout as sleep } from 'node:timers/promises';
import { type Command, InvalidArgumentError, Option } from 'commander';
import type { Scanner } from '../../ingestors/connectors/database/scanner.js';
import { CONNECTORS, sourceAt } from '../../ingestors/connectors/index.js';
import { InvalidInput, SetupError, Unavailable } from '../base/errors.js';
import type { Client } from '../client/client.js';
import { finishIngest, sendEntries, sumOf } from './ingest/send.js';
import { type ConnectionOptions, clientCommand, connect, listOption } from './options.js';
import { notify, print, printable } from './terminal.js';
import { counts, indent, table, time } from './text.js';

interface Options extends ConnectionOptions {
  schema?: string[];
  namespace?: string;
  /** In seconds. */
  every?: number;
  force?: boolean;
}

const DAY = 86_400;
const SECONDS: Record<string, number> = { s: 1, m: 60, h: 3600, d: DAY };
const LONGEST_INTERVAL_DAYS = 7;

export function scanCommand(): Command {
  const every = new Option('--every <interval>', 'scan again until stopped, such as every 15m, 6h or 1d');
  return clientCommand('scan', 'send the schemas of a database, and the lineage inside it')
    .argument('<database>', 'its URL, in one of the forms below')
    .addOption(listOption('--schema <name>', 'scan only this schema', String))
    .option('-n, --namespace <name>', "the database's namespace in your events (default: from its host and port)")
    .addOption(every.argParser(parseInterval))
    .option('--force', 'where no table is found, remove all that were there')
    .addHelpText('after', describeConnectors)
    .action(run);
}

function describeConnectors(): string {
  const rows = CONNECTORS.map(({ example, datasetNames, capabilities }) => [
    example,
    datasetNames,
    capabilities.join(', '),
  ]);
  const secrets = CONNECTORS.flatMap((connector) => connector.secrets).join(' or ');
  const lines = indent(table([['URL', 'Names of datasets', 'What is read'], ...rows]));
  return ['', 'Databases:', ...lines, '', `The password may be in ${secrets}. No rows are read.`].join('\n');
}

function parseInterval(text: string): number {
  const [, amount, unit = ''] = /^(\d+)([smhd])$/.exec(text) ?? [];
  const seconds = Number(amount) * (SECONDS[unit] ?? 0);
  if (seconds > 0 && seconds <= LONGEST_INTERVAL_DAYS * DAY) return seconds;
  throw new InvalidArgumentError(`It must be from 1s to ${LONGEST_INTERVAL_DAYS}d, such as 15m or 6h.`);
}

async function run(url: string, options: Options): Promise<void> {
  const { schema: schemas, namespace, every, force } = options;
  if (force && every) throw new InvalidInput('--force is for a single scan, so it cannot go with --every.');
  const source = sourceAt(url);
  const { ignored } = source.address;
  if (ignored.length > 0) notify(`Ignoring these settings of the URL: ${ignored.join(', ')}.`);
  const { Scanner } = await import('../../ingestors/connectors/database/scanner.js');
  const { listingsOn, writtenViewsOn } = await import('./ingest/server-catalog.js');
  const client = connect(options);
  const scanner = new Scanner(source, {
    schemas,
    namespace,
    force,
    listings: listingsOn(client),
    writtenViews: writtenViewsOn(client),
  });
  if (every) await repeat(every, () => scanOnce(client, scanner, force));
  else await scanOnce(client, scanner, force);
}

async function scanOnce(client: Client, scanner: Scanner, force: boolean | undefined): Promise<void> {
  const scan = await scanner.scan();
  const datasets = scan.catalog.scopes.flatMap((scope) => scope.datasets);
  const view = datasets.filter(({ kind }) => kind === 'VIEW').length;
  const column = datasets.reduce((sum, { fields = [] }) => sum + fields.length, 0);
  const found = counts({ table: datasets.length - view, view, column }) || 'nothing';
  print([`Found ${found} in ${printable(scanner.namespace)} at ${time(new Date().toISOString())}.`]);

  const totals = await sendEntries(client, scan.snapshots, { force });
  const ofEvents = await sendEntries(client, scan.events);
  if (ofEvents.errors === 0) scan.acknowledge();
  await finishIngest(client, sumOf(totals, ofEvents));
}

async function repeat(seconds: number, work: () => Promise<void>): Promise<never> {
  // The server stores each snapshot and event whole or not at all, so the process may exit at any moment.
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(0));
  for (;;) {
    const due = sleep(seconds * 1000);
    await work().catch((error: unknown) => {
      if (!(error instanceof InvalidInput || error instanceof Unavailable || error instanceof SetupError)) throw error;
      notify(...`${time(new Date().toISOString())}: ${error.message}`.split('\n'), 'The next scan will try again.');
    });
    await due;
  }
}
