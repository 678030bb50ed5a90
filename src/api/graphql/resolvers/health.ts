import { isDefined, mapAll } from '../../../base/collections.js';
import { InvalidInput } from '../../../base/errors.js';
import { HOUR } from '../../../base/time.js';
import { ownersOfIncident, problemsOf, statusOf, upstreamProblemsOf } from '../../../features/health/health.js';
import { preflight } from '../../../features/health/preflight.js';
import { rootCauseOf } from '../../../features/health/root-cause.js';
import { ownerNamed } from '../../../query/catalog/summaries.js';
import { findAsset } from '../../../query/reader/find.js';
import { instant, isNow, NOW } from '../../../query/reader/moment.js';
import type { Dataset, Job } from '../../../query/reader/reader.js';
import { lastWrittenAt } from '../../../query/runs/record.js';
import { testName, testsOf } from '../../../query/runs/tests.js';
import { volumeOf } from '../../../query/runs/volumes.js';
import type { Resolvers } from '../generated.js';

export const healthResolvers: Resolvers = {
  Query: {
    rootCause: async (_, { of, since, asOf }, { reader }) => {
      const dataset = await findAsset<Dataset>(reader, { dataset: of }, instant(asOf));
      return dataset && rootCauseOf(reader, dataset, since ?? undefined);
    },
    preflight: async (_, { job: name, maxAgeMinutes: minutes }, context) => {
      if ((minutes ?? 1) < 1) throw new InvalidInput('maxAgeMinutes must be 1 or more.');
      await context.seeAllFacts();
      const { reader } = context;
      const job = await findAsset<Job>(reader, { job: name }, NOW);
      return job && preflight(reader, job, isDefined(minutes) ? (minutes * HOUR) / 60 : undefined);
    },
  },
  Dataset: { health: (dataset) => dataset },
  Health: {
    status: (dataset, _, { reader }) => statusOf(reader, dataset),
    problems: (dataset, _, context) => context.list(problemsOf(context.reader, dataset)),
    upstreamProblems: (dataset, _, context) => context.list(upstreamProblemsOf(context.reader, dataset)),
    tests: (dataset, _, context) => context.list(testsOf(context.reader, dataset)),
    lastWrittenAt: (dataset, _, { reader }) => lastWrittenAt(reader, dataset),
    rowCount: async ({ state, moment }, _, { reader }) =>
      isNow(moment) ? (await volumeOf(reader.records, state))?.rows : null,
  },
  TestResult: { name: testName, warnsOnly: ({ warnsOnly }) => warnsOnly ?? false },
  Incident: {
    run: ({ run, dataset }) => run && { run, moment: dataset.moment },
    owners: async (incident, _, { reader }) =>
      mapAll(await ownersOfIncident(reader, incident), (name) => ownerNamed(reader, name)),
  },
  RootCause: {
    lastGoodRun: ({ lastGoodRun: run }) => run && { run, moment: NOW },
    causes: ({ causes }, _, context) => context.list(causes),
    rerun: ({ rerun }, _, context) => context.list(rerun),
  },
  Cause: { path: ({ path }, _, context) => context.list(path) },
  Preflight: { ok: ({ length }) => length === 0, problems: (problems, _, context) => context.list(problems) },
};
