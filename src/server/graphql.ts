import { ApolloServer, type ApolloServerPlugin } from '@apollo/server';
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
import { OperationTypeNode } from 'graphql';
import type { Logger } from 'pino';
import { Unavailable } from '../errors.js';
import { checkValueCount, dig } from '../facts/json.js';
import { Context } from '../graphql/context.js';
import { presentError } from '../graphql/errors.js';
import { schema } from '../graphql/schema.js';
import { checkSize } from '../graphql/size.js';
import { LIMITS } from '../limits.js';
import type { Headwater } from '../service/headwater.js';
import { wantsExplorer } from './callers.js';
import { EXPLORER_HEADERS, explorerPage, registerExplorerAssets } from './explorer.js';
import { socketHandler } from './sockets.js';

/** A request may be sent again if Neo4j was away for it, unless one of its mutations went through. */
const RETRY_LATER: ApolloServerPlugin<Context> = {
  requestDidStart: async () => ({
    async willSendResponse({ errors = [], operation, response: { body, http } }) {
      if (body.kind !== 'single' || !errors.some(({ originalError }) => originalError instanceof Unavailable)) return;
      const isMutation = operation?.operation === OperationTypeNode.MUTATION;
      if (
        isMutation &&
        (errors.some(({ path = [] }) => path.length > 1) || Object.values(body.singleResult.data ?? {}).some(Boolean))
      ) {
        return;
      }
      http.status = 503;
      http.headers.set('retry-after', '1');
    },
  }),
};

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
    formatError: (formatted, error) => presentError(formatted, unwrapResolverError(error), log),
    plugins: [
      RETRY_LATER,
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
    const sent = request.body ?? request.query;
    checkSize(dig(sent, 'query'), dig(sent, 'variables'));
    return overHttp.call(app, request, reply);
  };
  const parseJson = app.getDefaultJsonParser('error', 'error');
  app.addContentTypeParser('application/json', { parseAs: 'string' }, (request, text: string, done) => {
    try {
      checkValueCount(text);
      void parseJson(request, text, done);
    } catch (error) {
      done(error as Error);
    }
  });
  app.post('/graphql', { bodyLimit: LIMITS.graphqlBodyBytes }, answer);
  app.route({
    method: 'GET',
    url: '/graphql',
    handler: (request, reply) =>
      wantsExplorer(request) ? reply.headers(EXPLORER_HEADERS).send(explorerPage()) : answer.call(app, request, reply),
    wsHandler: socketHandler(headwater, log),
  });
}
