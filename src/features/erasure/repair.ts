// Release 0.1 committed the partial work of an erasure or a pruning that it refused. A repair restores each payload
// whose digest proves the result right. It lists the other payloads as it found them, for every verifier to see.

import { sha256 } from '../../base/digest.js';
import { InvalidInput, Refusal } from '../../base/errors.js';
import { parseJson } from '../../base/json.js';
import type { Erased } from '../../commands/definitions/records.js';
import type { Command } from '../../commands/index.js';
import { canonical, partsOf } from '../../model/facts/content.js';
import type { Reread } from '../../model/facts/reports.js';
import { lastMarkIn, markOf } from '../../store/journal/erasure-mark.js';
import { type Fact, factsWithTexts, observationOf, storable } from '../../store/journal/facts.js';
import { runRows } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import type { Commit } from '../../writer/commit.js';
import { setProgress } from '../../writer/rebuild.js';
import { detailOf, isPrunable } from './prune.js';
import { isIntact, REWRITE_FACTS, recordRewrites } from './rewrite.js';

const FIND_ORIGINALS = statement<{ text: string }>('features/erasure/find-originals');

const MOST_ORIGINALS = 500;
/** Searches are limited since each reads all contents. One success serves all facts that lost the same text. */
const MOST_SEARCHES = 50;

export interface Repair {
  restored: number;
  accepted: number[];
  resumesPruning: boolean;
}

function refuseEdit({ position }: Fact): never {
  const message = `Fact ${position} was changed, and not by a refused erasure. Restore a backup from before the change.`;
  throw Refusal.of('INVALID', [], message);
}

class Repairer {
  readonly restored: number[] = [];
  readonly accepted: Erased[] = [];
  readonly rows: object[] = [];
  /** The texts that marks have turned out to replace, with JSON's escapes. */
  private readonly lost = new Set<string>();
  private readonly searched = new Set<string>();

  constructor(
    private readonly commit: Commit,
    private readonly reread: Reread,
  ) {}

  async repairFact(fact: Fact, text: string): Promise<void> {
    const { head, contents } = this.commit;
    // A mark holds the journal position that the refused erasure would have had.
    const erasure = lastMarkIn(text);
    if (erasure <= Math.max(fact.position, fact.erasedBy ?? 0) || erasure > head.facts + 1) refuseEdit(fact);
    // After a later erasure nothing is restored, since that erasure may have been meant for the same text.
    const original = (head.erased ?? 0) < erasure ? await this.originalOf(fact, text, markOf(erasure)) : undefined;
    const payload = parseJson(original ?? text);
    const observation = fact.kind === 'COMMAND' ? undefined : observationOf(this.reread, fact, payload);
    if (original === undefined) {
      this.accepted.push([fact.position, sha256(canonical(payload))]);
      return;
    }
    const { template, parts } = storable(payload, observation);
    for (const part of parts) contents.add(part);
    this.rows.push({ position: fact.position, template });
    this.restored.push(fact.position);
  }

  /** Tries the accepted facts again, since a text that was recovered from a later fact may restore them too. */
  async reconsider(): Promise<void> {
    if (this.lost.size === 0) return;
    for (const [position] of this.accepted.splice(0)) {
      for await (const { fact, text } of factsWithTexts(this.commit.cypher, position - 1, position)) {
        await this.repairFact(fact, text as string);
      }
    }
  }

  private async originalOf(fact: Fact, text: string, mark: string): Promise<string | undefined> {
    const tryEach = async (guesses: Iterable<string>): Promise<string | undefined> => {
      for (const guess of guesses) {
        const original = canonical(JSON.parse(text.split(mark).join(guess)));
        if (!(await isIntact(this.commit.cypher, fact, sha256(original)))) continue;
        this.lost.add(guess);
        return original;
      }
      return undefined;
    };
    return (await tryEach(this.lost)) ?? tryEach(await this.guessesFor(fact, mark));
  }

  /** The refused erasure deleted no old facets, so one of those may show which text the mark replaced. */
  private async guessesFor({ template }: Fact, mark: string): Promise<string[]> {
    const { cypher, contents } = this.commit;
    for (const digest of partsOf(template)) {
      const pieces = (await contents.text(digest)).split(mark);
      if (pieces.length === 1 || this.searched.has(digest) || this.searched.size >= MOST_SEARCHES) continue;
      this.searched.add(digest);
      const [start = '', end] = [pieces[0], pieces.at(-1)];
      const originals = await cypher.run(FIND_ORIGINALS, { start, end, mark, limit: MOST_ORIGINALS });
      const kept = pieces.join('').length;
      return originals
        .map(({ text }) => text.slice(start.length, start.length + (text.length - kept) / (pieces.length - 1)))
        .filter((guess) => /^(?:[^"\\]|\\["\\bfnrt])+$/.test(guess));
    }
    return [];
  }
}

export async function repair(commit: Commit, reread: Reread): Promise<[Command[], Repair]> {
  const { cypher, head } = commit;
  const repairer = new Repairer(commit, reread);
  let firstUnpruned: number | undefined;
  for await (const { fact, text = refuseEdit(fact) } of factsWithTexts(cypher, 0, head.facts)) {
    if (!(await isIntact(cypher, fact, sha256(text)))) {
      await repairer.repairFact(fact, text).catch((error: unknown) => {
        throw error instanceof InvalidInput || error instanceof SyntaxError ? refuseEdit(fact) : error;
      });
    }
    const countsAsPruned = isPrunable(fact) && fact.position <= (head.pruned ?? 0);
    if (countsAsPruned && firstUnpruned === undefined && detailOf(JSON.parse(text)).length > 0) {
      firstUnpruned = fact.position;
    }
  }
  await repairer.reconsider();
  const { restored, accepted, rows } = repairer;
  if (restored.length + accepted.length === 0 && firstUnpruned === undefined) {
    throw Refusal.of('NOT_FOUND', [], 'No refused erasure or pruning has left anything to repair.');
  }

  if (firstUnpruned !== undefined) head.pruned = firstUnpruned - 1;
  await runRows(cypher, REWRITE_FACTS, rows);
  const lists = await recordRewrites(commit, accepted);
  // The graph must be rebuilt: it has names that the accepted facts have lost, and lacks wrongly pruned facets.
  setProgress(commit, { phase: 'clear', done: 0 });
  commit.cache.clear();
  const positions = accepted.map(([position]) => position);
  return [
    lists.map((facts, index) => ({ command: 'journalRepair', facts, restored: index === 0 ? restored : [] })),
    { restored: restored.length, accepted: positions, resumesPruning: firstUnpruned !== undefined },
  ];
}
