// Removes from old events the run facets that nothing is derived from, such as query plans.

import { factKindOf } from '../../apply/fact-kinds/index.js';
import { runKeysOf } from '../../apply/intake/job-events.js';
import { sha256 } from '../../base/digest.js';
import { dig, isObject, type JsonObject } from '../../base/json.js';
import { type Micros, parseTime } from '../../base/time.js';
import type { Erased } from '../../commands/definitions/records.js';
import type { Command } from '../../commands/index.js';
import { partsOf } from '../../model/facts/content.js';
import type { Reread } from '../../model/facts/reports.js';
import { Contents } from '../../store/documents/contents.js';
import {
  type Envelope,
  type Fact,
  factsWithTexts,
  loadFacts,
  observationOf,
  positionsAfter,
  textOfFact,
} from '../../store/journal/facts.js';
import type { Head } from '../../store/journal/head.js';
import { type Cypher, runRows } from '../../store/neo4j/database.js';
import { statement } from '../../store/neo4j/statements.js';
import type { Commit } from '../../writer/commit.js';
import { checkIntact, isIntact, REWRITE_FACTS, recordRewrites } from './rewrite.js';

const MARK_LOOSE = statement('features/erasure/mark-loose');

/** A commit prunes few facts, since all other writes wait for it. */
const FACTS_AT_ONCE = 200;
const CHARACTERS_AT_ONCE = 32_000_000;
/** The journal lists each pruned fact, so removing a facet with fewer characters would free nothing. */
const SHORTEST = 500;
const KEPT = new Set(['parent', 'parentRun', 'test', 'extractionError', 'errorMessage', 'nominalTime']);

export interface Pruned {
  facts: number;
  /** Whether more facts may be due for pruning. */
  goesOn: boolean;
}

/** The server's own contents have no `_producer` or `_schemaURL`, so a pruned facet never shares a digest with one. */
function isDetail([key, facet]: [string, unknown]): boolean {
  return (
    !KEPT.has(key) &&
    isObject(facet) &&
    ('_producer' in facet || '_schemaURL' in facet) &&
    JSON.stringify(facet).length >= SHORTEST
  );
}

export function isPrunable({ kind }: Envelope): boolean {
  return kind !== 'COMMAND' && factKindOf(kind).isPrunable;
}

/** The keys of the run facets that pruning would take from an event. */
export function detailOf(event: unknown): string[] {
  const facets = dig(event, 'run', 'facets');
  return Object.entries(isObject(facets) ? facets : {})
    .filter(isDetail)
    .map(([key]) => key);
}

function isDue({ receivedAt }: Fact, before: Micros): boolean {
  return (parseTime(receivedAt) as Micros) < before;
}

/** Refuses before the first of a pruning's many commits if a fact is damaged. This check holds no lock. */
export async function checkPrunable(
  cypher: Cypher,
  head: Head,
  before: Micros,
  isStopping: () => boolean,
): Promise<void> {
  for await (const { fact, text } of factsWithTexts(cypher, head.pruned ?? 0, head.facts)) {
    if (!isDue(fact, before) || isStopping()) return;
    if (!isPrunable(fact) || (await isIntact(cypher, fact, sha256(text ?? '')))) continue;
    if (text !== undefined && detailOf(JSON.parse(text)).length === 0) continue;
    // Read the fact again, since an erasure or another pruning may have changed it between its two reads.
    for await (const again of factsWithTexts(cypher, fact.position - 1, fact.position)) {
      await checkIntact(cypher, again.fact, sha256(again.text ?? ''), 'before');
    }
  }
}

class Pruner {
  readonly erased: Erased[] = [];
  readonly rows: object[] = [];
  readonly loose = new Set<string>();
  characters = 0;
  private readonly contents: Contents;

  constructor(
    private readonly commit: Commit,
    private readonly reread: Reread,
  ) {
    this.contents = new Contents(commit.cypher);
  }

  async prune(fact: Fact): Promise<void> {
    const { commit } = this;
    const text = await textOfFact(this.contents, fact);
    this.characters += text.length;
    const event: unknown = JSON.parse(text);
    const keys = detailOf(event);
    if (keys.length === 0) return;
    await checkIntact(commit.cypher, fact, sha256(text), 'before');
    for (const key of keys) delete (dig(event, 'run', 'facets') as JsonObject)[key];
    const { payload, report } = observationOf(this.reread, fact, event);
    for (const part of payload.parts) commit.contents.add(part);
    const left = new Set(partsOf(payload.template));
    for (const digest of partsOf(fact.template)) if (!left.has(digest)) this.loose.add(digest);
    this.rows.push({ position: fact.position, template: payload.template });
    this.erased.push([fact.position, payload.digest]);

    const [key = ''] = report.type === 'job' ? runKeysOf(commit.naming, report) : [];
    const run = await commit.runs.get(key);
    if (!run) return;
    run.facets = run.facets.filter(([name, stamp]) => stamp !== report.stamp || !keys.includes(name));
    commit.runs.put(key, run);
  }
}

/** Prunes the next events that were received before a time. `deleteUnusedContents` frees their facets later. */
export async function pruneSome(commit: Commit, reread: Reread, before: Micros): Promise<[Command[], Pruned]> {
  const { cypher, head } = commit;
  const [start, pruner] = [head.pruned ?? 0, new Pruner(commit, reread)];
  let goesOn = start + FACTS_AT_ONCE < head.facts;
  for (const fact of await loadFacts(cypher, positionsAfter(start, Math.min(start + FACTS_AT_ONCE, head.facts)))) {
    if (!isDue(fact, before) || pruner.characters > CHARACTERS_AT_ONCE) {
      goesOn = isDue(fact, before);
      break;
    }
    if (isPrunable(fact)) await pruner.prune(fact);
    head.pruned = fact.position;
  }
  const { erased: facts, rows, loose } = pruner;
  if (facts.length === 0) return [[], { facts: 0, goesOn }];
  await runRows(cypher, REWRITE_FACTS, rows);
  await runRows(cypher, MARK_LOOSE, [...loose]);
  await recordRewrites(commit, facts);
  return [[{ command: 'runsPrune', facts, upTo: head.pruned as number }], { facts: facts.length, goesOn }];
}
