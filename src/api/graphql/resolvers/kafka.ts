import { listSetAside } from '../../../query/journal/set-aside.js';
import type { Resolvers } from '../generated.js';

export const kafkaResolvers: Resolvers = {
  Query: {
    setAsideMessages: (_, { topic, ...page }, context) =>
      context.page(page, listSetAside(context.reader.cypher, topic)),
  },
};
