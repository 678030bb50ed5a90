import { mapAll, required } from '../../../base/collections.js';
import type { JobState } from '../../../model/graph/state.js';
import { nameOf } from '../../../model/labels/labels.js';
import { allNames, countsOf, ownerNamed, tagNamed } from '../../../query/catalog/summaries.js';
import { assetOfDoubt, doubtKindOf, doubtReachOf, reasonOf } from '../../../query/labels/doubts.js';
import {
  doubtBehind,
  isAwaitingReview,
  isInherited,
  nearestOriginPath,
  originsOf,
} from '../../../query/labels/origin-paths.js';
import { wholeListing } from '../../../query/reader/pages.js';
import type { AppliedTagResolvers, Resolvers } from '../generated.js';

const explained: Omit<AppliedTagResolvers, 'doubt' | 'reason'> = {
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
  path: async (applied, _, context) => context.list((await nearestOriginPath(context.reader, applied))?.path() ?? []),
  declarations: async (applied, _, { reader }) =>
    ((await nearestOriginPath(reader, applied))?.declarations ?? []).map((declaration) => ({
      ...declaration,
      moment: applied.asset.moment,
    })),
};

export const labelResolvers: Resolvers = {
  Query: {
    tags: async (_, __, { reader }) => mapAll(await allNames(reader, 'tag'), (name) => tagNamed(reader, name)),
    owners: async (_, __, { reader }) => mapAll(await allNames(reader, 'owner'), (name) => ownerNamed(reader, name)),
  },
  AppliedTag: {
    ...explained,
    doubt: (applied, _, { reader }) => doubtBehind(reader, applied),
    reason: async (applied, _, { reader }) => {
      const doubt = await doubtBehind(reader, applied);
      return doubt && reasonOf(reader, doubt.edge);
    },
  },
  Doubt: {
    tag: ({ label }) => nameOf(label),
    asset: (doubt, _, { reader }) => assetOfDoubt(reader, doubt),
    kind: async ({ edge }, _, { reader }) => required(await doubtKindOf(reader, edge), 'the kind of a doubt'),
    reason: ({ edge }, _, { reader }) => reasonOf(reader, edge),
    reach: async (doubt, _, { reader }) => {
      const reach = doubt.reach ?? (await doubtReachOf(reader, [doubt])).at(0);
      return { columns: reach?.columns ?? 0, datasets: reach?.datasets ?? 0, jobs: 0 };
    },
  },
  AppliedOwner: {
    ...explained,
    role: async (applied, _, { reader }) => {
      const { declarations = [] } = (await nearestOriginPath(reader, applied)) ?? {};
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
