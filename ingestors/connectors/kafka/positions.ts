import { type Consumer, FetchIsolationLevels, ListOffsetTimestamps } from '@platformatic/kafka';
import { required } from '../../../src/base/collections.js';
import { nameOf, type Position, type SessionOptions } from './protocol.js';

/**
 * Where to read each partition that the consumer has been given. The library's own choice would fail for ever on an
 * offset that Kafka has deleted, and its `latest` would skip what was sent to a new partition before it was noticed.
 */
export async function startingPositions(
  consumer: Consumer,
  { settings, startedAt }: SessionOptions,
  warn: (text: string) => void,
): Promise<Position[]> {
  const given = (consumer.assignments ?? []).filter(({ topic }) => consumer.topics.has(topic));
  if (given.length === 0) return [];
  const topics = given.map(({ topic }) => topic);
  const committed = await consumer.listCommittedOffsets({ topics: given });
  const firsts = await consumer.listOffsets({ topics, timestamp: ListOffsetTimestamps.EARLIEST });
  const ends = await consumer.listOffsets({ topics, isolationLevel: FetchIsolationLevels.READ_UNCOMMITTED });
  const recents =
    settings.start === 'latest' ? await consumer.listOffsets({ topics, timestamp: BigInt(startedAt) }) : firsts;

  return given.flatMap(({ topic, partitions }) =>
    partitions.map((partition): Position => {
      const name = nameOf({ topic, partition });
      const at = (offsets: Map<string, bigint[]>): bigint =>
        required(offsets.get(topic)?.[partition], `an offset of ${name}`);
      const [offset, first, end, recent] = [at(committed), at(firsts), at(ends), at(recents)];
      if (offset < 0n) return { topic, partition, offset: recent < 0n ? end : recent };
      if (offset >= first && offset <= end) return { topic, partition, offset };
      warn(
        offset < first
          ? `Kafka deleted offsets ${offset} to ${first - 1n} of ${name} before they were read. Going on from ${first}.`
          : `The group's offset in ${name} is ${offset}, past its end. Reading it again from ${first}.`,
      );
      return { topic, partition, offset: first };
    }),
  );
}
