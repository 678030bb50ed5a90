import { jobListingOf } from '../../../query/catalog/job-listings.js';
import { listOrphans, orphanedAt } from '../../../query/catalog/orphans.js';
import type { Resolvers } from '../generated.js';

export const orphanResolvers: Resolvers = {
  Query: {
    jobListing: (_, { at, later, ...job }, { reader, caller }) => jobListingOf(reader, job, at, later, caller),
  },
  Dataset: {
    orphaned: async (dataset, _, { reader }) => (await orphanedAt(reader, dataset)) !== undefined,
    orphanedAt: (dataset, _, { reader }) => orphanedAt(reader, dataset),
  },
  Diagnosis: { orphans: (_, page, context) => context.page(page, listOrphans(context.reader)) },
};
