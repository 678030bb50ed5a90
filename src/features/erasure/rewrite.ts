// Erasing, pruning and repairing all rewrite payloads, and list the digest of each new payload in a command.

import { chunks, mapAll } from '../../base/collections.js';
import { sha256 } from '../../base/digest.js';
import { Refusal } from '../../base/errors.js';
import type { Erased } from '../../commands/definitions/records.js';
import type { Command } from '../../commands/index.js';
import { canonical, partsOf } from '../../model/facts/content.js';
import type { Observation } from '../../model/facts/reports.js';
import { Contents } from '../../store/documents/contents.js';
import { type Fact, loadFacts, storable, textOfFact } from '../../store/journal/facts.js';
import { type Cypher, runRows } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import type { Commit } from '../../writer/commit.js';

export const REWRITE_FACTS = statement('features/erasure/rewrite-facts');
export const DELETE_CONTENTS = statement('features/erasure/delete-contents');
const MARK = statement('features/erasure/mark');

/** A proof of a rewritten fact encloses the command that lists it, so each list is kept short. */
const FACTS_PER_COMMAND = 1000;
const FACTS_AT_ONCE = 200;

/** Whether `found` is the digest of the payload as it was received, or as the fact's last erasure left it. */
export async function isIntact(cypher: Cypher, { position, digest, erasedBy }: Fact, found: string): Promise<boolean> {
  if (found === digest) return true;
  const [erasure] = await loadFacts(cypher, erasedBy === null ? [] : [erasedBy]);
  return erasure?.template.includes(JSON.stringify([position, found])) ?? false;
}

/** Refuses a fact that was tampered with, since an erasure that listed its new digest would hide the edit. */
export async function checkIntact(cypher: Cypher, fact: Fact, found: string, field: string): Promise<void> {
  if (await isIntact(cypher, fact, found)) return;
  const message = `Fact ${fact.position} does not match its digest. Run \`headwater journal verify\`.`;
  throw Refusal.of('INVALID', [field], message);
}

/** Splits the rewritten facts among the commands about to be journalled, and notes on each fact its command. */
export async function recordRewrites(commit: Commit, erased: readonly Erased[]): Promise<Erased[][]> {
  // A command that changed no fact is journalled too.
  const lists = erased.length > 0 ? chunks(erased, FACTS_PER_COMMAND) : [[]];
  const first = commit.nextPosition;
  const rows = lists.map((facts, index) => ({ position: first + index, facts }));
  await runRows(commit.cypher, MARK, rows);
  commit.head.erased = first + lists.length - 1;
  return lists;
}

/** Replaces the payloads of facts, after checking that nobody has tampered with them. */
export class Rewriter {
  readonly erased: Erased[] = [];
  /** The digests of the contents that the rewritten facts used before. */
  readonly parts = new Set<string>();
  /** Whether some new payload is stored in one piece, as a command's is, instead of with its facets cut out. */
  storedWhole = false;

  /** `field` is the argument that a refusal names. */
  constructor(
    private readonly commit: Commit,
    private readonly field: string,
  ) {}

  /** The commands that record the rewritten facts in the journal. */
  async commands(): Promise<Command[]> {
    return (await recordRewrites(this.commit, this.erased)).map((facts) => ({ command: 'textErase', facts }));
  }

  /** `observe` reads the new payload of a fact that is no command. */
  async rewrite(
    positions: readonly number[],
    change: (fact: Fact, before: unknown) => unknown,
    observe: (fact: Fact, before: unknown, after: unknown) => Observation,
  ): Promise<void> {
    const { cypher } = this.commit;
    for (const some of chunks(positions, FACTS_AT_ONCE)) {
      const contents = new Contents(cypher);
      const loaded = await loadFacts(cypher, some);
      const facts = await mapAll(loaded, async (fact) => ({ fact, text: await textOfFact(contents, fact) }));
      const rows: object[] = [];
      for (const { fact, text } of facts) {
        const before: unknown = JSON.parse(text);
        const after = change(fact, before);
        if (canonical(after) === text) continue;
        await checkIntact(cypher, fact, sha256(text), this.field);
        const observation = fact.kind === 'COMMAND' ? undefined : observe(fact, before, after);
        const payload = storable(after, observation);
        this.storedWhole ||= payload !== observation?.payload;
        for (const part of payload.parts) this.commit.contents.add(part);
        for (const digest of partsOf(fact.template)) this.parts.add(digest);
        this.erased.push([fact.position, payload.digest]);
        rows.push({ position: fact.position, template: payload.template });
      }
      await runRows(cypher, REWRITE_FACTS, rows);
    }
  }
}
