import { Command } from 'commander';
import { LIMITS } from '../../base/limits.js';
import { count } from '../../base/text.js';
import type { Plan } from '../../client/generated.js';
import type { Result } from '../../client/operations.js';
import type { PolicyFiles } from '../../rules/policy/files.js';
import { describeOrigin, type Origin, originOf, withOriginOptions } from '../git.js';
import { call } from '../mutation.js';
import {
  type ConnectionOptions,
  clientCommand,
  connect,
  jsonOption,
  numberOption,
  type OutputOptions,
  reasonOption,
  TIME_HELP,
  timeOption,
} from '../options.js';
import { notify, print, printJson, report, style } from '../terminal.js';
import { counts, indent, more, paragraphs, time } from '../text.js';
import { POLICY_FOLDER } from './init.js';
import { DIFFERENCE, describeDifferences, describePlan, POLICY_APPLY, POLICY_PLAN } from './plan.js';

type Options = ConnectionOptions & OutputOptions;

const DIFFERS = 2;
const HISTORY = `query PolicyHistory($first: Int) {
  policyVersions(first: $first) { totalCount nodes { number at actor commit author reason differences { ${DIFFERENCE} } } }
}`;

function takingFiles(command: Command): Command {
  return command.argument('[path...]', 'YAML files, or folders of them', [POLICY_FOLDER]);
}

export function policyCommand(): Command {
  const commands = [
    takingFiles(new Command('validate').description('check policy files, with no server')).action(validate),
    takingFiles(clientCommand('plan', `show what applying them would do; exit ${DIFFERS} if the server differs`))
      .addOption(jsonOption())
      .action(plan),
    withOriginOptions(takingFiles(clientCommand('apply', "make them the server's whole policy")))
      .addOption(reasonOption())
      .addOption(jsonOption())
      .action(apply),
    clientCommand('show', "print the server's policy, as JSON")
      .addOption(timeOption('--as-of', 'as it was at this time'))
      .addHelpText('after', `\n${TIME_HELP}`)
      .action(show),
    clientCommand('history', 'list who changed the policy, when and how')
      .addOption(numberOption('--limit', 'the most versions to show', LIMITS.pageSize).default(20))
      .addOption(jsonOption())
      .action(history),
  ];
  const command = new Command('policy').description('validate, plan and apply policy files');
  for (const one of commands) command.addCommand(one);
  return command;
}

async function read(paths: string[]): Promise<PolicyFiles> {
  const { readPolicyFiles } = await import('../../rules/policy/files.js');
  return readPolicyFiles(paths);
}

async function validate(paths: string[]): Promise<void> {
  const { policy, files } = await read(paths);
  const { tags = {}, terms = {}, assign = [], rules = [] } = policy;
  const [tag, term] = [Object.keys(tags).length, Object.keys(terms).length];
  const content = counts({ tag, term, assignment: assign.length, rule: rules.length });
  print([`The policy in ${count(files.length, 'file')} is valid${content && `: ${content}`}.`]);
}

function reportPlan(made: Plan, { whereIs }: PolicyFiles, options: Options & { dryRun: boolean }): void {
  const unmatched = made.unmatched.map((selector) => ({ ...selector, where: whereIs(selector.path) }));
  report({ ...made, unmatched }, options, (safe) => describePlan(safe, options.dryRun));
}

async function plan(paths: string[], options: Options): Promise<void> {
  const files = await read(paths);
  const { plan: made } = await call(connect(options), POLICY_PLAN, { policy: files.policy });
  reportPlan(made, files, { ...options, dryRun: true });
  if (made.differences.length > 0) process.exitCode = DIFFERS;
}

async function apply(paths: string[], options: Options & Origin & { reason?: string }): Promise<void> {
  const files = await read(paths);
  const { commit, author } = await originOf(options, paths[0] as string, paths);
  const variables = { policy: files.policy, commit, author, reason: options.reason };
  const { plan: made } = await call(connect(options), POLICY_APPLY, variables);
  reportPlan(made, files, { ...options, dryRun: false });
  if (made.differences.length > 0 && commit === undefined) {
    notify('These files are in no git commit, so none was recorded.');
  }
}

async function show(options: Options & { asOf?: string }): Promise<void> {
  const { policy } = await connect(options).graphql(
    'query Policy($asOf: DateTime) { policy(asOf: $asOf) { document } }',
    { asOf: options.asOf },
  );
  printJson(policy?.document ?? {}, 2);
}

async function history(options: Options & { limit: number }): Promise<void> {
  const { policyVersions } = await connect(options).graphql(HISTORY, { first: options.limit });
  report(
    { totalCount: policyVersions.totalCount, versions: policyVersions.nodes },
    options,
    ({ versions, totalCount }) =>
      versions.length === 0
        ? ['No policy has been applied.']
        : paragraphs(...versions.map(describeVersion), more(versions.length, totalCount, '(raise --limit)')),
  );
}

function describeVersion(version: Result<typeof HISTORY>['policyVersions']['nodes'][number]): string[] {
  const { number, at, actor, reason, differences } = version;
  const origin = describeOrigin(version);
  return [
    `${style.bold(`Version ${number}`)}  ${time(at)}, applied by ${actor}${origin && `, written ${origin}`}`,
    ...indent([...(reason ? [reason] : []), ...describeDifferences(differences)]),
  ];
}
