import { mapAll } from '../common/collections.js';
import { formatTime, type Micros } from '../common/time.js';
import { fillTemplate, type Payload, partsOf } from '../facts/content.js';
import type { Observation, Report } from '../facts/reports.js';
import type { Cypher } from '../neo4j/database.js';
import { statement } from '../neo4j/statements.js';
import type { Contents } from '../store/contents.js';

const LOAD = statement<{ envelope: string; template: string }>('journal/load');

export interface Envelope {
  version: 1;
  position: number;
  kind: Observation['kind'] | 'COMMAND';
  actor: string;
  receivedAt: string;
  /** The SHA-256 of the payload's RFC 8785 form. */
  digest: string;
}

export interface Fact extends Envelope {
  template: string;
}

export interface NewFact {
  /** What makes it a repeat: an observation's digest, or the id of a command's request. */
  key: string;
  kind: Envelope['kind'];
  actor: string;
  receivedAt: Micros;
  payload: Payload;
}

export function factRow({ key, kind, actor, receivedAt, payload }: NewFact, position: number): object {
  const envelope: Envelope = {
    version: 1,
    position,
    kind,
    actor,
    receivedAt: formatTime(receivedAt),
    digest: payload.digest,
  };
  return [position, key, JSON.stringify(envelope), payload.template];
}

function subjectOf(report: Report): string {
  if (report.type === 'snapshot') return report.source;
  return (report.type === 'job' ? report.job : report.dataset).name.name;
}

export function warningProperties({ warnings, report }: Observation, fact: number): object[] {
  // Listed by falling `order`: the newest fact first, and its warnings as they arose.
  const orderOf = (index: number): string => `${String(fact).padStart(15, '0')} ${99_999_999 - index}`;
  return warnings.map((message, index) => ({ order: orderOf(index), message, subject: subjectOf(report), fact }));
}

export async function loadFacts(cypher: Cypher, positions: readonly number[]): Promise<Fact[]> {
  const rows = await cypher.run(LOAD, { positions });
  const facts = rows.map(({ envelope, template }) => ({ ...(JSON.parse(envelope) as Envelope), template }));
  return facts.sort((a, b) => a.position - b.position);
}

/** Exactly the JSON that the envelope's digest was taken of. */
export async function payloadOfFact(contents: Contents, { template }: Fact): Promise<unknown> {
  const texts = new Map(
    await mapAll(partsOf(template), async (digest) => [digest, await contents.text(digest)] as const),
  );
  return JSON.parse(fillTemplate(template, (digest) => texts.get(digest) as string));
}
