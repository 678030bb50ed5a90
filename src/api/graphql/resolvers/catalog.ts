import { EARLIEST, HOUR, now } from '../../../base/time.js';
import type { DatasetState, JobState } from '../../../model/graph/state.js';
import { listBlindJobs, listLookalikes, listWarnings, producersOf } from '../../../query/catalog/diagnosis.js';
import { listAssets, listColumns } from '../../../query/catalog/lists.js';
import { matchesOf, suggestionsFor } from '../../../query/catalog/lookup.js';
import { search } from '../../../query/catalog/search.js';
import { browse, namespacesOf } from '../../../query/catalog/summaries.js';
import { listDoubts } from '../../../query/labels/doubts.js';
import { NOW } from '../../../query/reader/moment.js';
import { wholeListing } from '../../../query/reader/pages.js';
import { listRuns } from '../../../query/runs/read.js';
import type { Resolvers } from '../generated.js';

export const catalogResolvers: Resolvers = {
  Query: {
    lookup: (_, shortName) => shortName,
    datasets: (_, { filter, sort, ...page }, context) =>
      context.page(page, listAssets<DatasetState>(context.reader, 'dataset', filter ?? {}, sort ?? 'NAME')),
    columns: (_, { filter, sort, ...page }, context) =>
      context.page(page, listColumns(context.reader, filter ?? {}, sort ?? 'NAME')),
    jobs: (_, { filter, sort, ...page }, context) =>
      context.page(page, listAssets<JobState>(context.reader, 'job', filter ?? {}, sort ?? 'NAME')),
    search: (_, { text, filter, ...page }, context) => {
      const hits = search(context.reader, text, filter ?? {});
      return { ...context.page(page, hits), counts: () => hits.counts() };
    },
    namespaces: (_, __, { reader }) => namespacesOf(reader),
    browse: (_, { namespace, prefix, ...page }, context) =>
      context.page(
        page,
        wholeListing('browse', () => browse(context.reader, namespace, prefix ?? '')),
      ),
    ingestWarnings: (_, page, context) => context.page(page, listWarnings(context.reader)),
    diagnosis: () => ({}),
    namingRules: (_, __, { reader }) => reader.naming.rules,
  },
  Lookup: {
    matches: (shortName, _, { reader }) => matchesOf(reader, shortName),
    suggestions: async (shortName, _, { reader }) =>
      (await matchesOf(reader, shortName)).length > 0 ? [] : suggestionsFor(reader, shortName),
  },
  BrowseEntry: {
    dataset: ({ key }, _, { reader }) => (key === null ? null : reader.find<DatasetState>(key, NOW)),
  },
  Diagnosis: {
    producers: (_, __, { reader }) => producersOf(reader),
    doubts: (_, { tag, ...page }, context) => context.page(page, listDoubts(context.reader, tag)),
    blindJobs: (_, page, context) => context.page(page, listBlindJobs(context.reader)),
    lookalikes: (_, page, context) => context.page(page, listLookalikes(context.reader)),
    unfinishedRuns: (_, { hours, ...page }, context) => {
      const until = Math.max(EARLIEST, now() - (hours ?? 24) * HOUR);
      return context.page(page, listRuns(context.reader, { states: ['RUNNING'], batchOnly: true, until }, NOW));
    },
  },
};
