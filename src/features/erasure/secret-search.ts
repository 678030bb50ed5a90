// Finds the facts that hold a secret which today's redaction would have kept out of the journal.

import { factKindOf } from '../../apply/fact-kinds/index.js';
import { getOrAdd, mapAll, unique } from '../../base/collections.js';
import { textAt } from '../../base/json.js';
import { BoundedCache } from '../../base/memo.js';
import { canonical, fillTemplate } from '../../model/facts/content.js';
import { redactText } from '../../model/facts/redaction/index.js';
import { redactProse } from '../../model/facts/redaction/prose.js';
import { Contents, MissingContent } from '../../store/documents/contents.js';
import { type Fact, loadFacts, positionsAfter } from '../../store/journal/facts.js';
import type { Head } from '../../store/journal/head.js';
import type { Cypher } from '../../store/neo4j/database.js';

const FACTS_AT_ONCE = 200;
const MOST_PLACES = 10_000;
const MOST_CLEAN_PARTS = 200_000;
const DEEPEST_PATH = 6;

export interface SecretPlace {
  /** The name of the job, dataset, scanner or command that the fact is about. */
  subject: string;
  path: string;
  facts: number;
  newestFact: number;
}

function cleanerOf({ kind }: Fact): ((payload: unknown) => unknown) | null {
  return kind === 'COMMAND' ? (payload) => redactProse(payload) : factKindOf(kind).withoutSecrets;
}

/** A stored payload as today's redaction would leave it. */
export function withoutSecrets(fact: Fact, payload: unknown): unknown {
  return cleanerOf(fact)?.(payload) ?? payload;
}

/** The paths of keys at which two values differ. Array indexes are left out. */
function pathsBetween(before: unknown, after: unknown, path: string[] = []): string[] {
  if (before === after) return [];
  if (typeof before !== 'object' || typeof after !== 'object' || !before || !after || path.length === DEEPEST_PATH) {
    return canonical(before) === canonical(after) ? [] : [path.join('.')];
  }
  return Object.entries(before).flatMap(([key, member]) =>
    pathsBetween(member, after[key as keyof object], Array.isArray(before) ? path : [...path, key]),
  );
}

function subjectOf(payload: unknown): string {
  const paths = [['job', 'name'], ['dataset', 'name'], ['source'], ['command']];
  return paths.map((path) => textAt(payload, ...path)).find(Boolean) ?? '';
}

/** A search resumes where it last stopped, so its results are valid only until a payload is rewritten. */
export class SecretSearch {
  /** The journal position up to which facts have been searched. */
  searched = 0;
  readonly positions: number[] = [];
  readonly places = new Map<string, SecretPlace>();
  /** The contents known to have no secret. Most facets recur every night, and need not be read again. */
  private readonly cleanParts = new BoundedCache<true>(MOST_CLEAN_PARTS);
  private turn: Promise<unknown> = Promise.resolve();

  /** `erased` is the position of the last erasure when the search began. */
  constructor(readonly erased: Head['erased']) {}

  /** Searches on to the position `upTo`, or until the time `due`. Concurrent calls take turns. */
  advance(cypher: Cypher, upTo: number, due: number = Number.POSITIVE_INFINITY): Promise<void> {
    const advanced = this.turn.then(async () => {
      while (this.searched < upTo && Date.now() < due) await this.takeSome(cypher, upTo);
    });
    this.turn = advanced.catch(() => undefined);
    return advanced;
  }

  private async takeSome(cypher: Cypher, upTo: number): Promise<void> {
    const last = Math.min(this.searched + FACTS_AT_ONCE, upTo);
    const contents = new Contents(cypher);
    const facts = await loadFacts(cypher, positionsAfter(this.searched, last));
    const redactable = facts.filter((fact) => cleanerOf(fact) !== null);
    const read = await mapAll(redactable, async (fact) => ({ fact, ...(await this.unseenOf(contents, fact)) }));
    for (const { fact, payload, parts } of read) {
      const paths = unique(pathsBetween(payload, withoutSecrets(fact, payload)));
      if (paths.length > 0) this.note(fact, subjectOf(payload), paths);
      else for (const part of parts) this.cleanParts.set(part, true);
    }
    this.searched = last;
  }

  /** Reads a payload with null for each content that is known to be clean, or that a damaged store lacks. */
  private async unseenOf(contents: Contents, { template }: Fact): Promise<{ payload: unknown; parts: string[] }> {
    const unseen = new Map<number, [id: string, digest: string]>();
    fillTemplate(template, (digest, place) => {
      // Redaction depends on the facet's key too, so a content is known to be clean only under the same key.
      const key = template[place - 1] === ':' ? template.slice(template.lastIndexOf('"', place - 3), place) : '';
      if (!this.cleanParts.has(key + digest)) unseen.set(place, [key + digest, digest]);
      return '';
    });
    const ifMissing = (error: unknown): string => {
      if (error instanceof MissingContent) return 'null';
      throw error;
    };
    const texts = new Map<number, string>();
    await mapAll(unseen, async ([place, [, digest]]) => texts.set(place, await contents.text(digest).catch(ifMissing)));
    const payload: unknown = JSON.parse(fillTemplate(template, (_, place) => texts.get(place) ?? 'null'));
    return { payload, parts: [...unseen.values()].map(([id]) => id) };
  }

  private note({ position }: Fact, name: string, paths: readonly string[]): void {
    this.positions.push(position);
    for (const where of paths) {
      const [subject, path] = [redactText(name), redactText(where, 'values')];
      const key = JSON.stringify([subject, path]);
      if (this.places.size >= MOST_PLACES && !this.places.has(key)) continue;
      const place = getOrAdd(this.places, key, () => ({ subject, path, facts: 0, newestFact: 0 }));
      [place.facts, place.newestFact] = [place.facts + 1, position];
    }
  }
}
