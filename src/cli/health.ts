// Root cause, and the check before a run.

import { type Command, InvalidArgumentError } from 'commander';
import { required } from '../base/collections.js';
import { InvalidInput } from '../base/errors.js';
import { count, words } from '../base/text.js';
import type { Client } from '../client/client.js';
import type { Asset } from '../client/generated.js';
import type { Result } from '../client/operations.js';
import { type AssetOptions, assetCommand, findAsset } from './assets.js';
import { connect, jsonOption, minutesIn, numberOption, type OutputOptions, TIME_HELP, timeOption } from './options.js';
import { report, style } from './terminal.js';
import { indent, labelled, more, paragraphs, section, table, time } from './text.js';

export interface Why {
  dataset: NonNullable<Result<typeof WHY>['dataset']>;
  rootCause: NonNullable<Result<typeof WHY>['rootCause']>;
}

interface Times {
  since?: string;
  asOf?: string;
}

const HALT = 2;
const INCIDENT =
  '... on Incident { kind at message dataset { namespace name } job { namespace name } run { runId } owners { name } }';
const WHY = `query Why($namespace: String!, $name: String!, $since: DateTime, $asOf: DateTime) {
  dataset(namespace: $namespace, name: $name, asOf: $asOf) { namespace name health { status } }
  rootCause(of: { namespace: $namespace, name: $name }, since: $since, asOf: $asOf) {
    since lastGoodRun { runId } rerun { namespace name }
    causes { depth isSymptom incident { ${INCIDENT} } path { to { namespace name } } }
  }
}`;
const PREFLIGHT = `query Preflight($job: JobRef!, $maxAge: Int) {
  preflight(job: $job, maxAgeMinutes: $maxAge) { ok problems { ${INCIDENT} } }
}`;

export function whyCommand(): Command {
  return assetCommand('why', 'rank what happened upstream of a dataset since its last good run', ['dataset'])
    .argument('<dataset>')
    .addOption(timeOption('--since', 'look from this time instead'))
    .addOption(timeOption('--as-of', 'as things stood at this time'))
    .addOption(numberOption('--limit', 'the most causes to show').default(10))
    .addOption(jsonOption())
    .addHelpText('after', `\n${TIME_HELP}`)
    .action(async (name: string, options: AssetOptions & OutputOptions & Times & { limit: number }) => {
      const client = connect(options);
      const answer = await readWhy(client, await findAsset(client, name, options), options);
      report(answer, options, (safe) => describeWhy(safe, options.limit));
    });
}

export async function readWhy(client: Client, { namespace, name }: Asset, { since, asOf }: Times = {}): Promise<Why> {
  const { dataset, rootCause } = await client.graphql(WHY, { namespace, name, since, asOf });
  if (!dataset || !rootCause) throw new InvalidInput(`${name} was not known at that time.`);
  return { dataset, rootCause };
}

function describeCause({ incident, isSymptom, path }: Why['rootCause']['causes'][number], index: number): string[] {
  const { kind, at, message, dataset, owners } = incident;
  const facts = labelled({
    when: time(at),
    path: path.length > 0 ? [dataset, ...path.map(({ to }) => to)].map(({ name }) => name).join(' → ') : '',
    tell: owners.map(({ name }) => name).join(', '),
  });
  const symptom = isSymptom ? style.dim('  (a fault further up may explain it)') : '';
  return [
    `${index + 1}. ${style.bold(dataset.name)}  ${words(kind)}${symptom}`,
    ...indent([` ${message}`, ...facts.map((line) => ` ${line}`)]),
  ];
}

export function describeWhy(
  { dataset, rootCause: { since, lastGoodRun, causes, rerun } }: Why,
  limit: number,
): string[] {
  const from = since ? `since ${lastGoodRun ? 'its last good run, at ' : ''}${time(since)}` : 'so far';
  const found = causes.length > 0 ? count(causes.length, 'possible cause') : 'Nothing has happened to it or upstream';
  return paragraphs(
    [`${dataset.name} is ${words(dataset.health.status).replace('unknown', 'of unknown health')}. ${found} ${from}.`],
    [...causes.slice(0, limit).flatMap(describeCause), ...more(limit, causes.length, '(raise --limit)')],
    section(
      'Rerun in this order',
      rerun.map(({ name }) => name),
    ),
  );
}

function parseAge(text: string): number {
  const minutes = minutesIn(text);
  if (!minutes) throw new InvalidArgumentError('It must be a length such as 30m, 26h or 7d.');
  return minutes;
}

export function preflightCommand(): Command {
  return assetCommand('preflight', `exit ${HALT} if a job's inputs are stale, failed their tests or drifted`, ['job'])
    .argument('<job>')
    .option('--max-age <length>', "hold all inputs to this age, such as 26h, beside the policy's", parseAge)
    .addOption(jsonOption())
    .action(preflight);
}

async function preflight(jobName: string, options: AssetOptions & OutputOptions & { maxAge?: number }): Promise<void> {
  const client = connect(options);
  const { namespace, name } = await findAsset(client, jobName, options);
  const { preflight: found } = await client.graphql(PREFLIGHT, { job: { namespace, name }, maxAge: options.maxAge });
  const answer = required(found, 'job');
  if (!answer.ok) process.exitCode = HALT;
  report({ job: { namespace, name }, ...answer }, options, ({ job, ok, problems }) => [
    ok ? `${job.name} may run.` : `${job.name} ${style.red('should not run')}.`,
    ...indent(table(problems.map(({ dataset, kind, message }) => [dataset.name, words(kind), message]))),
  ]);
}
