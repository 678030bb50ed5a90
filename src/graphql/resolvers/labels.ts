import { allNames, countsOf, ownerNamed, tagNamed } from '../../catalog/summaries.js';
import { mapAll } from '../../common/collections.js';
import type { JobState } from '../../graph/state.js';
import { nameOf } from '../../labels/labels.js';
import { isAwaitingReview, isInherited, nearestTrail, originsOf } from '../../labels/trails.js';
import { wholeListing } from '../../reading/pages.js';
import type { AppliedTagResolvers, Resolvers } from '../generated.js';

const explained: AppliedTagResolvers = {
  name: ({ label }) => nameOf(label),
  inherited: isInherited,
  awaitingReview: (applied, _, { reader }) => isAwaitingReview(reader, applied),
  origins: (applied, page, context) => {
    const { reader } = context;
    return context.page(
      page,
      wholeListing(
        'origins',
        () => originsOf(reader, applied),
        (key) => reader.get(key, applied.asset.moment),
      ),
    );
  },
  path: async (applied, _, context) => context.list((await nearestTrail(context.reader, applied))?.path() ?? []),
  declarations: async (applied, _, { reader }) =>
    ((await nearestTrail(reader, applied))?.declarations ?? []).map((declaration) => ({
      ...declaration,
      moment: applied.asset.moment,
    })),
};

export const labelResolvers: Resolvers = {
  Query: {
    tags: async (_, __, { reader }) => mapAll(await allNames(reader, 'tag'), (name) => tagNamed(reader, name)),
    owners: async (_, __, { reader }) => mapAll(await allNames(reader, 'owner'), (name) => ownerNamed(reader, name)),
  },
  AppliedTag: explained,
  AppliedOwner: {
    ...explained,
    role: async (applied, _, { reader }) => {
      const { declarations = [] } = (await nearestTrail(reader, applied)) ?? {};
      return declarations.length > 0 && declarations.every(({ role }) => role === 'STEWARD') ? 'STEWARD' : 'OWNER';
    },
    contacts: async ({ label }, _, { reader }) => (await ownerNamed(reader, nameOf(label))).contacts,
  },
  Declaration: {
    job: ({ job, moment }, _, { reader }) => (job === undefined ? null : reader.get<JobState>(job, moment)),
  },
  Tag: { counts: ({ name }, _, { reader }) => countsOf(reader, 'tag', name) },
  Owner: { counts: ({ name }, _, { reader }) => countsOf(reader, 'owner', name) },
};
