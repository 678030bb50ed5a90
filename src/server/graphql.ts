import { ApolloServer } from '@apollo/server';
import { unwrapResolverError } from '@apollo/server/errors';
import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginInlineTraceDisabled,
  ApolloServerPluginLandingPageDisabled,
  ApolloServerPluginSchemaReportingDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from '@apollo/server/plugin/disabled';
import { fastifyApolloHandler } from '@as-integrations/fastify';
import type { FastifyInstance, RouteHandlerMethod } from 'fastify';
import type { Logger } from 'pino';
import { Context } from '../graphql/context.js';
import { boundedSize, PARSE_OPTIONS, presentError } from '../graphql/guards.js';
import { schema } from '../graphql/schema.js';
import { LIMITS } from '../limits.js';
import type { Headwater } from '../service/headwater.js';
import { wantsExplorer } from './callers.js';
import { EXPLORER_HEADERS, explorerPage, registerExplorerAssets } from './explorer.js';
import { socketHandler } from './sockets.js';

/** Serves /graphql: queries and mutations over HTTP, all three over WebSocket, and the explorer to a browser. */
export async function registerGraphql(app: FastifyInstance, headwater: Headwater, log: Logger): Promise<void> {
  // Every default that depends on NODE_ENV, or that reports elsewhere, is set here.
  const apollo = new ApolloServer<Context>({
    schema,
    logger: log,
    introspection: true,
    includeStacktraceInErrorResponses: false,
    stopOnTerminationSignals: false,
    persistedQueries: false,
    parseOptions: PARSE_OPTIONS,
    validationRules: [boundedSize],
    formatError: (formatted, error) => presentError(formatted, unwrapResolverError(error), log),
    plugins: [
      ApolloServerPluginCacheControlDisabled(),
      ApolloServerPluginInlineTraceDisabled(),
      ApolloServerPluginLandingPageDisabled(),
      ApolloServerPluginSchemaReportingDisabled(),
      ApolloServerPluginUsageReportingDisabled(),
    ],
  });
  await apollo.start();
  app.addHook('onClose', () => apollo.stop());
  registerExplorerAssets(app);

  const overHttp = fastifyApolloHandler(apollo, { context: async ({ caller }) => new Context(headwater, caller) });
  const answer: RouteHandlerMethod = (request, reply) => {
    headwater.checkServing();
    return overHttp.call(app, request, reply);
  };
  app.post('/graphql', { bodyLimit: LIMITS.graphqlBodyBytes }, answer);
  app.route({
    method: 'GET',
    url: '/graphql',
    handler: (request, reply) =>
      wantsExplorer(request) ? reply.headers(EXPLORER_HEADERS).send(explorerPage()) : answer.call(app, request, reply),
    wsHandler: socketHandler(headwater, log),
  });
}
