import { timeOf } from '../../../base/stamp.js';
import type { JobState } from '../../../model/graph/state.js';
import { endingOf, stateOf } from '../../../model/runs/run.js';
import { datasetsNamed } from '../../../query/reader/find.js';
import { encodeId } from '../../../query/reader/ids.js';
import { NOW } from '../../../query/reader/moment.js';
import {
  choiceOf,
  errorOf,
  facetsIn,
  listRuns,
  rowCountIn,
  runAsOf,
  sqlOf,
  startedAt,
  usesOf,
} from '../../../query/runs/read.js';
import type { Resolvers } from '../generated.js';

export const runResolvers: Resolvers = {
  Query: {
    runs: async (_, { filter, ...page }, context) =>
      context.page(page, listRuns(context.reader, await choiceOf(context.reader, filter ?? {}), NOW)),
  },
  Run: {
    id: ({ run, moment }) => encodeId({ kind: 'run', ...run.job, part: run.runId, moment }),
    runId: ({ run }) => run.runId,
    job: ({ run, moment }, _, { reader }) => reader.get<JobState>(run.job.key, moment),
    state: ({ run, moment }) => stateOf(run, moment.at),
    startedAt: ({ run }) => startedAt(run),
    endedAt: ({ run, moment }) => {
      const ending = endingOf(run, moment.at);
      return ending && timeOf(ending[0]);
    },
    parent: async ({ run, moment }, _, { reader }) => {
      const parent = run.parent && (await reader.runs.get(run.parent[1].run));
      return parent && { run: parent, moment };
    },
    reported: ({ run }) => run.span !== undefined && !run.static,
    children: ({ run, moment }, page, context) =>
      context.page(page, listRuns(context.reader, { parent: run.key }, moment)),
    inputs: ({ run, moment }, _, context) =>
      context.list(
        datasetsNamed(
          context.reader,
          run.inputs.map(({ key }) => key),
          moment,
        ),
      ),
    outputs: ({ run, moment }, _, context) =>
      context.list(
        datasetsNamed(
          context.reader,
          run.outputs.map(({ key }) => key),
          moment,
        ),
      ),
    facets: async (run, _, { reader }) => facetsIn(reader, (await runAsOf(reader, run)).facets),
    reads: (run, _, context) => context.list(usesOf(context.reader, run, 'inputs')),
    writes: (run, _, context) => context.list(usesOf(context.reader, run, 'outputs')),
    error: (run, _, { reader }) => errorOf(reader, run),
    sql: (run, _, { reader }) => sqlOf(reader, run),
  },
  RunDataset: {
    rowCount: async ({ usage }, _, { reader }) => rowCountIn(await facetsIn(reader, usage)),
    facets: ({ usage }, _, { reader }) => facetsIn(reader, usage),
  },
};
