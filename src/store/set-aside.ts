// Kafka's dead letters: refused messages. They are not facts, so they are outside the journal and outlast a rebuild.
import { type Micros, now } from '../base/time.js';
import { type Cypher, runRows } from './neo4j/database.js';
import { statement } from './neo4j/statements.js';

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

const ADD = statement('store/set-aside');
const OFFSET_DIGITS = 19;

/** A message that was set aside before is left unchanged. */
export async function setAside(
  cypher: Cypher,
  rejections: readonly (Omit<SetAsideMessage, 'setAsideAt'> & { key: string })[],
): Promise<void> {
  const setAsideAt = now();
  const rows = rejections.map((row) => ({
    ...row,
    setAsideAt,
    order: `${setAsideAt} ${row.offset.padStart(OFFSET_DIGITS, '0')} ${row.key}`,
  }));
  await runRows(cypher, ADD, rows);
}
