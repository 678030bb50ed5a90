import { readFileSync } from 'node:fs';
import { makeExecutableSchema } from '@graphql-tools/schema';
import type { GraphQLSchema } from 'graphql';
import { packagePath } from '../package-root.js';
import { assetResolvers } from './resolvers/assets.js';
import { catalogResolvers } from './resolvers/catalog.js';
import { driftResolvers } from './resolvers/drift.js';
import { feedResolvers } from './resolvers/feed.js';
import { labelResolvers } from './resolvers/labels.js';
import { lineageResolvers } from './resolvers/lineage.js';
import { mutationResolvers } from './resolvers/mutations.js';
import { runResolvers } from './resolvers/runs.js';
import { DateTime } from './scalars.js';

export const schema: GraphQLSchema = makeExecutableSchema({
  typeDefs: readFileSync(packagePath('schema.graphql'), 'utf8'),
  resolvers: [
    { DateTime },
    assetResolvers,
    catalogResolvers,
    driftResolvers,
    feedResolvers,
    labelResolvers,
    lineageResolvers,
    mutationResolvers,
    runResolvers,
  ],
});
