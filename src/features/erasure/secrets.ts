// Erases the secrets that an older release stored. Each fact becomes what it would be if it arrived today.

import { Refusal } from '../../base/errors.js';
import { canonical } from '../../model/facts/content.js';
import { redact, redactText } from '../../model/facts/redaction/index.js';
import { redactProse } from '../../model/facts/redaction/prose.js';
import type { Reread } from '../../model/facts/reports.js';
import { observationOf } from '../../store/journal/facts.js';
import type { Cypher } from '../../store/neo4j/database.js';
import { carryOver, fingerprintsOf } from '../../writer/carry-over.js';
import type { Commit } from '../../writer/commit.js';
import { setProgress } from '../../writer/rebuild.js';
import { cleanedSetAside, eraseFromFeed, eraseFromSetAside, eraseFromWarnings, findContents } from './copies.js';
import { searchFor } from './encodings.js';
import type { Erasure } from './erase.js';
import { Rewriter } from './rewrite.js';
import { withoutSecrets } from './secret-search.js';
import { deleteUnusedContents } from './unused-contents.js';

const EVERYTHING = searchFor(['']);

const cleanText = (text: string): string => redactText(text);

export async function countSetAsideSecrets(cypher: Cypher): Promise<number> {
  let count = 0;
  for await (const { length } of cleanedSetAside(cypher, EVERYTHING, cleanText)) count += length;
  return count;
}

/** Deletes the old facets, and derived schemas or lineage with a secret. The rebuild derives those again. */
async function deleteContents(commit: Commit, oldParts: ReadonlySet<string>): Promise<void> {
  const loose = new Set(oldParts);
  for await (const { digest, text } of findContents(commit.cypher, EVERYTHING)) {
    const value: unknown = JSON.parse(text);
    const clean = redact(value, 'values');
    if (clean !== value && canonical(clean) !== canonical(value)) loose.add(digest);
  }
  await deleteUnusedContents(commit, { loose, used: [], seen: 0 });
}

/** `positions` are those of the facts that a `SecretSearch` found. */
export async function eraseSecrets(commit: Commit, reread: Reread, positions: readonly number[]): Promise<Erasure> {
  const { cypher } = commit;
  const respelled = new Map<string, [string, string]>();
  const rewriter = new Rewriter(commit, 'reason');
  await rewriter.rewrite(positions, withoutSecrets, (fact, before, after) => {
    const observation = observationOf(reread, fact, after);
    for (const pair of fingerprintsOf([observationOf(reread, fact, before).report, observation.report])) {
      respelled.set(String(pair), pair);
    }
    return observation;
  });
  const facts = rewriter.erased.length;
  const setAsideMessages = await eraseFromSetAside(cypher, EVERYTHING, cleanText);
  if (facts + setAsideMessages === 0) {
    throw Refusal.of('NOT_FOUND', [], 'The store holds no secret that is known as one.');
  }

  const carried = await carryOver(commit.reader().records, [...respelled.values()]);
  if (facts > 0) {
    await eraseFromFeed(commit, EVERYTHING, (bundles) => redactProse(bundles));
    await eraseFromWarnings(cypher, EVERYTHING, cleanText, (name) => name);
    await deleteContents(commit, rewriter.parts);
    setProgress(commit, { phase: 'clear', done: 0 });
  }
  return { commands: [...(await rewriter.commands()), ...carried], facts, setAsideMessages, rebuilds: facts > 0 };
}
