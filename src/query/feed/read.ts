import { getOrAdd } from '../../base/collections.js';
import type { Micros } from '../../base/time.js';
import { type Change, type ChangeKind, type Named, type Place, tagsOf } from '../../model/feed/entries.js';
import type { Naming } from '../../model/identity/naming.js';
import { addressOf } from '../../model/identity/platforms.js';
import { unquoted } from '../../model/schemas/spellings.js';
import { CHUNK_SIZE, type StoredChunk, unpack } from '../../store/feed/chunks.js';
import type { Cypher } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';

export const OLDEST_FIRST = statement<StoredChunk>('query/feed/matching', 'query/feed/oldest-first');
const NEWEST_FIRST = statement<StoredChunk>('query/feed/matching', 'query/feed/newest-first');

const MOST_CHUNKS_AT_ONCE = 32;

/** A condition that is null matches every change. */
export interface FeedFilter {
  kinds: ChangeKind[] | null;
  namespace: string | null;
  /** What all spellings of that namespace stand for. */
  address: string | null;
  /** The keys of an asset's names and, for a column, the rest of its key. */
  subjects: string[] | null;
  column: string | null;
  tags: string[] | null;
  actor: string | null;
  since: Micros | null;
  until: Micros | null;
  /** Matches only changes with drift. Unless `breaking` is null, the drift must also be breaking, or not. */
  drift: { breaking: boolean | null } | null;
}

export const NO_FILTER: FeedFilter = {
  kinds: null,
  namespace: null,
  address: null,
  subjects: null,
  column: null,
  tags: null,
  actor: null,
  since: null,
  until: null,
  drift: null,
};

export function matcher(
  { kinds, namespace, address, subjects, column, tags, actor, since, until, drift }: FeedFilter,
  naming: Naming,
): (change: Change) => boolean {
  const verdicts = new Map<Named, boolean>();
  const isWanted = (subject: Named): boolean =>
    getOrAdd(verdicts, subject, () =>
      naming.candidates(subject.kind, subject).some(({ key }) => subjects?.includes(key)),
    );
  const isPlaced = (place: Place, { note }: Change): boolean =>
    (namespace === null || place.subject.namespace === namespace || addressOf(place.subject.namespace) === address) &&
    (subjects === null || isWanted(place.subject)) &&
    (column === null || place.column === column || unquoted(place.column) === column || note?.drift?.column === column);
  return (change) =>
    (kinds === null || kinds.includes(change.kind)) &&
    (since === null || change.recordedAt >= since) &&
    (until === null || change.recordedAt <= until) &&
    (actor === null || change.cause.actor === actor) &&
    (tags === null || tagsOf(change).some((tag) => tags.includes(tag))) &&
    (drift === null || (change.note?.drift !== undefined && drift.breaking !== !change.note.drift.breaking)) &&
    ((namespace === null && subjects === null) || change.places.some((place) => isPlaced(place, change)));
}

/** The changes after the one numbered `after`, up to and including `upTo`. */
export interface FeedRange {
  after: number;
  upTo: number;
  newestFirst?: boolean;
}

/** The feed as it is stored, oldest first. */
export async function* chunksUpTo(cypher: Cypher, upTo: number): AsyncGenerator<StoredChunk> {
  for (let after = 0; after < upTo; ) {
    const parameters = { ...NO_FILTER, after, upTo, chunkSize: CHUNK_SIZE, limit: MOST_CHUNKS_AT_ONCE };
    const chunks = await cypher.run(OLDEST_FIRST, parameters);
    yield* chunks;
    after = chunks.at(-1)?.last ?? upTo;
  }
}

/** Marks the last of each commit among matching changes, oldest first. `next` is the match that follows them, if any. */
export function withCommitEnds(changes: readonly Change[], next?: Change): Change[] {
  return changes.map((change, index) =>
    (changes[index + 1] ?? next)?.recordedAt === change.recordedAt ? change : { ...change, endsCommit: true },
  );
}

/** As `readFeed`, for a range that ends with a commit, and with the ends of commits marked. */
export async function* readCommits(...args: Parameters<typeof readFeed>): AsyncGenerator<Change[]> {
  let held: Change[] = [];
  for await (const changes of readFeed(...args)) {
    if (held.length > 0) yield withCommitEnds(held, changes[0]);
    held = changes;
  }
  if (held.length > 0) yield withCommitEnds(held);
}

/** Yields the matching changes of a range in batches, so that a long range is never in memory whole. */
export async function* readFeed(
  cypher: Cypher,
  naming: Naming,
  filter: FeedFilter,
  range: FeedRange,
): AsyncGenerator<Change[]> {
  let { after, upTo } = range;
  for (let limit = 2; after < upTo; limit = Math.min(limit * 2, MOST_CHUNKS_AT_ONCE)) {
    const parameters = { ...filter, after, upTo, chunkSize: CHUNK_SIZE, limit };
    const chunks = await cypher.run(range.newestFirst ? NEWEST_FIRST : OLDEST_FIRST, parameters);
    for (const chunk of chunks) {
      const matches = matcher(filter, naming);
      const changes = unpack(chunk).filter(
        (change) => change.sequence > after && change.sequence <= upTo && matches(change),
      );
      if (changes.length > 0) yield range.newestFirst ? changes.reverse() : changes;
      if (range.newestFirst) upTo = chunk.first - 1;
      else after = chunk.last;
    }
    if (chunks.length < limit) return;
  }
}
