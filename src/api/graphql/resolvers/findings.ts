import { mapAll } from '../../../base/collections.js';
import { closedAt, waivedUntil } from '../../../model/findings/finding.js';
import { ownerNamed } from '../../../query/catalog/summaries.js';
import { factAt } from '../../../query/journal/fact-at.js';
import { findTarget } from '../../../query/reader/find.js';
import { NOW } from '../../../query/reader/moment.js';
import { wholeListing } from '../../../query/reader/pages.js';
import type { Asset } from '../../../query/reader/reader.js';
import { findingNumbered, listFindings, ownersOfFinding, unresolvedFindingsOn } from '../../../rules/findings/read.js';
import { suggestedOwnerOf } from '../../../rules/findings/suggest-owner.js';
import { columnsToTag } from '../../../rules/findings/would-tag.js';
import type { Context } from '../context.js';
import type { Resolvers } from '../generated.js';

const ofHolder = {
  findings: (asset: Asset, _: unknown, context: Context) => context.list(unresolvedFindingsOn(context.reader, asset)),
  suggestedOwner: (asset: Asset, _: unknown, { reader }: Context) => suggestedOwnerOf(reader, asset),
};

export const findingResolvers: Resolvers = {
  Query: {
    finding: (_, { number }, { reader }) => findingNumbered(reader, number),
    findings: async (_, { filter, ...page }, context) =>
      context.page(page, await listFindings(context.reader, filter ?? {})),
  },
  Finding: {
    certain: ({ uncertain }) => !uncertain,
    asset: ({ target }, _, { reader }) => findTarget(reader, target, NOW),
    path: ({ path }, _, context) => context.list(path),
    owners: async (finding, _, { reader }) =>
      mapAll(await ownersOfFinding(reader, finding), (name) => ownerNamed(reader, name)),
    suggestedOwner: async ({ target }, _, { reader }) => {
      const holder = await findTarget(reader, { ...target, column: undefined }, NOW);
      return holder && suggestedOwnerOf(reader, holder);
    },
    wouldTag: (finding, page, context) =>
      context.page(
        page,
        wholeListing('columns to tag', () => columnsToTag(context.reader, finding)),
      ),
    openedAt: ({ history }) => history[0].at,
    closedAt,
    waivedUntil,
  },
  FindingEvent: { fact: ({ fact }, _, { reader }) => factAt(reader, fact) },
  PathStep: { blind: ({ blind }) => blind ?? false, asset: (step, _, { reader }) => findTarget(reader, step, NOW) },
  Dataset: ofHolder,
  Job: ofHolder,
  Change: {
    finding: ({ note }, _, { reader }) => (note?.finding === undefined ? null : findingNumbered(reader, note.finding)),
  },
};
