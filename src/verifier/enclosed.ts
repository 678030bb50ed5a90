// A proof's facts, each checked against the checkpoint.
import { hash } from 'node:crypto';
import { type Micros, parseTime } from '../base/parse-time.js';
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

export interface DatedFact {
  position: number;
  kind: string;
  actor: string;
  payload: Json;
  erased: boolean;
  /** An event's or snapshot's own time, or the time at which a command was received. */
  at: Micros;
}

export class EnclosedFacts {
  private readonly facts = new Map<number, DatedFact>();

  constructor(private readonly listed: readonly EnclosedFact[]) {
    const inOrder = listed.toSorted((a, b) => a.envelope.position - b.envelope.position);
    for (const { envelope, payload: given, erasedBy } of inOrder) {
      const [{ position, kind, actor, receivedAt }, payload] = [envelope, object(given)];
      const time = { EVENT: payload.eventTime, SNAPSHOT: payload.takenAt }[kind] ?? receivedAt;
      const at = timeIn(time, `Fact ${position}`);
      this.facts.set(position, { position, kind, actor, payload, erased: erasedBy !== undefined, at });
    }
  }

  checkAgainst({ size, root }: Checkpoint): void {
    for (const { envelope, payload, inclusion, erasedBy } of this.listed) {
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

  /** Gives a fact, and fails unless it is of one of the `kinds`: EVENT, SNAPSHOT, PARSE or COMMAND. */
  get(position: number, ...kinds: string[]): DatedFact {
    const fact = this.facts.get(position);
    ensure(fact, `The proof relies on fact ${position}, and does not enclose it.`);
    ensure(kinds.includes(fact.kind), `Fact ${position} is no ${kinds.join(' or ')}.`);
    return fact;
  }

  /** The facts of some kinds, in the journal's order. */
  all(...kinds: string[]): DatedFact[] {
    return [...this.facts.values()].filter(({ kind }) => kinds.includes(kind));
  }

  commands(...names: string[]): DatedFact[] {
    return this.all('COMMAND').filter(({ payload }) => names.includes(String(payload.command)));
  }

  /** Whether an erasure, a pruning or a repair lists this digest as that of a payload which it rewrote. */
  private isLeftBy(erasure: number, position: number, digest: string): boolean {
    const { command, facts } = this.get(erasure, 'COMMAND').payload;
    const lists = command === 'textErase' || command === 'runsPrune' || command === 'journalRepair';
    const left = lists && erasure > position ? (facts as [number, string][]) : [];
    return left.some((listed) => listed[0] === position && listed[1] === digest);
  }
}
