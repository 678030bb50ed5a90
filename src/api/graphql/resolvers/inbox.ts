import { listSetAside } from '../../../query/journal/set-aside.js';
import type { Resolvers } from '../generated.js';

export const inboxResolvers: Resolvers = {
  Query: {
    pendingFacts: async (_, { mine, wait }, context) => {
      if (wait) await (mine ? context.seeOwnFacts() : context.seeAllFacts());
      return context.headwater.pending.summary(mine ? context.caller.actor : undefined, 0);
    },
    setAsideMessages: (_, { topic, ...page }, context) =>
      context.page(page, listSetAside(context.reader.cypher, topic)),
  },
};
