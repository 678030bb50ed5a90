// What erasing, pruning and repairing share. They rewrite payloads, and list the digest of each in a fact of their own.
import { type Erased, Refusal } from '../commands/command.js';
import { type Fact, loadFacts } from '../journal/facts.js';
import { type Cypher, runRows } from '../neo4j/database.js';
import { statement } from '../neo4j/statements.js';
import type { Commit } from '../writer/commit.js';

export const REWRITE_FACTS = statement('erasure/rewrite-facts');
export const DELETE_CONTENTS = statement('erasure/delete-contents');
const MARK = statement('erasure/mark');

/** A proof of a rewritten fact encloses the command that lists it, so each list is kept short. */
export const FACTS_PER_COMMAND = 1000;

/** Whether a payload with this digest is the one that was received, or that the fact's last erasure left. */
export async function isIntact(cypher: Cypher, { position, digest, erasedBy }: Fact, found: string): Promise<boolean> {
  if (found === digest) return true;
  const [erasure] = await loadFacts(cypher, erasedBy === null ? [] : [erasedBy]);
  return erasure?.template.includes(JSON.stringify([position, found])) ?? false;
}

/** An erasure vouches for what it leaves, so it must not pass an edit off as its own. */
export async function checkIntact(cypher: Cypher, fact: Fact, found: string, field: string): Promise<void> {
  if (await isIntact(cypher, fact, found)) return;
  const message = `Fact ${fact.position} does not match its digest. Run \`headwater journal verify\`.`;
  throw Refusal.of('INVALID', [field], message);
}

/** For lists that are about to be journalled, one to a command. */
export async function markErased(commit: Commit, lists: readonly Erased[][]): Promise<void> {
  const first = commit.nextPosition;
  await runRows(
    commit.cypher,
    MARK,
    lists.map((facts, index) => ({ position: first + index, facts })),
  );
  commit.head.erased = first + lists.length - 1;
}
