import { isIP } from 'node:net';
import { ConnectionPool, Consumer } from '@platformatic/kafka';
import { completeCodecs } from './codecs.js';
import type { KafkaSettings } from './protocol.js';

const CLIENT_ID = 'headwater';
const LONGEST_HEARTBEAT_MILLISECONDS = 3000;

completeCodecs();

export interface Client {
  consumer: Consumer;
  /** A fetch holds up its connection, so heartbeats must not share it. */
  fetching: ConnectionPool;
}

export function createClient({ brokers, group, sessionSeconds, tls, sasl }: KafkaSettings): Client {
  // Hosted clusters route by the name, and an address may not be sent as one.
  const security = { tls, sasl, tlsServerName: tls && brokers.every(({ host }) => !isIP(host)) };
  const sessionTimeout = sessionSeconds * 1000;
  const consumer = new Consumer({
    ...security,
    clientId: CLIENT_ID,
    bootstrapBrokers: brokers,
    groupId: group,
    sessionTimeout,
    heartbeatInterval: Math.min(LONGEST_HEARTBEAT_MILLISECONDS, Math.floor(sessionTimeout / 4)),
    rebalanceTimeout: 2 * sessionTimeout,
    // Joining takes as long as the rebalance.
    requestTimeout: 2 * sessionTimeout + 10_000,
    metadataMaxAge: 2000,
    retries: 4,
    retryDelay: 250,
  });
  return { consumer, fetching: new ConnectionPool(CLIENT_ID, security) };
}
