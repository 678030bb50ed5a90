import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { InvalidInput } from '../base/errors.js';
import { LIMITS } from '../base/limits.js';
import { count, words } from '../base/text.js';
import type { FindingStatus, Severity } from '../client/generated.js';
import { type AssetOptions, assetCommand, findAsset } from './assets.js';
import { commandLine } from './invocation.js';
import { EFFECT, type MutationOptions, mutate, reportEffect, withMutationOptions } from './mutation.js';
import {
  type ConnectionOptions,
  clientCommand,
  connect,
  enumListOption,
  jsonOption,
  numberOption,
  type OutputOptions,
  parseNumber,
  parseTime,
} from './options.js';
import { describePath, describeSeverity, STEP } from './remarks.js';
import { report, style } from './terminal.js';
import { indent, labelled, list, more, table, time } from './text.js';

interface ListOptions extends AssetOptions, OutputOptions {
  status?: FindingStatus[];
  severity?: Severity[];
  rule?: string;
  owner?: string;
  limit: number;
}

const STATUSES = ['OPEN', 'ACKNOWLEDGED', 'WAIVED', 'RESOLVED', 'ACCEPTED', 'REJECTED'];
const FINDING = '... on Finding { number rule kind severity status message owners { name } }';
const FINDINGS = `query Findings($filter: FindingFilter, $first: Int) {
  findings(filter: $filter, first: $first) { totalCount nodes { ${FINDING} } }
}`;
const DETAILS = `query Finding($number: Int!) {
  finding(number: $number) {
    ${FINDING} runbook causedAt path { ${STEP} } suggestedOwner { name reason } history { step at actor reason until }
    wouldTag(first: 20) { totalCount nodes { name dataset { name } } }
  }
}`;

const FINDINGS_PAYLOAD = `... on FindingsPayload { errors { message } effect { ${EFFECT} } }`;
const ANSWERS = {
  acknowledge: `mutation FindingAcknowledge($findings: [Int!]!, $reason: String, $dryRun: Boolean) {
    result: findingAcknowledge(findings: $findings, reason: $reason, dryRun: $dryRun) { ${FINDINGS_PAYLOAD} } }`,
  waive: `mutation FindingWaive($findings: [Int!]!, $until: DateTime!, $reason: String!, $dryRun: Boolean) {
    result: findingWaive(findings: $findings, until: $until, reason: $reason, dryRun: $dryRun) { ${FINDINGS_PAYLOAD} } }`,
  accept: `mutation FindingAccept($findings: [Int!]!, $reason: String, $dryRun: Boolean) {
    result: findingAccept(findings: $findings, reason: $reason, dryRun: $dryRun) { ${FINDINGS_PAYLOAD} } }`,
  reject: `mutation FindingReject($findings: [Int!]!, $reason: String, $dryRun: Boolean) {
    result: findingReject(findings: $findings, reason: $reason, dryRun: $dryRun) { ${FINDINGS_PAYLOAD} } }`,
} as const;

export function findingCommand(): Command {
  const until = new Option('--until <time>', 'when it opens again: a date, or a length such as 30d');
  const commands = [
    assetCommand('list', 'list findings, newest first')
      .argument('[asset]', 'only on this asset; a dataset includes its columns')
      .addOption(enumListOption('--status <status>', 'by default open and acknowledged', STATUSES))
      .addOption(enumListOption('--severity <severity>', 'only this severity', ['ERROR', 'WARNING', 'INFO']))
      .option('--rule <name>', 'only of this rule')
      .option('--owner <owner>', "only this owner's")
      .addOption(numberOption('--limit', 'the most findings to show', LIMITS.pageSize).default(50))
      .addOption(jsonOption())
      .action(listFindings),
    clientCommand('show', 'show one with its evidence and history')
      .argument('<number>', 'as `finding list` gives it', parseNumber)
      .addOption(jsonOption())
      .action(showFinding),
    answerCommand('acknowledge', 'say that somebody is seeing to them').alias('ack'),
    answerCommand('waive', 'set them aside for a time').addOption(until.argParser(parseEnd).makeOptionMandatory()),
    answerCommand('accept', 'close reviews as true; a personal column is tagged, two names are merged'),
    answerCommand('reject', 'close reviews as mistaken'),
  ];
  const command = new Command('finding').description('list and answer breaches of the policy, and reviews');
  for (const one of commands) command.addCommand(one);
  return command;
}

function parseEnd(text: string): string {
  try {
    return parseTime(text, Date.now(), 'ahead');
  } catch {
    throw new InvalidArgumentError('It must be an ISO 8601 date or time, or a length such as 12h, 30d or 2w.');
  }
}

function answerCommand(verb: keyof typeof ANSWERS, description: string): Command {
  const numbers = new Argument('<number...>', 'as `finding list` gives them').argParser<number[]>(
    (text, earlier: number[] | undefined) => [...(earlier ?? []), parseNumber(text)],
  );
  return withMutationOptions(clientCommand(verb, description), { needsReason: verb === 'waive' })
    .addArgument(numbers)
    .action(async (findings: number[], options: ConnectionOptions & MutationOptions & { until?: string }) => {
      const { until } = options;
      const variables = { findings, until };
      const effect = await mutate(connect(options), ANSWERS[verb], variables, options);
      const object = `finding${findings.length > 1 ? 's' : ''} ${list(findings.map(String))}`;
      reportEffect({ verb, object: until ? `${object} until ${time(until)}` : object }, effect, options);
    });
}

async function listFindings(name: string | undefined, options: ListOptions): Promise<void> {
  const client = connect(options);
  const { status: statuses, severity: severities, rule, owner, namespace, limit: first } = options;
  const scope = name === undefined ? { namespace } : { asset: { id: (await findAsset(client, name, options)).id } };
  const { findings: found } = await client.graphql(FINDINGS, {
    filter: { ...scope, statuses, severities, rule, owner },
    first,
  });
  report({ totalCount: found.totalCount, findings: found.nodes }, options, ({ findings, totalCount }) => {
    if (findings.length === 0) return [`No ${statuses ? 'such' : 'open'} findings.`];
    const rows = findings.map((finding) => [
      style.bold(String(finding.number)),
      describeSeverity(finding.severity),
      finding.rule,
      finding.status === 'OPEN' ? '' : words(finding.status),
      finding.message,
      style.dim(finding.owners.map((one) => one.name).join(', ')),
    ]);
    return [
      ...table(rows),
      ...more(findings.length, totalCount, '(raise --limit)'),
      style.dim(
        `${count(totalCount ?? findings.length, 'finding')}. For evidence: ${commandLine(['finding', 'show', 'NUMBER'], options.url)}`,
      ),
    ];
  });
}

async function showFinding(number: number, options: ConnectionOptions & OutputOptions): Promise<void> {
  const answer = await connect(options).graphql(DETAILS, { number });
  if (!answer.finding) throw new InvalidInput(`There is no finding ${number}.`);
  report(answer.finding, options, (finding) => {
    const { rule, severity, status, owners, suggestedOwner: likely, wouldTag, history } = finding;
    const events = history.map(({ step, at, actor, reason, until }) => {
      const end = until ? ` until ${time(until)}` : '';
      return `${time(at)}  ${words(step)} by ${actor}${end}${reason ? `: ${reason}` : ''}`;
    });
    const facts = labelled({
      rule: `${rule} (${describeSeverity(severity)})`,
      status: words(status),
      since: time(finding.causedAt),
      owners: owners.map(({ name }) => name).join(', ') || `none${likely ? `; ${likely.name} ${likely.reason}` : ''}`,
      runbook: finding.runbook,
      path: describePath(finding.path),
      'would tag': [
        ...wouldTag.nodes.map(({ name, dataset }) => `${dataset.name}.${name}`),
        ...more(wouldTag.nodes.length, wouldTag.totalCount, 'columns'),
      ],
      history: events,
    });
    return [`${style.bold(`Finding ${number}`)}  ${finding.message}`, ...indent(facts)];
  });
}
