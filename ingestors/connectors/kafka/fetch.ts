import { type ClusterMetadata, type ConnectionPool, FetchIsolationLevels, fetchV12 } from '@platformatic/kafka';
import { flatMapAll, groupBy } from '../../../src/base/collections.js';
import { type Position, unpack } from './batches.js';
import { type Message, nameOf } from './protocol.js';

/** Before decompression. A broker sends a larger batch all the same, if it is the first. */
const PARTITION_BYTES = 1024 * 1024;
const REPLY_BYTES = 4 * PARTITION_BYTES;
const NONE = -1;

export interface Fetched {
  position: Position;
  messages: Message[];
  /** The offset after this fetch. */
  end: bigint;
  /** The offset after all that can be read now. */
  newest: bigint;
}

/** Reads on from each position. An idle broker answers after `wait` milliseconds. */
export function fetchFrom(
  pool: ConnectionPool,
  { brokers, topics }: ClusterMetadata,
  positions: readonly Position[],
  wait: number,
): Promise<Fetched[]> {
  const byLeader = groupBy(positions, ({ topic, partition }) => topics.get(topic)?.partitions[partition]?.leader);
  return flatMapAll(byLeader, async ([leader = NONE, led]) => {
    const broker = brokers.get(leader);
    if (!broker) throw new Error(`Partition ${nameOf(led[0])} has no leader.`);
    const wanted = led.map(({ topic, partition, offset }) => ({
      topicId: topic,
      partitions: [
        {
          partition,
          fetchOffset: offset,
          partitionMaxBytes: PARTITION_BYTES,
          currentLeaderEpoch: NONE,
          lastFetchedEpoch: NONE,
        },
      ],
    }));
    // Every Kafka from 2.7 speaks this version. Session 0 with no epoch keeps the broker from remembering the request.
    const { responses } = await fetchV12.api.async(
      await pool.get(broker),
      wait,
      1,
      REPLY_BYTES,
      FetchIsolationLevels.READ_COMMITTED,
      0,
      NONE,
      wanted,
      [],
      '',
    );
    return responses.flatMap(({ topicId: topic, partitions }) =>
      partitions.flatMap((fetched) => {
        const position = led.find((one) => one.topic === topic && one.partition === fetched.partitionIndex);
        return position ? [{ position, ...unpack(position, fetched), newest: fetched.lastStableOffset }] : [];
      }),
    );
  });
}
