import { randomBytes } from 'node:crypto';
import { InvalidInput, Refusal } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { handle, known, optionalText } from '../../commands/checks.js';
import type { Command } from '../../commands/index.js';
import { type ChangeFilter, sequenceOf } from '../../query/feed/audit.js';
import type { Reader } from '../../query/reader/reader.js';
import type { Cypher } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import type { Commit } from '../../writer/commit.js';
import { problemWithUrl } from './destinations.js';
import { listWebhooks, type Webhook, type WebhookSettings } from './store.js';

const CREATE = statement('features/webhooks/create');
const DELETE = statement('features/webhooks/delete');
const REPLAY = statement('features/webhooks/lock', 'features/webhooks/replay');

export interface WebhookInput {
  name: string;
  url: string;
  format: WebhookSettings['format'];
  filter?: ChangeFilter | null;
  after?: string | null;
}

/** A secret in the format of the Standard Webhooks specification. */
export function newWebhookSecret(): string {
  return `whsec_${randomBytes(32).toString('base64')}`;
}

function newRound(): string {
  return randomBytes(6).toString('hex');
}

function changeAt({ head }: Commit, cursor: string): number {
  try {
    return sequenceOf(cursor, head.changes);
  } catch (error) {
    throw error instanceof InvalidInput ? Refusal.of('INVALID', ['after'], error.message) : error;
  }
}

export async function webhookNamed(cypher: Cypher, name: string): Promise<Webhook> {
  const [webhook] = await listWebhooks(cypher, name);
  if (!webhook) throw Refusal.of('NOT_FOUND', ['name'], `There is no webhook named ${name}.`);
  return webhook;
}

export async function createWebhook(
  commit: Commit,
  reader: Reader,
  { url, format, filter, after, ...input }: WebhookInput,
  { actor, secret, allowsPrivate }: { actor: string; secret: string; allowsPrivate: boolean },
): Promise<Command> {
  const { cypher, head } = commit;
  const name = handle(input.name, ['name']);
  optionalText(url, ['url']);
  const problem = problemWithUrl(url, allowsPrivate);
  if (problem) throw Refusal.of('INVALID', ['url'], problem);
  if (filter?.asset) await known(reader, filter.asset, ['filter', 'asset']);
  const others = await listWebhooks(cypher);
  if (others.some((other) => other.name === name)) {
    throw Refusal.of('INVALID', ['name'], `There is a webhook named ${name}.`);
  }
  if (others.length >= LIMITS.webhooks) {
    throw Refusal.of('INVALID', ['name'], `The limit is ${LIMITS.webhooks} webhooks.`);
  }

  const settings: WebhookSettings = {
    url,
    secret,
    format,
    filter: filter ?? {},
    createdAt: head.clock,
    createdBy: actor,
  };
  // By default, a webhook starts after the change that records its own creation.
  const cursor = after ? changeAt(commit, after) : head.changes + 1;
  const idle = { failures: 0, stopped: false, dueAt: 0, heldUntil: 0, logged: 0 };
  await cypher.run(CREATE, {
    properties: { name, json: JSON.stringify(settings), cursor, round: newRound(), ...idle },
  });
  head.hooked = commit.nextPosition;
  return { command: 'webhookCreate', name, host: new URL(url).host };
}

export async function deleteWebhook(commit: Commit, name: string): Promise<Command> {
  await webhookNamed(commit.cypher, name);
  await commit.cypher.run(DELETE, { name });
  commit.head.hooked = commit.nextPosition;
  return { command: 'webhookDelete', name };
}

export async function replayWebhook(commit: Commit, name: string, after: string | null | undefined): Promise<Command> {
  await webhookNamed(commit.cypher, name);
  const properties = after ? { cursor: changeAt(commit, after), round: newRound() } : {};
  await commit.cypher.run(REPLAY, { name, properties });
  commit.head.hooked = commit.nextPosition;
  return { command: 'webhookReplay', name };
}
