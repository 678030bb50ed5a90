// Erases text from the copies outside the journal: the feed, warnings and refused Kafka messages. No digest covers
// those, so they are simply rewritten.

import type { Bundle } from '../../model/feed/entries.js';
import { bundlesIn, chunkOf, type StoredChunk } from '../../store/feed/chunks.js';
import { type Cypher, runRows } from '../../store/neo4j/database.js';
import { type Statement, statement } from '../../store/neo4j/statements.js';
import type { Commit } from '../../writer/commit.js';
import type { Search } from './encodings.js';

export type FoundContent = { digest: string; text: string };
type Message = { key: string; order: string; reason: string; text: string | null };

const FIND_CONTENTS = statement<FoundContent>('features/erasure/find-contents');
const FIND_CHUNKS = statement<StoredChunk>('features/erasure/find-chunks');
const FIND_WARNINGS = statement<Record<'order' | 'message' | 'subject', string>>('features/erasure/find-warnings');
const FIND_SET_ASIDE = statement<Message>('features/erasure/find-set-aside');
const REWRITE_CHUNKS = statement('features/erasure/rewrite-chunks');
const REWRITE_WARNINGS = statement('features/erasure/rewrite-warnings');
const REWRITE_SET_ASIDE = statement('features/erasure/rewrite-set-aside');

const ROWS_AT_ONCE = 200;

type Clean = (text: string) => string;

/** Reads a search page by page. `key` is the column that it sorts by, and `first` sorts before all its values. */
async function* pagesOf<Row>(
  cypher: Cypher,
  find: Statement<Row>,
  search: Search,
  key: keyof Row,
  first: unknown = '',
): AsyncGenerator<Row[]> {
  for (let after = first; after !== undefined; ) {
    const rows: Row[] = await cypher.run(find, { ...search, after, limit: ROWS_AT_ONCE });
    yield rows;
    after = rows[ROWS_AT_ONCE - 1]?.[key];
  }
}

export async function* findContents(cypher: Cypher, search: Search): AsyncGenerator<FoundContent> {
  for await (const contents of pagesOf(cypher, FIND_CONTENTS, search, 'digest')) yield* contents;
}

export async function eraseFromFeed(
  { cypher, naming }: Commit,
  search: Search,
  clean: (bundles: Bundle[]) => Bundle[],
): Promise<void> {
  for await (const chunks of pagesOf(cypher, FIND_CHUNKS, search, 'last', 0)) {
    const rows = chunks.flatMap((chunk) => {
      const row = chunkOf(clean(bundlesIn(chunk)), chunk, naming) as StoredChunk;
      return row.json === chunk.json ? [] : [row];
    });
    await runRows(cypher, REWRITE_CHUNKS, rows);
  }
}

export async function eraseFromWarnings(cypher: Cypher, search: Search, clean: Clean, cleanName: Clean): Promise<void> {
  for await (const warnings of pagesOf(cypher, FIND_WARNINGS, search, 'order')) {
    const rows = warnings.flatMap(({ order, message, subject }) => {
      const row = { order, message: clean(message), subject: cleanName(subject) };
      return row.message === message && row.subject === subject ? [] : [row];
    });
    await runRows(cypher, REWRITE_WARNINGS, rows);
  }
}

/** Gives the refused Kafka messages that `clean` changes, with their cleaned text. */
export async function* cleanedSetAside(cypher: Cypher, search: Search, clean: Clean): AsyncGenerator<object[]> {
  for await (const messages of pagesOf(cypher, FIND_SET_ASIDE, search, 'order')) {
    yield messages.flatMap(({ key, reason, text }) => {
      const row = { key, reason: clean(reason), text: text && clean(text) };
      return row.reason === reason && row.text === text ? [] : [row];
    });
  }
}

/** Returns how many messages were changed. */
export async function eraseFromSetAside(cypher: Cypher, search: Search, clean: Clean): Promise<number> {
  let changed = 0;
  for await (const rows of cleanedSetAside(cypher, search, clean)) {
    await runRows(cypher, REWRITE_SET_ASIDE, rows);
    changed += rows.length;
  }
  return changed;
}
