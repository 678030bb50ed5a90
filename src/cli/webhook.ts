import { Command } from 'commander';
import { InvalidInput } from '../base/errors.js';
import { LIMITS } from '../base/limits.js';
import { count } from '../base/text.js';
import type { Delivery, Webhook } from '../client/generated.js';
import { assetCommand } from './assets.js';
import { changeFilterOf, type FilterOptions, withChangeFilter } from './change-filter.js';
import { call } from './mutation.js';
import {
  type ConnectionOptions,
  clientCommand,
  connect,
  jsonOption,
  numberOption,
  type OutputOptions,
  reasonOption,
} from './options.js';
import { notify, print, printJson, report, style } from './terminal.js';
import { table, time } from './text.js';

type Options = ConnectionOptions & OutputOptions & { reason?: string; after?: string };

const WEBHOOK = '... on Webhook { name destination format filter cursor backlog failures nextAttemptAt stopped }';
const DELIVERY = '... on Delivery { id at changes delivered status error milliseconds }';
const CREATE = `mutation WebhookCreate($name: String!, $url: String!, $format: WebhookFormat!, $filter: ChangeFilter, $after: String, $reason: String) {
  result: webhookCreate(name: $name, url: $url, format: $format, filter: $filter, after: $after, reason: $reason) {
    errors { message } secret webhook { ${WEBHOOK} } } }`;
const TEST = `mutation WebhookTest($name: String!) {
  result: webhookTest(name: $name) { errors { message } delivery { ${DELIVERY} } } }`;
const REPLAY = `mutation WebhookReplay($name: String!, $after: String, $reason: String) {
  result: webhookReplay(name: $name, after: $after, reason: $reason) { errors { message } } }`;
const DELETE = `mutation WebhookDelete($name: String!, $reason: String) {
  result: webhookDelete(name: $name, reason: $reason) { errors { message } } }`;

export function webhookCommand(): Command {
  const add = assetCommand('add', 'send changes to a URL, and print the signing secret once')
    .argument('<name>')
    .argument('<destination>', 'an http or https URL');
  const named = (name: string, description: string): Command => clientCommand(name, description).argument('<name>');
  return new Command('webhook')
    .description('send changes to other systems')
    .addCommand(
      withChangeFilter(add)
        .option('--slack', 'a Slack message for each commit, in place of CloudEvents')
        .option('--after <cursor>', 'start after this change, not from now')
        .addOption(reasonOption())
        .addOption(jsonOption())
        .action(create),
    )
    .addCommand(clientCommand('list', 'list webhooks, and how far each has come').addOption(jsonOption()).action(list))
    .addCommand(
      named('log', 'show recent attempts')
        .addOption(numberOption('--limit', 'how many', LIMITS.loggedAttempts).default(20))
        .addOption(jsonOption())
        .action(log),
    )
    .addCommand(named('test', 'send a message with no changes').addOption(jsonOption()).action(test))
    .addCommand(
      named('replay', 'try again now, or send all after a cursor again')
        .option('--after <cursor>', 'go back to this change')
        .addOption(reasonOption())
        .action(replay),
    )
    .addCommand(named('remove', 'delete a webhook and its log').addOption(reasonOption()).action(remove));
}

async function create(
  name: string,
  url: string,
  asset: string | undefined,
  options: Options & FilterOptions & { slack?: boolean },
): Promise<void> {
  const client = connect(options);
  const { filter } = await changeFilterOf(client, asset, options);
  const format = options.slack ? 'SLACK' : 'CLOUDEVENTS';
  const { after, reason } = options;
  const { webhook, secret } = await call(client, CREATE, { name, url, format, filter, after, reason });
  if (options.json) return printJson({ ...webhook, secret }, 2);
  notify(`Added the webhook ${name}. Its receiver checks signatures with this secret, which is shown only now.`);
  print([secret]);
}

function stateOf({ stopped, failures, nextAttemptAt, backlog }: Webhook): string {
  if (stopped) return style.red('stopped, since its receiver answered 410');
  if (nextAttemptAt) return style.yellow(`${count(failures, 'failure')}; next attempt at ${time(nextAttemptAt)}`);
  return backlog > 0 ? `${count(backlog, 'change')} behind` : style.green('up to date');
}

async function list(options: Options): Promise<void> {
  const { webhooks } = await connect(options).graphql(`query Webhooks { webhooks { ${WEBHOOK} } }`);
  report(webhooks, options, (all) =>
    all.length > 0
      ? table(all.map((one) => [one.name, one.destination, one.format.toLowerCase(), stateOf(one)]))
      : ['There are no webhooks.'],
  );
}

function outcomeOf({ delivered, status, error }: Delivery): string {
  return [delivered ? style.green('delivered') : style.red('failed'), status && `HTTP ${status}`, error]
    .filter(Boolean)
    .join('  ');
}

async function log(name: string, options: Options & { limit: number }): Promise<void> {
  const { webhooks } = await connect(options).graphql(
    `query Log($name: String, $first: Int) { webhooks(name: $name) { deliveries(first: $first) { nodes { ${DELIVERY} } } } }`,
    { name, first: options.limit },
  );
  if (!webhooks[0]) throw new InvalidInput(`There is no webhook named ${name}.`);
  report(webhooks[0].deliveries.nodes, options, (all) =>
    all.length > 0
      ? table(all.map((one) => [time(one.at), one.id, count(one.changes, 'change'), outcomeOf(one)]))
      : ['Nothing has been sent.'],
  );
}

async function test(name: string, options: Options): Promise<void> {
  const { delivery } = await call(connect(options), TEST, { name });
  if (!delivery.delivered) process.exitCode = 1;
  report(delivery, options, (shown) => [outcomeOf(shown)]);
}

async function replay(name: string, options: Options): Promise<void> {
  await call(connect(options), REPLAY, { name, after: options.after, reason: options.reason });
  print([`The webhook ${name} goes on now, from ${options.after === undefined ? 'where it was' : 'that cursor'}.`]);
}

async function remove(name: string, options: Options): Promise<void> {
  await call(connect(options), DELETE, { name, reason: options.reason });
  print([`Removed the webhook ${name}.`]);
}
