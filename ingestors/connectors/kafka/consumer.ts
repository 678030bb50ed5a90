import { isIP } from 'node:net';
import { callbackify } from 'node:util';
import { Consumer, FetchIsolationLevels, type FetchOptions, fetchV13 } from '@platformatic/kafka';
import type { KafkaSettings } from './protocol.js';
import { addJavaSnappy } from './snappy.js';

const LONGEST_HEARTBEAT_MILLISECONDS = 3000;
/** How long a broker with no new messages holds a fetch before it answers. */
export const IDLE_MILLISECONDS = 500;
/** Before decompression. A broker sends a larger batch all the same, if it is the first. */
const PARTITION_BYTES = 1024 * 1024;
const REPLY_BYTES = 4 * PARTITION_BYTES;
const NONE = -1;
/** Bits in the attributes of a batch. A control batch holds the marker that commits or aborts a transaction. */
const [TRANSACTIONAL, CONTROL] = [1 << 4, 1 << 5];

addJavaSnappy();

type FetchRequest = FetchOptions<Buffer, Buffer, Buffer, Buffer>;
type FetchResponse = fetchV13.FetchResponse;

/** The broker says where each aborted transaction began. It lasts until its producer's next marker. */
export function emptyAbortedBatches({ records = [], abortedTransactions }: fetchV13.FetchResponsePartition): void {
  const markers = new Map<bigint, bigint>();
  for (const batch of records) {
    const { attributes, producerId, firstOffset } = batch;
    if (attributes & CONTROL) markers.set(producerId, firstOffset);
    const since = markers.get(producerId) ?? -1n;
    const isAborted = abortedTransactions.some(
      (aborted) =>
        aborted.producerId === producerId && aborted.firstOffset > since && aborted.firstOffset <= firstOffset,
    );
    // The batch itself stays, so that the stream moves past its offsets.
    if (attributes & TRANSACTIONAL && isAborted) batch.records = [];
  }
}

/**
 * The library's consumer with another `fetch`. Its own lets an aborted transaction through if the marker comes in a
 * later reply, and keeps one range of aborted offsets for each producer, which is wrong when a producer aborts twice.
 */
export class ReadCommittedConsumer extends Consumer {
  constructor({ brokers, group, sessionSeconds, tls, sasl }: KafkaSettings) {
    const sessionTimeout = sessionSeconds * 1000;
    super({
      clientId: 'headwater',
      bootstrapBrokers: brokers,
      tls,
      sasl,
      // Hosted clusters route by the TLS server name, and TLS forbids an IP address as that name.
      tlsServerName: tls && brokers.every(({ host }) => !isIP(host)),
      groupId: group,
      sessionTimeout,
      heartbeatInterval: Math.min(LONGEST_HEARTBEAT_MILLISECONDS, Math.floor(sessionTimeout / 4)),
      rebalanceTimeout: 2 * sessionTimeout,
      // A request to join the group takes as long as the rebalance.
      requestTimeout: 2 * sessionTimeout + 10_000,
      metadataMaxAge: 2000,
      retries: 4,
      retryDelay: 250,
    });
  }

  /** The stream calls only the form that takes a callback. */
  override fetch = callbackify((request: FetchRequest) => this.fetchCommitted(request)) as Consumer['fetch'];

  private async fetchCommitted({ node, topics, connectionPool }: FetchRequest): Promise<FetchResponse> {
    const broker = (await this.metadata({ topics: this.topics.current })).brokers.get(node);
    if (!broker || !connectionPool) throw new Error('A partition has no leader.');
    for (const partition of topics.flatMap(({ partitions }) => partitions)) {
      Object.assign(partition, {
        partitionMaxBytes: PARTITION_BYTES,
        currentLeaderEpoch: NONE,
        lastFetchedEpoch: NONE,
      });
    }
    // The broker fills the reply in the order of the request, so partitions with a backlog must take turns to be first.
    const inTurn = [...topics.splice(Math.floor(Math.random() * topics.length)), ...topics];
    const limits = [IDLE_MILLISECONDS, 1, REPLY_BYTES, FetchIsolationLevels.READ_COMMITTED] as const;
    // Session 0 with no epoch keeps the broker from remembering the request.
    const reply = await fetchV13.api.async(await connectionPool.get(broker), ...limits, 0, NONE, inTurn, [], '');
    for (const partition of reply.responses.flatMap(({ partitions }) => partitions)) emptyAbortedBatches(partition);
    return reply;
  }
}
