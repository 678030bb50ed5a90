// A proof's facts, each checked against the checkpoint.
import { hash } from 'node:crypto';
import { type Micros, parseTime } from '../common/parse-time.js';
import type { Checkpoint } from './checkpoint.js';
import { fromBase64 } from './dsse.js';
import { ensure } from './failure.js';
import type { EnclosedFact } from './format.js';
import { canonical, type Json, object } from './json.js';
import { isIncluded, leafHash } from './merkle.js';

export function timeIn(text: unknown, what: string): Micros {
  const time = typeof text === 'string' ? parseTime(text) : null;
  ensure(time !== null, `${what} has no readable time.`);
  return time;
}

export interface Checked {
  kind: string;
  actor: string;
  payload: Json;
  erased: boolean;
  /** An event's or snapshot's own time, or a command's receipt. */
  at: Micros;
}

export class Enclosed {
  private readonly facts: Map<number, EnclosedFact>;

  constructor(facts: readonly EnclosedFact[], { size, root }: Checkpoint) {
    this.facts = new Map(facts.map((fact) => [fact.envelope.position, fact]));
    for (const { envelope, payload, inclusion, erasedBy } of facts) {
      const { position } = envelope;
      const path = inclusion.map((step) => fromBase64(step, `The inclusion proof of fact ${position}`));
      ensure(
        isIncluded(leafHash(canonical(envelope)), position - 1, size, path, root),
        `Fact ${position} is not in the journal that the checkpoint covers.`,
      );
      const digest = hash('sha256', canonical(payload));
      ensure(
        erasedBy === undefined ? digest === envelope.digest : this.isLeftBy(erasedBy, position, digest),
        `The payload of fact ${position} does not match its digest.`,
      );
    }
  }

  /** `kinds` are those that may stand in the caller's place: EVENT, SNAPSHOT, PARSE or COMMAND. */
  get(position: number, ...kinds: string[]): Checked {
    const fact = this.facts.get(position);
    ensure(fact, `The proof relies on fact ${position}, and does not enclose it.`);
    const { kind, actor, receivedAt } = fact.envelope;
    ensure(kinds.includes(kind), `Fact ${position} is no ${kinds.join(' or ')}.`);
    const payload = object(fact.payload);
    const time = { EVENT: payload.eventTime, SNAPSHOT: payload.takenAt }[kind] ?? receivedAt;
    return { kind, actor, payload, erased: fact.erasedBy !== undefined, at: timeIn(time, `Fact ${position}`) };
  }

  /** An erasure, a pruning or a repair lists the digest of each payload as it left it. */
  private isLeftBy(erasure: number, position: number, digest: string): boolean {
    const { command, facts } = this.get(erasure, 'COMMAND').payload;
    const lists = command === 'textErase' || command === 'runsPrune' || command === 'journalRepair';
    const left = lists && erasure > position ? (facts as [number, string][]) : [];
    return left.some((listed) => listed[0] === position && listed[1] === digest);
  }
}
