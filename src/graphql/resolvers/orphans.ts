import { Confinement } from '../../access/confinement.js';
import { jobListingOf } from '../../catalog/job-listings.js';
import { listOrphans, orphanedAt } from '../../catalog/orphans.js';
import type { Resolvers } from '../generated.js';

export const orphanResolvers: Resolvers = {
  Query: {
    // A producer that is confined learns nothing of the jobs of others.
    jobListing: (_, { at, later, ...job }, { reader, caller }) =>
      Confinement.of(caller, reader.naming)?.allows(job.namespace) === false
        ? null
        : jobListingOf(reader, job, at, later),
  },
  Dataset: {
    orphaned: async (dataset, _, { reader }) => (await orphanedAt(reader, dataset)) !== undefined,
    orphanedAt: (dataset, _, { reader }) => orphanedAt(reader, dataset),
  },
  Diagnosis: { orphans: (_, page, context) => context.page(page, listOrphans(context.reader)) },
};
