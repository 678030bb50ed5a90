// Kafka's dead letters: refused messages. They are not facts, so they are outside the journal and outlast a rebuild.
import type { Message } from '../../../ingestors/connectors/kafka/protocol.js';
import { keyOf } from '../../base/digest.js';
import { type Micros, now } from '../../base/time.js';
import { countIn, type Listing } from '../../query/reader/pages.js';
import { type Cypher, runRows } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';

export interface SetAsideMessage {
  topic: string;
  partition: number;
  /** In decimal, since it has 64 bits. */
  offset: string;
  setAsideAt: Micros;
  reason: string;
  bytes: number;
  text: string | null;
}

export interface Rejection {
  message: Message;
  reason: string;
  text: string | null;
}

const ADD = statement('api/kafka/set-aside');
const PAGE = statement<SetAsideMessage & { order: string }>('api/kafka/page');
const COUNT = statement<{ count: number }>('api/kafka/count');

const AFTER_ALL = '~';
const OFFSET_DIGITS = 19;

/** A message that was set aside before is left unchanged. */
export async function setAside(cypher: Cypher, rejections: readonly Rejection[]): Promise<void> {
  const setAsideAt = now();
  const rows = rejections.map(({ message: { topic, partition, timestamp, value, ...message }, reason, text }) => {
    const offset = String(message.offset);
    // The timestamp is in the key because a topic that is deleted and created again reuses its offsets.
    const key = keyOf(topic, partition, offset, String(timestamp));
    const order = `${setAsideAt} ${offset.padStart(OFFSET_DIGITS, '0')} ${key}`;
    return { key, order, topic, partition, offset, setAsideAt, reason, bytes: value?.length ?? 0, text };
  });
  await runRows(cypher, ADD, rows);
}

export function listSetAside(cypher: Cypher, topic: string | null = null): Listing<SetAsideMessage> {
  return {
    name: 'set aside',
    read: async (after, limit) =>
      (await cypher.run(PAGE, { before: after ?? AFTER_ALL, topic, limit })).map((row) => [row.order, row]),
    count: () => countIn(cypher.run(COUNT, { topic })),
  };
}
