import { isDefined, mapAll, unique } from '../../../base/collections.js';
import { closedAt, type Finding, waivedUntil } from '../../../model/findings/finding.js';
import { ownerNamed } from '../../../query/catalog/summaries.js';
import { factAt } from '../../../query/journal/fact-at.js';
import { findTarget } from '../../../query/reader/find.js';
import { NOW } from '../../../query/reader/moment.js';
import type { Asset } from '../../../query/reader/reader.js';
import type { VERDICTS } from '../../../rules/findings/file.js';
import { prepareVerdict } from '../../../rules/findings/prepare.js';
import { findingNumbered, listFindings, ownersOfFinding, standingFindingsOn } from '../../../rules/findings/read.js';
import { suggestedOwnerOf } from '../../../rules/findings/suggest-owner.js';
import type { Context } from '../context.js';
import type { Resolvers } from '../generated.js';
import { answered, type Payload } from '../payloads.js';

type Asked = Parameters<typeof prepareVerdict>[2] & { dryRun?: boolean | null };

type Answer = Payload & { findings: Finding[] };

function verdict(command: keyof typeof VERDICTS): (_: unknown, asked: Asked, context: Context) => Promise<Answer> {
  return async (_, asked, context) => {
    const { headwater, caller } = context;
    const outcome = await answered(context, async () => ({
      effect: await headwater.command({ ...asked, caller }, (reader) => prepareVerdict(reader, command, asked)),
    }));
    const findings = await mapAll(outcome.effect ? unique(asked.findings) : [], (number) =>
      findingNumbered(context.reader, number),
    );
    return { ...outcome, findings: findings.filter(isDefined) };
  };
}

const ofHolder = {
  findings: (asset: Asset, _: unknown, context: Context) => context.list(standingFindingsOn(context.reader, asset)),
  suggestedOwner: (asset: Asset, _: unknown, { reader }: Context) => suggestedOwnerOf(reader, asset),
};

export const findingResolvers: Resolvers = {
  Query: {
    finding: (_, { number }, { reader }) => findingNumbered(reader, number),
    findings: async (_, { filter, ...page }, context) =>
      context.page(page, await listFindings(context.reader, filter ?? {})),
  },
  Mutation: {
    findingAcknowledge: verdict('findingAcknowledge'),
    findingWaive: verdict('findingWaive'),
    findingAccept: verdict('findingAccept'),
    findingReject: verdict('findingReject'),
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
