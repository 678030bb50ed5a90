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
import { Unavailable } from '../../base/errors.js';
import { checkValueCount, dig } from '../../base/json.js';
import { LIMITS } from '../../base/limits.js';
import { inAttempts } from '../graphql/attempts.js';
import type { Context } from '../graphql/context.js';
import { isFault, presentError } from '../graphql/errors.js';
import { schema } from '../graphql/schema.js';
import { checkSize } from '../graphql/size.js';
import type { Headwater } from '../service/headwater.js';
import { wantsExplorer } from './callers.js';
import { EXPLORER_HEADERS, explorerPage, registerExplorerAssets } from './explorer.js';
import { preferredWait } from './prefer.js';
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

/** How one try of a request went. */
interface Outcome {
  body?: unknown;
  faults: unknown[];
  isQuery?: boolean;
}

/** Apollo copies the context, so the outcome is an object of its own. */
type HttpContext = Context & { outcome: Outcome };

const NOTE_FAULTS: ApolloServerPlugin<HttpContext> = {
  requestDidStart: async () => ({
    async didEncounterErrors({ errors, operation, contextValue: { outcome } }) {
      outcome.faults.push(...errors.map(unwrapResolverError).filter(isFault));
      outcome.isQuery = operation?.operation === OperationTypeNode.QUERY;
    },
  }),
};

/** Serves /graphql: queries and mutations over HTTP, all three over WebSocket, and the explorer to a browser. */
export async function registerGraphql(app: FastifyInstance, headwater: Headwater, log: Logger): Promise<void> {
  // Every default that depends on NODE_ENV, or that reports elsewhere, is set here.
  const apollo = new ApolloServer<HttpContext>({
    schema,
    logger: log,
    introspection: true,
    includeStacktraceInErrorResponses: false,
    stopOnTerminationSignals: false,
    persistedQueries: false,
    formatError: (formatted, error) => presentError(formatted, unwrapResolverError(error)),
    plugins: [
      RETRY_LATER,
      NOTE_FAULTS,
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

  const answer: RouteHandlerMethod = async (request, reply) => {
    headwater.checkServing();
    const sent = request.body ?? request.query;
    checkSize(dig(sent, 'query'), dig(sent, 'variables'));
    const tryOnce = async (attempt: Context): Promise<Outcome> => {
      const outcome: Outcome = { faults: [] };
      const context = Object.assign(attempt, {
        outcome,
        waitSeconds: preferredWait(request),
        idempotencyKey: request.headers['idempotency-key']?.toString(),
      });
      reply.removeHeader('retry-after');
      outcome.body = await fastifyApolloHandler(apollo, { context: async () => context }).call(app, request, reply);
      return outcome;
    };
    const isFaulty = ({ isQuery = false, faults }: Outcome): boolean => isQuery && faults.length > 0;
    const last = await inAttempts(headwater, request.caller, tryOnce, isFaulty);
    for (const fault of last.faults) log.error(fault);
    return last.body;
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
