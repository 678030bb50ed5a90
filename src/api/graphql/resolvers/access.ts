import { now } from '../../../base/time.js';
import type { Command } from '../../../commands/index.js';
import { type ApiKey, isActive, loadKeys } from '../../../store/keys.js';
import { createKey, type KeyChange, newSecret, revokeKey } from '../../access/keys.js';
import type { Context } from '../context.js';
import type { Resolvers } from '../generated.js';
import { answered } from '../payloads.js';

async function changeKeys(
  { headwater, caller }: Context,
  reason: string | null | undefined,
  change: (change: KeyChange) => Promise<[Command, ApiKey]>,
): Promise<ApiKey> {
  const { hasOtherAdmin } = headwater.authenticator;
  return (
    await headwater.commit({ caller, reason }, (commit) => change({ commit, actor: caller.actor, hasOtherAdmin }))
  ).result;
}

export const accessResolvers = {
  Query: {
    viewer: (_, __, { caller }) => caller,
    apiKeys: async (_, __, { reader }) => (await loadKeys(reader.cypher)).keys,
  },
  Mutation: {
    keyCreate: (_, { reason, ...input }, context) =>
      answered(context, async () => {
        const secret = newSecret();
        return { secret, key: await changeKeys(context, reason, (change) => createKey(change, input, secret)) };
      }),
    keyRevoke: (_, { name, reason }, context) =>
      answered(context, async () => ({ key: await changeKeys(context, reason, (change) => revokeKey(change, name)) })),
  },
  ApiKey: { active: (key) => isActive(key, now()) },
} satisfies Resolvers;
