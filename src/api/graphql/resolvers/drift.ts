import { readSnapshot } from '../../../../ingestors/formats/snapshot/index.js';
import { InvalidInput } from '../../../base/errors.js';
import { formatTime } from '../../../base/time.js';
import { effectOf } from '../../../model/feed/effect.js';
import type { ColumnState, DatasetState, JobState } from '../../../model/graph/state.js';
import { findAsset } from '../../../query/reader/find.js';
import { NOW } from '../../../query/reader/moment.js';
import { fieldsOf, impactOfChange, listDrift, renameOf } from '../../../query/schemas/read.js';
import { Confinement } from '../../access/confinement.js';
import type { Resolvers } from '../generated.js';

export const driftResolvers = {
  Mutation: {
    snapshotRecord: async (_, { snapshot, force, dryRun }, { headwater, caller, reader }) => {
      try {
        const options = { force, stripsLiterals: headwater.settings.stripSqlLiterals };
        const observation = readSnapshot({ ...snapshot, takenAt: formatTime(snapshot.takenAt) }, options);
        Confinement.of(caller, reader.naming)?.checkObservation(observation);
        const entries = await headwater.writer.observeAlone(observation, { actor: caller.actor, dryRun });
        return { errors: [], warnings: observation.warnings, effect: effectOf(entries) };
      } catch (error) {
        if (!(error instanceof InvalidInput)) throw error;
        return { errors: [{ code: 'INVALID', field: ['snapshot'], message: error.message }], warnings: [] };
      }
    },
  },
  Query: {
    drift: async (_, { filter, ...page }, context) => {
      const { dataset, ...rest } = filter ?? {};
      const datasets = dataset ? [(await findAsset(context.reader, { dataset }, NOW))?.key ?? ''] : undefined;
      return context.page(page, listDrift(context.reader, { ...rest, datasets }));
    },
  },
  SchemaChange: {
    dataset: ({ dataset }, _, { reader }) => reader.get<DatasetState>(dataset, NOW),
    column: ({ dataset, column }, _, { reader }) =>
      column === undefined ? null : reader.find<ColumnState>(dataset + column, NOW),
    rename: async ({ dataset, renamed }, _, { reader }) => {
      const column = renamed === undefined ? undefined : await reader.find<ColumnState>(dataset + renamed, NOW);
      return column && renameOf(column);
    },
    impact: (change, _, { reader }) => impactOfChange(reader, change),
  },
  SchemaSource: {
    name: async ({ snapshot, job }, _, { reader }) =>
      job === undefined ? snapshot : (await reader.find(job, NOW))?.state.name,
    job: ({ job }, _, { reader }) => (job === undefined ? null : reader.find<JobState>(job, NOW)),
  },
  ColumnRename: {
    from: ({ from, to }, _, { reader }) => reader.get<ColumnState>(from, to.moment),
  },
  SchemaVersion: {
    source: ({ value }) => value,
    fields: (version, _, context) => context.list(fieldsOf(context.reader, version)),
  },
} satisfies Resolvers;
