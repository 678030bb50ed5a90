// Deletes the contents that pruning took out of facts, unless another fact still uses them.
import { KEY_LENGTH } from '../../base/digest.js';
import { type Cypher, runRows } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import type { Commit } from '../../writer/commit.js';
import { DELETE_CONTENTS } from './rewrite.js';

const LOOSE = statement<{ digest: string }>('features/erasure/loose');
const STILL_USED = statement<{ digest: string }>('features/erasure/still-used');
const UNMARK_LOOSE = statement('features/erasure/unmark-loose');

const CONTENTS_AT_ONCE = 20_000;
const FACTS_AT_ONCE = 50_000;

export interface UnusedSearch {
  loose: Set<string>;
  used: string[];
  /** How many facts have been searched for uses of the `loose` contents. */
  seen: number;
}

async function searchFacts(cypher: Cypher, search: UnusedSearch, facts: number): Promise<void> {
  const { loose, used } = search;
  while (loose.size > 0 && search.seen < facts) {
    const [after, upTo] = [search.seen, Math.min(search.seen + FACTS_AT_ONCE, facts)];
    const sought = Object.fromEntries([...loose].map((digest) => [digest, true]));
    for (const { digest } of await cypher.run(STILL_USED, { after, upTo, sought, digestLength: KEY_LENGTH })) {
      loose.delete(digest);
      used.push(digest);
    }
    search.seen = upTo;
  }
}

/** Does the long search without the lock, so `facts` must all be committed. Undefined if no content is loose. */
export async function findUnusedContents(cypher: Cypher, facts: number): Promise<UnusedSearch | undefined> {
  const digests = (await cypher.run(LOOSE, { limit: CONTENTS_AT_ONCE })).map(({ digest }) => digest);
  const search: UnusedSearch = { loose: new Set(digests), used: [], seen: 0 };
  await searchFacts(cypher, search, facts);
  return digests.length > 0 ? search : undefined;
}

export async function deleteUnusedContents({ cypher, head, cache }: Commit, search: UnusedSearch): Promise<void> {
  await searchFacts(cypher, search, head.facts);
  await runRows(cypher, DELETE_CONTENTS, [...search.loose]);
  await runRows(cypher, UNMARK_LOOSE, search.used);
  cache.clear();
}
