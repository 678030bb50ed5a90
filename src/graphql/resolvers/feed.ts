import { required } from '../../common/collections.js';
import { loaderOf } from '../../common/loader.js';
import { type Micros, parseTime } from '../../common/time.js';
import { assetOf, type ChangeFilter, feedCursor, listChanges, sequenceAt } from '../../feed/audit.js';
import { type Change, tagsOf } from '../../feed/entries.js';
import type { Delivery } from '../../feed/follow.js';
import { type Fact, loadFacts, payloadOfFact } from '../../journal/facts.js';
import type { Reader } from '../../reading/reader.js';
import type { Context } from '../context.js';
import type { Resolvers } from '../generated.js';

async function factAt(reader: Reader, position: number): Promise<Fact> {
  const facts = reader.memo('facts', () =>
    loaderOf(
      async (keys) =>
        new Map((await loadFacts(reader.cypher, keys.map(Number))).map((fact) => [String(fact.position), fact])),
    ),
  );
  return required(await facts.load(String(position)), `the fact ${position}`);
}

async function subscribe(
  context: Context,
  filter: ChangeFilter,
  cursor: string | null | undefined,
): Promise<AsyncIterable<Delivery>> {
  const { heads, followers } = context.headwater;
  return followers.follow(filter, await sequenceAt(heads, cursor));
}

function resolve({ change, reader }: Delivery, _: unknown, context: Context): Change {
  context.beginAnswer(reader);
  return change;
}

export const feedResolvers: Resolvers = {
  Query: {
    audit: (_, { filter, newestFirst, ...page }, context) =>
      context.page(page, listChanges(context.reader, context.headwater.heads, filter ?? {}, newestFirst ?? false)),
    latestCursor: async (_, __, { headwater }) => feedCursor(await sequenceAt(headwater.heads, undefined)),
  },
  Subscription: {
    changes: { resolve, subscribe: (_, { filter, after }, context) => subscribe(context, filter ?? {}, after) },
    tagChanged: {
      resolve,
      subscribe: (_, { after, ...filter }, context) =>
        subscribe(context, { ...filter, kinds: ['TAG_ADDED', 'TAG_REMOVED'] }, after),
    },
    driftDetected: {
      resolve,
      subscribe: (_, { namespace, dataset, breaking = null, after }, context) =>
        subscribe(
          context,
          { namespace, asset: dataset && { dataset }, kinds: ['SCHEMA_CHANGED'], drift: { breaking } },
          after,
        ),
    },
  },
  Change: {
    cursor: ({ sequence }) => feedCursor(sequence),
    actor: ({ cause }) => cause.actor,
    reason: ({ cause }) => cause.reason,
    asset: (change, _, { reader }) => assetOf(reader, change),
    tag: (change) => (change.kind === 'COMMAND' ? null : tagsOf(change)[0]),
    owner: ({ kind, labels }) => (kind.startsWith('OWNER') ? labels[0] : null),
    summary: ({ note }) => note?.summary,
    schemaChange: async (change, _, { reader }) => {
      const drift = change.note?.drift;
      const dataset = drift && (await assetOf(reader, change));
      return drift && dataset && { ...drift, dataset: dataset.key };
    },
    fact: ({ cause }, _, { reader }) => factAt(reader, cause.fact),
  },
  IngestWarning: { fact: ({ fact }, _, { reader }) => factAt(reader, fact) },
  Fact: {
    receivedAt: ({ receivedAt }) => parseTime(receivedAt) as Micros,
    payload: (fact, _, { reader }) => payloadOfFact(reader.contents, fact),
  },
};
