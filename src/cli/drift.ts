import { type Command, Option } from 'commander';
import { required } from '../base/collections.js';
import { LIMITS } from '../base/limits.js';
import { words } from '../base/text.js';
import type { Client } from '../client/client.js';
import type { DriftList, SchemaChangeKind } from '../client/generated.js';
import { ASSET, type AssetOptions, findAsset, namer } from './assets.js';
import { commandLine } from './invocation.js';
import {
  clientCommand,
  connect,
  enumListOption,
  jsonOption,
  numberOption,
  type OutputOptions,
  TIME_HELP,
  timeOption,
} from './options.js';
import { describeSchemaChange, describeSource, SCHEMA_CHANGE, SCHEMA_CHANGE_KINDS } from './schema-changes.js';
import { printable, report, style } from './terminal.js';
import { counts, indent, more, paragraphs, table, time } from './text.js';

interface DriftOptions extends AssetOptions, OutputOptions {
  upstreamOf?: string;
  since?: string;
  until?: string;
  breaking?: boolean;
  change?: SchemaChangeKind[];
  limit: number;
}

type Drift = DriftList['changes'][number];

const DRIFT_LIST = `... on SchemaChangeConnection { totalCount changes: nodes {
  ${SCHEMA_CHANGE}
  impact {
    columns(first: 1) { totalCount }
    datasets(first: 5) { totalCount nodes { certain dataset { ${ASSET} } } }
    jobs(first: 1) { totalCount }
    owners
  }
} }`;
const DRIFT = `query Drift($filter: DriftFilter, $first: Int) { drift(filter: $filter, first: $first) { ${DRIFT_LIST} } }`;
const UPSTREAM_DRIFT = `query UpstreamDrift($namespace: String!, $name: String!, $breaking: Boolean, $first: Int) {
  job(namespace: $namespace, name: $name) { upstreamDrift(breaking: $breaking, first: $first) { ${DRIFT_LIST} } }
}`;

export function driftCommand(): Command {
  const upstreamOf = new Option('--upstream-of <job>', "only what changed upstream since the job's last success");
  return clientCommand('drift', 'show schema changes, newest first, and what each reached')
    .argument('[dataset]', 'only this dataset')
    .option('-n, --namespace <name>', 'only in this namespace; with a dataset or job, look for its name only here')
    .addOption(upstreamOf.conflicts(['since', 'until', 'change']))
    .addOption(timeOption('--since', 'at or after this time'))
    .addOption(timeOption('--until', 'at or before this time'))
    .option('--breaking', 'only changes that can break a reader')
    .addOption(enumListOption('--change <kind>', 'only this kind of change', SCHEMA_CHANGE_KINDS))
    .addOption(numberOption('--limit', 'the most changes to show', LIMITS.pageSize).default(50))
    .addOption(jsonOption())
    .addHelpText('after', `\n${TIME_HELP}`)
    .action(drift);
}

async function drift(dataset: string | undefined, options: DriftOptions, command: Command): Promise<void> {
  const { upstreamOf } = options;
  if (dataset !== undefined && upstreamOf !== undefined) {
    command.error('error: give a dataset or --upstream-of, not both');
  }
  const client = connect(options);
  const answer = await (upstreamOf === undefined
    ? readDrift(client, dataset, options)
    : readUpstreamDrift(client, upstreamOf, options));
  report(answer, options, ({ changes, totalCount }) => {
    if (changes.length === 0) {
      const scope = upstreamOf === undefined ? '' : ` upstream of ${printable(upstreamOf)} since its last success`;
      return [`No ${options.breaking ? 'breaking ' : ''}schema changes found${scope}.`];
    }
    const name = namer(changes.map((change) => change.dataset));
    return paragraphs(
      ...changes.map((change) => describeDrift(change, name(change.dataset), options)),
      more(changes.length, totalCount, '(raise --limit)'),
    );
  });
}

async function readDrift(client: Client, name: string | undefined, options: DriftOptions): Promise<DriftList> {
  const { namespace, since, until, breaking, change: kinds, limit: first } = options;
  const dataset = name === undefined ? undefined : await findAsset(client, name, { namespace, kind: 'dataset' });
  const scope = dataset ? { dataset: { namespace: dataset.namespace, name: dataset.name } } : { namespace };
  const filter = { ...scope, since, until, breaking, kinds };
  return (await client.graphql(DRIFT, { filter, first })).drift;
}

async function readUpstreamDrift(client: Client, jobName: string, options: DriftOptions): Promise<DriftList> {
  const { namespace, name } = await findAsset(client, jobName, { namespace: options.namespace, kind: 'job' });
  const variables = { namespace, name, breaking: options.breaking, first: options.limit };
  return required((await client.graphql(UPSTREAM_DRIFT, variables)).job, 'job').upstreamDrift;
}

function describeDrift(change: Drift, dataset: string, options: DriftOptions): string[] {
  const { rename, impact } = change;
  const facts = [['seen', `${time(change.at)}, in ${describeSource(change)}`]];
  if (rename && change.kind !== 'RENAME_SUSPECTED') {
    facts.push(['rename', `${rename.from.name} → ${rename.to.name}, ${words(rename.status)}`]);
  }
  if (rename?.to.tags.length) {
    facts.push([
      'tags',
      `${rename.to.name} has ${style.magenta(rename.to.tags.map((tag) => `#${tag.name}`).join(' '))}`,
    ]);
  }
  if (rename?.status === 'AWAITING_REVIEW' && change.kind !== 'COLUMN_REMOVED') {
    const column = `${change.dataset.name}.${rename.to.name}`;
    facts.push(['review', `${commandLine(['rename', 'confirm', column], options.url)}  ${style.dim('# or reject')}`]);
  }
  if (impact) facts.push(...describeReach(impact));
  return [
    `${style.bold(dataset)}  ${describeSchemaChange(change)}${change.breaking ? `  ${style.red('BREAKING')}` : ''}`,
    ...indent(table(facts.map(([label = '', value = '']) => [style.dim(label), value]))),
  ];
}

function describeReach({ columns, datasets, jobs, owners }: NonNullable<Drift['impact']>): string[][] {
  const reach = counts({
    column: columns.totalCount ?? 0,
    dataset: datasets.totalCount ?? 0,
    job: jobs.totalCount ?? 0,
  });
  return [
    ['reached', reach || 'nothing'],
    ...datasets.nodes.map(({ dataset, certain }) => ['', certain ? dataset.name : `${dataset.name} (possibly)`]),
    ['', ...more(datasets.nodes.length, datasets.totalCount, 'datasets')],
    ['tell', owners.join(', ')],
  ].filter(([, value]) => value);
}
