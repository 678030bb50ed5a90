import { Command, InvalidArgumentError, Option } from 'commander';
import { words } from '../base/text.js';
import type { ApiKey, Role } from '../client/generated.js';
import { ROLES } from '../model/access/roles.js';
import { call } from './mutation.js';
import {
  type ConnectionOptions,
  clientCommand,
  connect,
  enumListOption,
  jsonOption,
  listOption,
  type OutputOptions,
  parseTime,
  reasonOption,
} from './options.js';
import { notify, print, printJson, report, style } from './terminal.js';
import { table, time } from './text.js';

type Options = ConnectionOptions & OutputOptions & { reason?: string };

const API_KEY = '... on ApiKey { name roles namespaces expiresAt active createdAt createdBy revokedAt }';
const CREATE = `mutation KeyCreate($name: String!, $roles: [Role!]!, $namespaces: [String!], $expiresAt: DateTime, $reason: String) {
  result: keyCreate(name: $name, roles: $roles, namespaces: $namespaces, expiresAt: $expiresAt, reason: $reason) {
    errors { message } secret key { ${API_KEY} } } }`;
const REVOKE = `mutation KeyRevoke($name: String!, $reason: String) {
  result: keyRevoke(name: $name, reason: $reason) { errors { message } } }`;

/** An age such as `90d` counts forward here. */
function parseExpiry(text: string): string {
  const now = Date.now();
  const instant = parseTime(text, now);
  if (/^\d+[mhdw]$/.test(text)) return new Date(2 * now - Date.parse(instant)).toISOString();
  if (Date.parse(instant) > now) return instant;
  throw new InvalidArgumentError('It is in the past.');
}

export function keyCommand(): Command {
  return new Command('key')
    .description('create, list and revoke API keys')
    .addCommand(
      clientCommand('create', 'create a key, and print its secret once')
        .argument('<name>', 'who or what will use it; its facts carry the actor key:NAME')
        .addOption(enumListOption('--role <role>', 'what it may do', [...ROLES]).makeOptionMandatory())
        .addOption(listOption('--namespace <name>', 'it may write only here; end it in * for a prefix', String))
        .addOption(new Option('--expires <time>', 'when it ends: a date, or a span such as 90d').argParser(parseExpiry))
        .addOption(reasonOption())
        .addOption(jsonOption())
        .action(create),
    )
    .addCommand(clientCommand('list', 'list the keys, without their secrets').addOption(jsonOption()).action(list))
    .addCommand(
      clientCommand('revoke', 'end a key and its subscriptions')
        .argument('<name>')
        .addOption(reasonOption())
        .action(revoke),
    )
    .addCommand(clientCommand('whoami', 'show who the server takes you for').addOption(jsonOption()).action(whoami));
}

async function create(
  name: string,
  options: Options & { role: Role[]; namespace?: string[]; expires?: string },
): Promise<void> {
  const { role: roles, namespace: namespaces, expires: expiresAt, reason } = options;
  const { key, secret } = await call(connect(options), CREATE, { name, roles, namespaces, expiresAt, reason });
  if (options.json) return printJson({ ...key, secret }, 2);
  notify(`Created the key ${name}. Its secret is shown only now. Commands take it from HEADWATER_API_KEY.`);
  print([secret]);
}

function cellsOf({ roles, namespaces }: Pick<ApiKey, 'roles' | 'namespaces'>): string[] {
  return [
    roles.map(words).join(', ') || 'no role',
    namespaces ? `writes in ${namespaces.join(', ') || 'no namespace'}` : '',
  ];
}

async function list(options: Options): Promise<void> {
  const { apiKeys } = await connect(options).graphql(`query Keys { apiKeys { ${API_KEY} } }`);
  const endOf = ({ active, revokedAt, expiresAt }: ApiKey): string =>
    revokedAt
      ? style.red(`revoked ${time(revokedAt)}`)
      : expiresAt
        ? `${active ? 'expires' : style.red('expired')} ${time(expiresAt)}`
        : '';
  report(apiKeys, options, (keys) =>
    keys.length > 0 ? table(keys.map((key) => [key.name, ...cellsOf(key), endOf(key)])) : ['There are no keys.'],
  );
}

async function revoke(name: string, options: Options): Promise<void> {
  await call(connect(options), REVOKE, { name, reason: options.reason });
  print([`Revoked the key ${name}.`]);
}

async function whoami(options: Options): Promise<void> {
  const answer = await connect(options).graphql(
    'query Viewer { viewer { actor credential roles namespaces expiresAt } }',
  );
  report(answer.viewer, options, (viewer) =>
    table([[viewer.actor, ...cellsOf(viewer), viewer.expiresAt ? `until ${time(viewer.expiresAt)}` : '']]),
  );
}
