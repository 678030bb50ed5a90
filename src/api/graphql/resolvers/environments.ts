import { environmentOf } from '../../../model/graph/environments.js';
import { dbtEnvironmentOf } from '../../../query/catalog/dbt-environment.js';
import { environmentsOf } from '../../../query/catalog/summaries.js';
import type { Resolvers } from '../generated.js';

export const environmentResolvers: Resolvers = {
  Query: {
    environments: (_, __, { reader }) => environmentsOf(reader),
    dbtEnvironment: (_, run, { reader }) => dbtEnvironmentOf(reader, run),
  },
  Dataset: { environment: ({ state }) => environmentOf(state) },
  Job: { environment: ({ state }) => environmentOf(state) },
};
