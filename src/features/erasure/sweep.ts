// Deletes the contents that pruning took out of facts, unless another fact still uses them.
import { KEY_LENGTH } from '../../base/digest.js';
import { type Cypher, runRows } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import type { Commit } from '../../writer/commit.js';
import { DELETE_CONTENTS } from './rewrite.js';

const LOOSE = statement<{ digest: string }>('features/erasure/loose');
const HELD = statement<{ digest: string }>('features/erasure/held');
const FASTEN = statement('features/erasure/fasten');

const CONTENTS_AT_ONCE = 20_000;
const FACTS_AT_ONCE = 50_000;

export interface Sweeping {
  loose: Set<string>;
  held: string[];
  /** How many facts have been searched for uses of the `loose` contents. */
  seen: number;
}

async function lookThrough(cypher: Cypher, sweeping: Sweeping, facts: number): Promise<void> {
  const { loose, held } = sweeping;
  while (loose.size > 0 && sweeping.seen < facts) {
    const [after, upTo] = [sweeping.seen, Math.min(sweeping.seen + FACTS_AT_ONCE, facts)];
    const sought = Object.fromEntries([...loose].map((digest) => [digest, true]));
    for (const { digest } of await cypher.run(HELD, { after, upTo, sought, digestLength: KEY_LENGTH })) {
      loose.delete(digest);
      held.push(digest);
    }
    sweeping.seen = upTo;
  }
}

/** Does the long search without the lock, so `facts` must all be committed. Undefined if no content is loose. */
export async function survey(cypher: Cypher, facts: number): Promise<Sweeping | undefined> {
  const digests = (await cypher.run(LOOSE, { limit: CONTENTS_AT_ONCE })).map(({ digest }) => digest);
  const sweeping: Sweeping = { loose: new Set(digests), held: [], seen: 0 };
  await lookThrough(cypher, sweeping, facts);
  return digests.length > 0 ? sweeping : undefined;
}

export async function sweep({ cypher, head, cache }: Commit, sweeping: Sweeping): Promise<void> {
  await lookThrough(cypher, sweeping, head.facts);
  await runRows(cypher, DELETE_CONTENTS, [...sweeping.loose]);
  await runRows(cypher, FASTEN, sweeping.held);
  cache.clear();
}
