import { mapAll } from '../../../base/collections.js';
import { PRESENT } from '../../../base/time.js';
import { registerOf } from '../../../features/reports/register.js';
import { scorecardOf } from '../../../features/reports/scorecard.js';
import { namesOf } from '../../../model/labels/labels.js';
import { retentionOf, tagFor, tierOf, valuesOf } from '../../../model/policy/vocabulary.js';
import { tagNamed } from '../../../query/catalog/summaries.js';
import { factAt } from '../../../query/journal/fact-at.js';
import { labelsOf } from '../../../query/labels/labelling.js';
import { type PolicyVersion, policyAt, policyOf, policyVersions } from '../../../query/policy/versions.js';
import { wholeListing } from '../../../query/reader/pages.js';
import type { Asset, Reader } from '../../../query/reader/reader.js';
import { differencesOf } from '../../../rules/policy/plan.js';
import { applyPolicy } from '../../service/governance.js';
import type { Context } from '../context.js';
import type { Resolvers } from '../generated.js';
import { answered } from '../payloads.js';
import { mayAskFor } from '../selection.js';

async function tagsOf(reader: Reader, asset: Asset): Promise<string[]> {
  return namesOf(await labelsOf(reader, asset), 'tag');
}

export async function versionNumbered(reader: Reader, number: number | undefined): Promise<PolicyVersion | undefined> {
  return number === undefined ? undefined : (await policyVersions(reader))[number - 1];
}

const classified = {
  tier: async (asset: Asset, _: unknown, { reader }: Context) =>
    tierOf(await policyAt(reader, asset.moment.at), await tagsOf(reader, asset)),
  retention: async (asset: Asset, _: unknown, { reader }: Context) =>
    retentionOf(await policyAt(reader, asset.moment.at), await tagsOf(reader, asset)),
  terms: async (asset: Asset, _: unknown, { reader }: Context) =>
    mapAll(valuesOf('term', await tagsOf(reader, asset)), async (name) => ({
      name,
      definition: (await tagNamed(reader, tagFor('term', name))).description,
    })),
};

const domains = async (asset: Asset, _: unknown, { reader }: Context): Promise<string[]> =>
  valuesOf('domain', await tagsOf(reader, asset));

export const policyResolvers = {
  Query: {
    policy: async (_, { asOf }, { reader }) =>
      (await policyVersions(reader)).findLast(({ at }) => at <= (asOf ?? PRESENT)),
    policyVersions: (_, page, context) =>
      context.page(
        page,
        wholeListing('policies', async () => (await policyVersions(context.reader)).toReversed()),
      ),
    scorecard: (_, request, context, info) =>
      context.list(scorecardOf(context.reader, request, mayAskFor(info, ['ownerCoverage', 'tierCoverage']))),
    processingActivities: (_, __, { reader }) => registerOf(reader),
  },
  Mutation: {
    policyPlan: (_, sent, context) =>
      answered(context, async () => ({
        plan: await applyPolicy(context.headwater, { caller: context.caller, dryRun: true }, sent),
      })),
    policyApply: (_, { reason, ...sent }, context) =>
      answered(context, async () => ({
        plan: await applyPolicy(context.headwater, { caller: context.caller, reason }, sent),
      })),
  },
  PolicyVersion: {
    document: (version, _, { reader }) => policyOf(reader, version),
    differences: async (version, _, { reader }) =>
      differencesOf(
        await policyOf(reader, await versionNumbered(reader, version.number - 1)),
        await policyOf(reader, version),
      ),
    fact: ({ fact }, _, { reader }) => factAt(reader, fact),
  },
  PolicyPlan: {
    findingsOpened: ({ opened }) => opened.length,
    findings: ({ opened }, { first }, context) => context.list(opened.slice(0, Math.max(first, 0))),
    findingsClosed: ({ resolved }) => resolved,
  },
  ProcessingActivity: {
    datasets: ({ datasets }, _, context) => context.list(datasets),
    possibleDatasets: ({ possibleDatasets }, _, context) => context.list(possibleDatasets),
  },
  Dataset: {
    ...classified,
    domains,
    purposes: async (dataset, _, { reader }) => valuesOf('purpose', await tagsOf(reader, dataset)),
  },
  Column: classified,
  Job: { domains },
  Tag: { copiesOnly: ({ copiesOnly }) => copiesOnly ?? false, retained: ({ retained }) => retained ?? false },
  Declaration: { policy: ({ policy }, _, { reader }) => versionNumbered(reader, policy) },
  Change: {
    policy: async ({ cause }, _, { reader }) => (await policyVersions(reader)).find(({ fact }) => fact === cause.fact),
  },
} satisfies Resolvers;
