import type { fetchV12, RecordsBatch } from '@platformatic/kafka';
import type { Message, Partition } from './protocol.js';

const TRANSACTIONAL = 1 << 4;
const CONTROL = 1 << 5;

export interface Position extends Partition {
  /** The next offset to read. */
  offset: bigint;
}

type Fetched = Pick<fetchV12.FetchResponsePartition, 'records' | 'abortedTransactions'>;

function endOf({ firstOffset, lastOffsetDelta }: RecordsBatch): bigint {
  return firstOffset + BigInt(lastOffsetDelta) + 1n;
}

/**
 * The broker sends aborted batches too, and says where each aborted transaction began. It lasts until its producer's next
 * marker, which may not be in this reply. The library's own filter lets those through, and knows one abort per producer.
 */
function committed({ records = [], abortedTransactions }: Fetched): RecordsBatch[] {
  const markers = new Map<bigint, bigint>();
  return records.filter(({ attributes, producerId, firstOffset }) => {
    if (attributes & CONTROL) {
      markers.set(producerId, firstOffset);
      return false;
    }
    const since = markers.get(producerId) ?? -1n;
    const isAborted = abortedTransactions?.some(
      (aborted) =>
        aborted.producerId === producerId && aborted.firstOffset > since && aborted.firstOffset <= firstOffset,
    );
    return !(attributes & TRANSACTIONAL && isAborted);
  });
}

/** The messages from a position on, and the offset after all that was fetched, markers and aborted batches included. */
export function unpack({ topic, partition, offset }: Position, fetched: Fetched): { messages: Message[]; end: bigint } {
  const messages = committed(fetched).flatMap(({ firstOffset, firstTimestamp, records }) =>
    records.map(({ offsetDelta, timestampDelta, value }) => ({
      topic,
      partition,
      offset: firstOffset + BigInt(offsetDelta),
      timestamp: firstTimestamp + timestampDelta,
      // A view would take the whole reply with it to the server's thread.
      value: value && new Uint8Array(value),
    })),
  );
  const last = fetched.records?.at(-1);
  return {
    // A batch comes whole, even if the position is in the middle of it.
    messages: messages.filter((message) => message.offset >= offset),
    end: last && endOf(last) > offset ? endOf(last) : offset,
  };
}
