import { groupBy, mapAll } from '../../base/collections.js';
import { withDigest } from '../../base/stamp.js';
import { formatTime, type Micros } from '../../base/time.js';
import { fillTemplate, type Payload, partsOf, payloadOf } from '../../model/facts/content.js';
import type { Observation, Reread } from '../../model/facts/reports.js';
import { Contents, MissingContent } from '../documents/contents.js';
import type { Cypher } from '../neo4j/database.js';
import { statement } from '../neo4j/statements.js';
import type { CompactRange } from './tree.js';

export interface StoredFact {
  position: number;
  /** The leaf of the Merkle tree. */
  envelope: string;
  template: string;
  hashes: string;
  /** The newest erasure that changed its payload. */
  erasedBy: number | null;
}

export const LOAD_FACTS = statement<StoredFact>('store/journal/load');
const WARNINGS_OF = statement<{ fact: number; message: string }>('store/journal/warnings-of');

const FACTS_AT_ONCE = 200;

/** The actor of facts that the server itself adds. */
export const SERVER = 'headwater';

export interface Envelope {
  version: 1;
  position: number;
  kind: Observation['kind'] | 'COMMAND';
  actor: string;
  receivedAt: string;
  /** The SHA-256 of the payload's RFC 8785 form, as it was before any erasure. */
  digest: string;
}

export type Fact = Envelope & StoredFact;

export interface NewFact {
  /** The key that identifies a repeat: an observation's digest, or the id of a command's request. */
  key: string;
  kind: Envelope['kind'];
  actor: string;
  receivedAt: Micros;
  payload: Pick<Payload, 'digest' | 'template'>;
}

/** Appends a fact to the tree, and returns its row for `store/journal/add`. */
export function factRow({ key, kind, actor, receivedAt, payload }: NewFact, tree: CompactRange): object {
  const [position, { digest, template }] = [tree.size + 1, payload];
  // In this order of keys, plain JSON is the RFC 8785 form.
  const fields: Envelope = { actor, digest, kind, position, receivedAt: formatTime(receivedAt), version: 1 };
  const envelope = JSON.stringify(fields);
  return [position, key, envelope, template, tree.append(envelope), kind === 'COMMAND' ? receivedAt : null];
}

function sortable(position: number): string {
  return String(position).padStart(15, '0');
}

/** The warnings of the facts after one position and up to another, by position. */
export async function warningsOf(cypher: Cypher, after: number, upTo: number): Promise<Map<number, string[]>> {
  const rows = await cypher.run(WARNINGS_OF, { from: sortable(after + 1), before: sortable(upTo + 1) });
  return new Map(
    [...groupBy(rows, ({ fact }) => fact)].map(([fact, own]) => [fact, own.map(({ message }) => message)]),
  );
}

export function warningProperties(warnings: readonly string[], subject: string, fact: number): object[] {
  // Listed by falling `order`: the newest fact first, and its warnings as they arose.
  const orderOf = (index: number): string => `${sortable(fact)} ${99_999_999 - index}`;
  return warnings.map((message, index) => ({ order: orderOf(index), message, subject, fact }));
}

export function positionsAfter(after: number, upTo: number): number[] {
  return Array.from({ length: upTo - after }, (_, index) => after + 1 + index);
}

export async function loadFacts(cypher: Cypher, positions: readonly number[]): Promise<Fact[]> {
  const rows = await cypher.run(LOAD_FACTS, { positions });
  const facts = rows.map((row) => ({ ...(JSON.parse(row.envelope) as Envelope), ...row }));
  return facts.sort((a, b) => a.position - b.position);
}

/** Exactly the text that the envelope's digest was taken of, unless some of it was erased. */
export async function textOfFact(contents: Contents, { template }: StoredFact): Promise<string> {
  const texts = new Map(
    await mapAll(partsOf(template), async (digest) => [digest, await contents.text(digest)] as const),
  );
  return fillTemplate(template, (digest) => texts.get(digest) as string);
}

/** The facts after one position and up to another. A fact has no text if one of its contents is missing. */
export async function* factsWithTexts(
  cypher: Cypher,
  after: number,
  upTo: number,
): AsyncGenerator<{ fact: Fact; text?: string }> {
  for (let done = after; done < upTo; done += FACTS_AT_ONCE) {
    const contents = new Contents(cypher);
    const facts = await loadFacts(cypher, positionsAfter(done, Math.min(done + FACTS_AT_ONCE, upTo)));
    yield* await mapAll(facts, async (fact) => ({ fact, text: await textIfWhole(contents, fact) }));
  }
}

export function textIfWhole(contents: Contents, fact: StoredFact): Promise<string | undefined> {
  return textOfFact(contents, fact).catch((error: unknown) =>
    error instanceof MissingContent ? undefined : Promise.reject(error),
  );
}

export async function payloadOfFact(contents: Contents, fact: StoredFact): Promise<unknown> {
  return JSON.parse(await textOfFact(contents, fact));
}

/** Reads a journalled fact. Its stamp uses the digest in its envelope, which no erasure changes. */
export function observationOf(reread: Reread, { kind, digest }: Envelope, payload: unknown): Observation {
  const observation = reread(kind as Observation['kind'], payload);
  observation.report.stamp = withDigest(observation.report.stamp, digest);
  return observation;
}

/** A payload with its facets cut out for storage. It stays whole if reading it changed its digest. */
export function storable(payload: unknown, observation: Observation | undefined): Payload {
  const whole = payloadOf(payload);
  return observation?.payload.digest === whole.digest ? observation.payload : whole;
}
