// Kafka messages that were set aside are outside the journal, so they are simply rewritten.
import { type Cypher, runRows } from '../neo4j/database.js';
import { statement } from '../neo4j/statements.js';
import type { Eraser } from './eraser.js';

type Found = { key: string; order: string; reason: string; text: string | null };

const FIND = statement<Found>('erasure/find-set-aside');
const REWRITE = statement('erasure/rewrite-set-aside');

const MESSAGES_AT_ONCE = 500;

/** Returns how many it changed. */
export async function eraseSetAside(cypher: Cypher, eraser: Eraser): Promise<number> {
  let changed = 0;
  for (let after: string | undefined = ''; after !== undefined; ) {
    const found: Found[] = await cypher.run(FIND, { texts: eraser.spellings, after, limit: MESSAGES_AT_ONCE });
    const rows = found.flatMap(({ key, reason, text }) => {
      const row = { key, reason: eraser.fromSource(reason), text: text && eraser.fromSource(text) };
      return row.reason === reason && row.text === text ? [] : [row];
    });
    await runRows(cypher, REWRITE, rows);
    changed += rows.length;
    after = found[MESSAGES_AT_ONCE - 1]?.order;
  }
  return changed;
}
