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
import websocket from '@fastify/websocket';
import type { FastifyInstance, FastifyRequest, RouteHandlerMethod } from 'fastify';
import {
  GraphQLError,
  type GraphQLFormattedError,
  getOperationAST,
  OperationTypeNode,
  parse,
  specifiedRules,
  validate,
} from 'graphql';
import { makeHandler } from 'graphql-ws/use/@fastify/websocket';
import type { Logger } from 'pino';
import { messageOf } from '../errors.js';
import { Context } from '../graphql/context.js';
import { boundedSize, PARSE_OPTIONS, presentError } from '../graphql/guards.js';
import { schema } from '../graphql/schema.js';
import { LIMITS } from '../limits.js';
import type { Headwater } from '../service/headwater.js';
import { ANONYMOUS, refuseOtherSites } from './callers.js';
import { EXPLORER_HEADERS, explorerPage, registerExplorerAssets } from './explorer.js';

function wantsExplorer({ headers, query }: FastifyRequest): boolean {
  return Boolean(headers.accept?.includes('text/html')) && !Object.hasOwn(query as object, 'query');
}

function socketHandler(headwater: Headwater, log: Logger): ReturnType<typeof makeHandler> {
  const present = (error: GraphQLError): GraphQLFormattedError =>
    presentError(error.toJSON(), error.originalError, log);
  return makeHandler({
    onSubscribe(_, __, { query, variables, operationName }) {
      try {
        const document = parse(query, PARSE_OPTIONS);
        const errors = validate(schema, document, [...specifiedRules, boundedSize]);
        if (errors.length > 0) return errors;
        if (getOperationAST(document, operationName)?.operation !== OperationTypeNode.SUBSCRIPTION) {
          headwater.checkServing();
        }
        return {
          schema,
          document,
          operationName,
          variableValues: variables,
          contextValue: new Context(headwater, ANONYMOUS),
        };
      } catch (error) {
        return [
          error instanceof GraphQLError ? error : new GraphQLError(messageOf(error), { originalError: error as Error }),
        ];
      }
    },
    onError: (_, __, ___, errors) => errors.map(present),
    onNext: (_, __, ___, ____, { data, errors }) => errors && { data, errors: errors.map(present) },
  });
}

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
  await app.register(websocket, { options: { maxPayload: LIMITS.graphqlBodyBytes } });
  registerExplorerAssets(app);

  const overHttp = fastifyApolloHandler(apollo, { context: async () => new Context(headwater, ANONYMOUS) });
  const answer: RouteHandlerMethod = (request, reply) => {
    headwater.checkServing();
    return overHttp.call(app, request, reply);
  };
  app.post('/graphql', { bodyLimit: LIMITS.graphqlBodyBytes }, answer);
  app.route({
    method: 'GET',
    url: '/graphql',
    onRequest: async (request) => (request.headers.upgrade ? refuseOtherSites(request) : undefined),
    handler: (request, reply) =>
      wantsExplorer(request) ? reply.headers(EXPLORER_HEADERS).send(explorerPage()) : answer.call(app, request, reply),
    wsHandler: socketHandler(headwater, log),
  });
}
