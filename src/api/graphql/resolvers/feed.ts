import { KINDS } from '../../../apply/feed/label-changes.js';
import { type Change, tagsOf } from '../../../model/feed/entries.js';
import { namesOf } from '../../../model/labels/labels.js';
import { assetOfChange, type ChangeFilter, feedCursor, listChanges, sequenceAt } from '../../../query/feed/audit.js';
import type { Delivery } from '../../../query/feed/follow.js';
import { labelledAssets } from '../../../query/feed/label-state.js';
import { factAt } from '../../../query/journal/fact-at.js';
import { NOW } from '../../../query/reader/moment.js';
import type { Context } from '../context.js';
import type { Resolvers } from '../generated.js';
import { mayAskFor } from '../selection.js';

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
    labelState: async (_, filter, context, info) => {
      const { value, change } = await context.behindWriter(() =>
        context.headwater.atOneChange((reader) => labelledAssets(reader, filter)),
      );
      // Or GraphQL would wait for each on its own, which takes several times the memory.
      await context.reader.all(mayAskFor(info, ['asset']) ? value.map(({ key }) => key) : [], NOW);
      return { cursor: feedCursor(change), assets: await context.list(value) };
    },
  },
  Subscription: {
    changes: { resolve, subscribe: (_, { filter, after }, context) => subscribe(context, filter ?? {}, after) },
    tagChanged: {
      resolve,
      subscribe: (_, { after, withPossible, ...filter }, context) =>
        subscribe(context, { ...filter, kinds: [...KINDS.tag, ...(withPossible ? KINDS.possible : [])] }, after),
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
    why: ({ cause }) => cause.why,
    endsCommit: ({ endsCommit }) => endsCommit ?? false,
    actor: ({ cause }) => cause.actor,
    reason: ({ cause }) => cause.reason,
    asset: (change, _, { reader }) => assetOfChange(reader, change),
    tag: (change) => (change.kind === 'COMMAND' ? null : tagsOf(change)[0]),
    owner: ({ kind, labels }) => (kind.startsWith('OWNER') ? labels[0] : null),
    summary: ({ note }) => note?.summary,
    schemaChange: async (change, _, { reader }) => {
      const drift = change.note?.drift;
      const dataset = drift && (await assetOfChange(reader, change));
      return drift && dataset && { ...drift, dataset: dataset.key };
    },
    fact: ({ cause }, _, { reader }) => factAt(reader, cause.fact),
  },
  IngestWarning: { fact: ({ fact }, _, { reader }) => factAt(reader, fact) },
  LabelledAsset: {
    asset: ({ key }, _, { reader }) => reader.soon(key, NOW),
    tags: ({ labels }) => namesOf(labels, 'tag'),
    possibleTags: ({ labels }) => namesOf(labels, 'possible'),
    owners: ({ labels }) => namesOf(labels, 'owner'),
  },
};
