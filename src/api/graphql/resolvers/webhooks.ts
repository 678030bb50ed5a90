import type { Command } from '../../../commands/index.js';
import { createWebhook, deleteWebhook, newWebhookSecret, replayWebhook } from '../../../features/webhooks/commands.js';
import { attemptsOf, listWebhooks, type Webhook } from '../../../features/webhooks/store.js';
import { feedCursor } from '../../../query/feed/audit.js';
import { wholeListing } from '../../../query/reader/pages.js';
import type { Reader } from '../../../query/reader/reader.js';
import type { Commit } from '../../../writer/commit.js';
import type { Context } from '../context.js';
import type { Resolvers } from '../generated.js';
import { answered } from '../payloads.js';

async function change(
  { headwater, caller }: Context,
  { name, reason }: { name: string; reason?: string | null },
  act: (commit: Commit, reader: Reader) => Promise<Command>,
): Promise<{ webhook?: Webhook }> {
  await headwater.commit({ caller, reason }, async (commit, reader) => [await act(commit, reader), undefined]);
  return { webhook: (await listWebhooks(headwater.database, name))[0] };
}

export const webhookResolvers = {
  Query: { webhooks: (_, { name }, { reader }) => listWebhooks(reader.cypher, name) },
  Mutation: {
    webhookCreate: (_, input, context) =>
      answered(context, async () => {
        const secret = newWebhookSecret();
        const maker = { actor: context.caller.actor, secret, allowsPrivate: context.headwater.webhooks.allowsPrivate };
        return {
          secret,
          ...(await change(context, input, (commit, reader) => createWebhook(commit, reader, input, maker))),
        };
      }),
    webhookDelete: (_, input, context) =>
      answered(context, () => change(context, input, (commit) => deleteWebhook(commit, input.name))),
    webhookReplay: (_, input, context) =>
      answered(context, () => change(context, input, (commit) => replayWebhook(commit, input.name, input.after))),
    webhookTest: (_, { name }, context) =>
      answered(context, async () => ({ delivery: await context.headwater.webhooks.test(name) })),
  },
  Webhook: {
    destination: ({ settings }) => new URL(settings.url).origin,
    format: ({ settings }) => settings.format,
    filter: ({ settings }) => settings.filter,
    createdAt: ({ settings }) => settings.createdAt,
    createdBy: ({ settings }) => settings.createdBy,
    cursor: ({ cursor }) => feedCursor(cursor),
    backlog: ({ cursor }, _, { headwater }) => Math.max(headwater.heads.head.changes - cursor, 0),
    nextAttemptAt: ({ failures, stopped, dueAt }) => (failures > 0 && !stopped ? dueAt * 1000 : null),
    deliveries: ({ name }, page, context) =>
      context.page(
        page,
        wholeListing('deliveries', () => attemptsOf(context.reader.cypher, name)),
      ),
  },
} satisfies Resolvers;
