import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from 'graphql-ws';
import { WebSocket } from 'ws';
import { InvalidInput } from '../base/errors.js';
import type { Client } from './client.js';

export interface FeedOptions {
  /** A subscription that takes `$after` and selects `cursor`. */
  query: string;
  variables: object;
  after: string;
  /** Called when the connection is lost, and again when it is back. */
  onConnection?: ((connected: boolean) => void) | undefined;
  /** Ends the feed, even while it waits. */
  signal?: AbortSignal | undefined;
}

const PING_MS = 15_000;
const FIRST_WAIT_MS = 250;
const LONGEST_WAIT_MS = 10_000;
// The close codes of graphql-ws for a bad request, no or wrong credentials, and the wrong protocol.
const REFUSALS = new Set([4400, 4401, 4403, 4406]);

/** Follows the change feed. After a lost connection it resumes from the last cursor: no gap, no repeat. */
export async function* followFeed<Change extends { cursor: string }>(
  client: Client,
  options: FeedOptions,
): AsyncGenerator<Change> {
  const { onConnection, signal } = options;
  let { after } = options;
  let failures = 0;
  const onConnected = (): void => {
    if (failures > 0) onConnection?.(true);
    failures = 0;
  };
  const isEnded = (): boolean => signal?.aborted === true;
  while (!isEnded()) {
    for await (const change of untilDisconnected<Change>(client, { ...options, after }, onConnected)) {
      if (isEnded()) return;
      if (typeof change.cursor !== 'string') {
        throw new InvalidInput('A subscription must select `cursor`, to resume from.');
      }
      after = change.cursor;
      yield change;
    }
    if (isEnded()) return;
    if (failures === 0) onConnection?.(false);
    await sleep(Math.min(FIRST_WAIT_MS * 2 ** failures++, LONGEST_WAIT_MS), undefined, { signal }).catch(() => {});
  }
}

// The library's own retries are off, since they would subscribe again from the first cursor.
async function* untilDisconnected<Change>(
  client: Client,
  { query, variables, after, signal }: FeedOptions,
  onConnected: () => void,
): AsyncGenerator<Change> {
  let deadline: NodeJS.Timeout | undefined;
  const connection = createClient({
    url: `${client.url.replace(/^http/, 'ws')}/graphql`,
    webSocketImpl: class extends WebSocket {
      constructor(url: string, protocol: string) {
        super(url, protocol, { headers: client.headers, handshakeTimeout: PING_MS });
      }
    },
    connectionParams: client.headers,
    connectionAckWaitTimeout: PING_MS,
    retryAttempts: 0,
    keepAlive: PING_MS,
    on: {
      connected: onConnected,
      // A dead network sends no close event, so a ping that gets no pong ends the connection.
      ping(received) {
        if (!received) deadline = setTimeout(() => connection.terminate(), PING_MS);
      },
      pong(received) {
        if (received) clearTimeout(deadline);
      },
    },
  });
  const results = connection.iterate<Record<string, Change>>({ query, variables: { ...variables, after } });
  const end = (): void => void results.return?.();
  signal?.addEventListener('abort', end);
  try {
    for await (const result of results) {
      const refusal = refusalIn(result.errors);
      if (refusal) throw refusal;
      if (!result.data || result.errors) return;
      yield* Object.values(result.data);
    }
  } catch (failure) {
    const refusal = failure instanceof InvalidInput ? failure : refusalIn(failure);
    if (refusal) throw refusal;
  } finally {
    signal?.removeEventListener('abort', end);
    clearTimeout(deadline);
    await Promise.resolve(connection.dispose()).catch(() => {});
  }
}

/** The error for a failure that another attempt would only meet again: GraphQL errors, or some close events. */
function refusalIn(failure: unknown): InvalidInput | undefined {
  if (Array.isArray(failure)) {
    const errors: { message: string; extensions?: { code?: string } }[] = failure;
    const lasting = errors.filter((error) => error.extensions?.code !== 'UNAVAILABLE');
    return lasting.length > 0 ? new InvalidInput(lasting.map((error) => error.message).join('\n')) : undefined;
  }
  const { code, reason }: { code?: number; reason?: string } = Object(failure);
  return code && REFUSALS.has(code) ? new InvalidInput(`The server refused the subscription: ${reason}`) : undefined;
}
