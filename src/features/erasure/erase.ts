// An erasure rewrites payloads but not their envelopes, so the Merkle tree stays as it was. The erasure's own facts
// list the digest of each new payload, so that later edits of those can be detected too.

import { KEY_LENGTH } from '../../base/digest.js';
import { InvalidInput, Refusal } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { checkList } from '../../commands/checks.js';
import type { Command } from '../../commands/index.js';
import { Content, canonical } from '../../model/facts/content.js';
import type { Observation, Reread } from '../../model/facts/reports.js';
import { countWaiting } from '../../query/parsing/read.js';
import { markOf } from '../../store/journal/erasure-mark.js';
import { type Fact, observationOf } from '../../store/journal/facts.js';
import { runRows } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import type { Commit } from '../../writer/commit.js';
import { setProgress } from '../../writer/rebuild.js';
import { eraseFromFeed, eraseFromSetAside, eraseFromWarnings, type FoundContent, findContents } from './copies.js';
import { Eraser } from './eraser.js';
import { DELETE_CONTENTS, Rewriter } from './rewrite.js';

const FIND_FACTS = statement<{ position: number }>('features/erasure/find-facts');
const FIND_REFERRERS = statement<FoundContent>('features/erasure/find-referrers');
const REPOINT = statement('features/erasure/repoint');

export interface Erasure {
  commands: Command[];
  facts: number;
  setAsideMessages: number;
  /** Whether the text was in something that the graph is derived from, so that the graph must be rebuilt. */
  rebuilds: boolean;
}

function refuse(message: string, field: string = 'texts'): never {
  throw Refusal.of('INVALID', [field], message);
}

class Erasing {
  readonly rewriter: Rewriter;
  rebuilds = false;

  constructor(
    private readonly commit: Commit,
    private readonly reread: Reread,
    private readonly eraser: Eraser,
  ) {
    this.rewriter = new Rewriter(commit, 'texts');
  }

  async run(): Promise<void> {
    const { commit, eraser, rewriter } = this;
    const { cypher } = commit;
    const { search } = eraser;
    const successors: Record<string, string> = {};
    for await (const { digest, text } of findContents(cypher, search)) {
      const value: unknown = JSON.parse(text);
      const erased = new Content(eraser.erase(value));
      if (erased.text !== canonical(value)) successors[digest] = erased.digest;
    }
    const found = await cypher.run(FIND_FACTS, { ...search, parts: successors, digestLength: KEY_LENGTH });
    await rewriter.rewrite(
      found.map(({ position }) => position),
      ({ kind }, before) => (kind === 'COMMAND' ? eraser.fromCommand(before as Command) : eraser.erase(before)),
      (fact, before, after) => this.observe(fact, before, after),
    );
    if (rewriter.erased.length === 0) return;

    const clean = (text: string): string => eraser.fromText(text);
    await eraseFromFeed(commit, search, (bundles) => eraser.fromFeed(bundles));
    await eraseFromWarnings(cypher, search, clean, clean);
    await runRows(cypher, DELETE_CONTENTS, Object.keys(successors));
    this.rebuilds ||= rewriter.storedWhole || Object.keys(successors).some((digest) => !rewriter.parts.has(digest));
    // A run that waits for a parse refers to its SQL by digest, and that SQL may just have been erased.
    this.rebuilds ||= (await countWaiting(cypher)) > 0;
    if (this.rebuilds) setProgress(commit, { phase: 'clear', done: 0 });
    else await this.repoint(successors);
    commit.cache.clear();
  }

  private observe(fact: Fact, before: unknown, after: unknown): Observation {
    try {
      const observation = observationOf(this.reread, fact, after);
      const meaning = this.eraser.meaning(observationOf(this.reread, fact, before).report, observation.report);
      this.rebuilds ||= meaning === 'renamed';
      if (meaning !== 'lost') return observation;
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
    }
    return refuse(
      `The text is part of the structure of fact ${fact.position}, whose lineage would be lost. Give more of it.`,
    );
  }

  /** Replaces a rebuild when only facets that nothing is derived from have changed, since only digests differ. */
  private async repoint(facets: Record<string, string>): Promise<void> {
    const { cypher, contents } = this.commit;
    const successors = { ...facets };
    for (const { digest, text } of await cypher.run(FIND_REFERRERS, { successors: facets })) {
      const words = text.split('"').map((word) => (Object.hasOwn(facets, word) ? facets[word] : word));
      successors[digest] = contents.add(new Content(undefined, words.join('"')));
    }
    await cypher.run(REPOINT, { successors });
  }
}

export async function erase(
  commit: Commit,
  reread: Reread,
  texts: readonly string[],
  reason: string,
): Promise<Erasure> {
  checkList(texts, LIMITS.labelsPerCommand, ['texts']);
  const [shortest, longest] = [LIMITS.shortestErasure, LIMITS.labelLength];
  if (texts.some((text) => text.trim().length < shortest || text.length > longest || !text.isWellFormed())) {
    refuse(`A text to erase has from ${shortest} to ${longest} characters.`);
  }
  const first = commit.nextPosition;
  const eraser = new Eraser(texts, first);
  if (eraser.finds(markOf(first))) refuse('The text is part of the mark that would take its place.');
  if (eraser.finds(reason)) refuse('The reason holds the text, and would put it back in the journal.', 'reason');
  if (canonical(eraser.erase(commit.naming.rules)) !== canonical(commit.naming.rules)) {
    refuse('The naming rules hold the text. Change them first.');
  }

  const erasing = new Erasing(commit, reread, eraser);
  await erasing.run();
  const facts = erasing.rewriter.erased.length;
  const setAsideMessages = await eraseFromSetAside(commit.cypher, eraser.search, (text) => eraser.fromText(text));
  if (facts + setAsideMessages === 0) throw Refusal.of('NOT_FOUND', ['texts'], 'No fact holds the text.');
  commit.head.textErased = first;
  return { commands: await erasing.rewriter.commands(), facts, setAsideMessages, rebuilds: erasing.rebuilds };
}
