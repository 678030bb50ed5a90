import { readSnapshot } from '../../../../ingestors/formats/snapshot/index.js';
import { flatMapAll, uniqueBy } from '../../../base/collections.js';
import { InvalidInput } from '../../../base/errors.js';
import { formatTime } from '../../../base/time.js';
import type { Command } from '../../../commands/command.js';
import {
  prepareDeclaration,
  prepareOwner,
  prepareRelease,
  prepareTag,
  prepareWithdrawal,
  unlessByPolicy,
} from '../../../commands/prepare-labels.js';
import {
  prepareDescription,
  prepareEdge,
  prepareEdgeWithdrawal,
  prepareMerge,
  prepareRetirement,
  prepareUnlink,
  prepareVerdict,
} from '../../../commands/prepare-structure.js';
import { effectOf } from '../../../model/feed/effect.js';
import { tagName } from '../../../model/labels/labels.js';
import { ownerNamed, tagNamed } from '../../../query/catalog/summaries.js';
import { type AssetRef, findAll } from '../../../query/reader/find.js';
import { NOW } from '../../../query/reader/moment.js';
import type { Reader } from '../../../query/reader/reader.js';
import { prepareDetections } from '../../../rules/findings/prepare.js';
import { Confinement } from '../../access/confinement.js';
import type { Context } from '../context.js';
import type { Resolvers } from '../generated.js';
import type { AssetsPayloadModel } from '../models.js';
import { answered, type Payload } from '../payloads.js';

interface Options {
  reason?: string | null;
  dryRun?: boolean | null;
}

type Prepare = (reader: Reader) => Command | Promise<Command>;

function run(context: Context, { reason, dryRun }: Options, prepare: Prepare): Promise<Payload> {
  const { headwater, caller } = context;
  return answered(context, async () => ({ effect: await headwater.command({ caller, reason, dryRun }, prepare) }));
}

async function runOn(
  context: Context,
  refs: readonly AssetRef[],
  options: Options,
  prepare: Prepare,
): Promise<AssetsPayloadModel> {
  const outcome = await run(context, options, prepare);
  return { ...outcome, named: outcome.effect ? refs : [] };
}

export const mutationResolvers: Resolvers = {
  AssetsPayload: {
    assets: async ({ named }, _, { reader }) => {
      const found = await flatMapAll(named, (ref) => findAll(reader, ref, NOW));
      return uniqueBy(
        found.map(({ asset }) => asset),
        ({ key }) => key,
      );
    },
  },
  Mutation: {
    tagsAdd: (_, args, context) =>
      runOn(context, args.assets, args, (reader) =>
        prepareDeclaration(reader, 'tagsAdd', { ...args, names: args.tags }),
      ),
    tagsBlock: (_, args, context) =>
      runOn(context, args.assets, args, (reader) =>
        prepareDeclaration(reader, 'tagsBlock', { ...args, names: args.tags }),
      ),
    tagsRuleOut: (_, args, context) =>
      runOn(context, args.assets, args, (reader) =>
        prepareDeclaration(reader, 'tagsRuleOut', { ...args, names: args.tags }),
      ),
    ownersAdd: (_, args, context) =>
      runOn(context, args.assets, args, (reader) =>
        prepareDeclaration(reader, 'ownersAdd', { ...args, names: args.owners, role: args.role ?? 'OWNER' }),
      ),
    tagsRemove: (_, args, context) =>
      runOn(context, args.assets, args, (reader) =>
        prepareWithdrawal(reader, 'tagsRemove', { ...args, names: args.tags }),
      ),
    tagsUnblock: (_, args, context) =>
      runOn(context, args.assets, args, (reader) =>
        prepareWithdrawal(reader, 'tagsUnblock', { ...args, names: args.tags }),
      ),
    ownersRemove: (_, args, context) =>
      runOn(context, args.assets, args, (reader) =>
        prepareWithdrawal(reader, 'ownersRemove', { ...args, names: args.owners }),
      ),
    tagsRelease: (_, args, context) =>
      runOn(context, args.assets, args, (reader) => prepareRelease(reader, args.assets, args.reason)),
    scanResultsRecord: (_, { scanner, results, ...options }, context) =>
      runOn(
        context,
        results.map(({ asset }) => asset),
        options,
        (reader) => prepareDetections(reader, scanner, results),
      ),
    tagDefine: async (_, args, context) => {
      const outcome = await run(context, args, (reader) => unlessByPolicy(reader, prepareTag(args.tag)));
      return { ...outcome, tag: outcome.effect && (await tagNamed(context.reader, tagName(args.tag.name))) };
    },
    ownerDefine: async (_, args, context) => {
      const outcome = await run(context, args, (reader) => unlessByPolicy(reader, prepareOwner(args.owner)));
      return { ...outcome, owner: outcome.effect && (await ownerNamed(context.reader, args.owner.name.trim())) };
    },
    descriptionSet: (_, args, context) =>
      runOn(context, [args.asset], args, (reader) => prepareDescription(reader, args.asset, args.description)),
    jobRetire: (_, { job, ...options }, context) =>
      runOn(context, [{ job }], options, (reader) => prepareRetirement(reader, job)),
    datasetsMerge: (_, { dataset, into, ...options }, context) =>
      runOn(context, [{ dataset }], options, (reader) => prepareMerge(reader, dataset, into)),
    datasetsUnlink: (_, { dataset, from, ...options }, context) =>
      runOn(context, [{ dataset }, { dataset: from }], options, (reader) => prepareUnlink(reader, dataset, from)),
    edgeDeclare: (_, args, context) =>
      runOn(context, [args.from, args.to], args, (reader) => prepareEdge(reader, args)),
    edgeWithdraw: (_, args, context) =>
      runOn(context, [args.from, args.to], args, (reader) => prepareEdgeWithdrawal(reader, args)),
    renameConfirm: (_, args, context) =>
      runOn(context, [args.column], args, (reader) => prepareVerdict(reader, 'renameConfirm', args.column)),
    renameReject: (_, args, context) =>
      runOn(context, [args.column], args, (reader) => prepareVerdict(reader, 'renameReject', args.column)),

    snapshotRecord: async (_, { snapshot, force, dryRun }, { headwater, caller, reader }) => {
      try {
        const options = { force, stripsLiterals: headwater.settings.stripSqlLiterals };
        const observation = readSnapshot({ ...snapshot, takenAt: formatTime(snapshot.takenAt) }, options);
        Confinement.of(caller, reader.naming)?.checkReport(observation.report);
        const entries = await headwater.writer.observeAlone(observation, { actor: caller.actor, dryRun });
        return { errors: [], warnings: observation.warnings, effect: effectOf(entries) };
      } catch (error) {
        if (!(error instanceof InvalidInput)) throw error;
        return { errors: [{ code: 'INVALID', field: ['snapshot'], message: error.message }], warnings: [] };
      }
    },
    graphRebuild: async (_, { dryRun }, { headwater, caller }) => ({
      errors: [],
      facts: dryRun ? (await headwater.heads.look()).facts : await headwater.writer.rebuild(caller.actor),
    }),
  },
};
