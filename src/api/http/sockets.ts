// GraphQL over WebSocket. A socket lasts only as long as its credential does.
import type { FastifyRequest } from 'fastify';
import {
  type ExecutionArgs,
  type ExecutionResult,
  execute,
  GraphQLError,
  type GraphQLFormattedError,
  getOperationAST,
  OperationTypeNode,
  parse,
  validate,
} from 'graphql';
import { CloseCode } from 'graphql-ws';
import { makeHandler } from 'graphql-ws/use/@fastify/websocket';
import type { Logger } from 'pino';
import type { WebSocket } from 'ws';
import { InvalidInput, messageOf, Unauthenticated } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { FOREVER, now } from '../../base/time.js';
import type { Caller } from '../../model/access/roles.js';
import { inAttempts } from '../graphql/attempts.js';
import { Context } from '../graphql/context.js';
import { isFault, presentError } from '../graphql/errors.js';
import { schema } from '../graphql/schema.js';
import { checkSize } from '../graphql/size.js';
import { subscribe } from '../graphql/subscribe.js';
import type { Headwater } from '../service/headwater.js';

const TRY_AGAIN_LATER = 1013;
/** A close frame's reason has at most 123 bytes. */
const LONGEST_REASON = 120;
/** A timer cannot wait for 25 days. */
const LONGEST_WAIT_MILLISECONDS = 86_400_000;

/** One socket's credential, checked again whenever the keys change and when it expires. */
class Session {
  private verdict: { keyed: number | undefined; caller: Promise<Caller | undefined> } | undefined;
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly headwater: Headwater,
    private readonly socket: WebSocket,
    private readonly authorization: string | undefined,
  ) {
    const stopListening = headwater.heads.onMove(() => void this.caller());
    socket.once('close', () => {
      stopListening();
      clearTimeout(this.timer);
    });
  }

  /** Nothing, if the credential no longer holds. The socket is then closed already. */
  caller(): Promise<Caller | undefined> {
    const { keyed } = this.headwater.heads.head;
    if (!this.verdict || this.verdict.keyed !== keyed) this.verdict = { keyed, caller: this.admit() };
    return this.verdict.caller;
  }

  private async admit(): Promise<Caller | undefined> {
    try {
      const caller = await this.headwater.authenticator.admit(this.authorization);
      const left = Math.min(((caller.expiresAt ?? FOREVER) - now()) / 1000, LONGEST_WAIT_MILLISECONDS);
      clearTimeout(this.timer);
      if (this.socket.readyState === this.socket.OPEN) this.timer = setTimeout(() => this.expire(), left);
      return caller;
    } catch (error) {
      const reason = messageOf(error)
        .replace(/[^ -~]/g, '?')
        .slice(0, LONGEST_REASON);
      this.socket.close(error instanceof Unauthenticated ? CloseCode.Forbidden : TRY_AGAIN_LATER, reason);
      return undefined;
    }
  }

  private expire(): void {
    this.verdict = undefined;
    void this.caller();
  }
}

function credentialOf(
  { headers }: FastifyRequest,
  parameters: Readonly<Record<string, unknown>> = {},
): string | undefined {
  const given = parameters.authorization ?? parameters.Authorization;
  return typeof given === 'string' ? given : headers.authorization;
}

/** `sockets` has the actor of each socket's operations. `own` includes the one that is asked for. */
function checkRoom(sockets: ReadonlyMap<object, string>, own: object): void {
  const actor = sockets.get(own);
  const { operationsPerSocket, subscriptionsPerActor } = LIMITS;
  if (Object.keys(own).length > operationsPerSocket) {
    throw new InvalidInput(`A socket may have ${operationsPerSocket} operations at once.`);
  }
  // Too few sockets to reach the limit need no counting.
  if (sockets.size * operationsPerSocket <= subscriptionsPerActor) return;
  let open = 0;
  for (const [operations, other] of sockets) if (other === actor) open += Object.keys(operations).length;
  if (open > subscriptionsPerActor) {
    throw new InvalidInput(`${actor} may have ${subscriptionsPerActor} subscriptions on one server.`);
  }
}

function executeSoundly(args: ExecutionArgs): Promise<ExecutionResult> {
  const { headwater, caller } = args.contextValue as Context;
  const isQuery = getOperationAST(args.document, args.operationName)?.operation === OperationTypeNode.QUERY;
  return inAttempts(
    headwater,
    caller,
    async (contextValue) => execute({ ...args, contextValue }),
    ({ errors = [] }) => isQuery && errors.some(({ originalError }) => isFault(originalError)),
  );
}

export function socketHandler(headwater: Headwater, log: Logger): ReturnType<typeof makeHandler> {
  const sockets = new Map<object, string>();
  const present = (error: GraphQLError): GraphQLFormattedError => {
    if (isFault(error.originalError)) log.error(error.originalError);
    return presentError(error.toJSON(), error.originalError);
  };
  return makeHandler<Record<string, unknown>, { session: Session }>({
    // Or NODE_ENV would decide whether a close frame gives the cause of an unexpected error.
    isProd: true,
    execute: executeSoundly,
    subscribe,
    async onConnect({ extra, connectionParams, subscriptions }) {
      const { socket } = extra;
      extra.session = new Session(headwater, socket, credentialOf(extra.request, connectionParams));
      const caller = await extra.session.caller();
      if (caller && socket.readyState === socket.OPEN) {
        sockets.set(subscriptions, caller.actor);
        socket.once('close', () => sockets.delete(subscriptions));
      }
      return caller !== undefined;
    },
    async onSubscribe({ extra, subscriptions }, _, { query, variables, operationName }) {
      try {
        // Before any wait, or a burst would be refused whole.
        checkRoom(sockets, subscriptions);
        const caller = await extra.session?.caller();
        if (!caller) throw new Unauthenticated('The credential no longer holds.');
        checkSize(query, variables);
        const document = parse(query);
        const errors = validate(schema, document);
        if (errors.length > 0) return errors;
        if (getOperationAST(document, operationName)?.operation !== OperationTypeNode.SUBSCRIPTION) {
          headwater.checkServing();
        }
        return {
          schema,
          document,
          operationName,
          variableValues: variables,
          contextValue: new Context(headwater, caller),
        };
      } catch (error) {
        return [
          error instanceof GraphQLError ? error : new GraphQLError(messageOf(error), { originalError: error as Error }),
        ];
      }
    },
    onError: (_, __, ___, errors) => errors.map(present),
    async onNext({ extra }, _, __, ___, { data, errors }) {
      // So that not even the news of its own revocation reaches a key.
      await extra.session?.caller();
      return errors && { data, errors: errors.map(present) };
    },
  });
}
