import { randomUUID } from 'node:crypto';
import { announce } from '../commands/announce.js';
import { applyCommand } from '../commands/apply.js';
import type { Command } from '../commands/command.js';
import { type Micros, now } from '../common/time.js';
import { payloadOf } from '../facts/content.js';
import type { Observation, Report } from '../facts/reports.js';
import { type Bundle, chunkProperties, sizeOf } from '../feed/entries.js';
import { type Cause, Step } from '../graph/step.js';
import { Views } from '../graph/views.js';
import type { Naming } from '../identity/naming.js';
import { takeReports } from '../intake/index.js';
import type { Caused } from '../intake/job-events.js';
import { factRow, type NewFact, warningProperties } from '../journal/facts.js';
import { type Found, type Head, namingOf, type Sought } from '../journal/head.js';
import { Frontier } from '../journal/tree.js';
import type { Cypher, Parameters } from '../neo4j/database.js';
import type { Draft } from '../store/cache.js';
import type { Contents } from '../store/contents.js';
import { settleStep } from './settle-step.js';

export interface Received {
  observation: Observation;
  actor: string;
  receivedAt: Micros;
}

/** One transaction under the head's lock: the facts that it adds to the journal, and all that follows from them. */
export class Commit {
  readonly entries: Bundle[][] = [];
  /** As this commit will leave it. */
  readonly head: Head;
  private readonly tree: Frontier;
  private readonly facts: object[] = [];
  private readonly warnings: object[][] = [];

  /** A commit that takes facts has this one step. It is saved along with the journal. */
  private readonly step: Step;
  /** Keys of facts that the journal already has. */
  private readonly known: Set<string>;

  constructor(
    readonly cypher: Cypher,
    readonly cache: Draft,
    head: Head,
    sought: Sought,
    { known, contents, runs, records }: Found,
  ) {
    this.head = { ...head, settled: head.changes, clock: Math.max(now(), head.clock + 1), token: randomUUID() };
    this.tree = new Frontier(head.facts, head.frontier);
    this.known = new Set(known);
    for (const digest of contents) cache.noteStored(digest);
    this.step = this.newStep();
    this.step.runs.admit(sought.runs, runs);
    this.step.records.admit(sought.records, records);
  }

  get naming(): Naming {
    return namingOf(this.head);
  }

  /** What is added here is saved along with the journal. */
  get contents(): Contents {
    return this.step.contents;
  }

  /** The position that the next fact will get. */
  get nextPosition(): number {
    return this.head.facts + 1;
  }

  has(key: string): boolean {
    return this.known.has(key);
  }

  newStep(): Step {
    return new Step(this.cypher, this.cache, this.naming);
  }

  /** Takes events and snapshots in one step. Returns, for each, whether it was a repeat. */
  async observe(received: readonly Received[]): Promise<boolean[]> {
    const { step } = this;
    const reports: Caused<Report>[] = [];
    const repeats = received.map(({ observation, actor, receivedAt }) => {
      const { kind, payload, report } = observation;
      if (this.has(payload.digest)) return true;
      const cause = this.journal({ key: payload.digest, kind, actor, receivedAt, payload });
      for (const part of payload.parts) step.contents.add(part);
      this.warnings.push(warningProperties(observation, cause.fact));
      reports.push({ report, cause });
      return false;
    });
    if (reports.length === 0) return repeats;
    await takeReports(step, reports);
    this.entries.push(await settleStep(step));
    return repeats;
  }

  /** Takes a command as a step of its own. `key` names the request. */
  async command(command: Command, actor: string, key: string): Promise<Cause> {
    const { clock } = this.head;
    const cause = {
      ...this.journal({ key, kind: 'COMMAND', actor, receivedAt: clock, payload: payloadOf(command) }),
      reason: command.reason,
    };
    const { step } = this;
    const views = new Views(step);
    await applyCommand(step, command, clock, cause);
    const entries = await settleStep(step, views);
    this.entries.push([await announce(step, views, command, cause)], entries);
    return cause;
  }

  /** The parameters of the statement that writes the journal, the feed and the head. */
  async close(): Promise<Parameters> {
    const { head, facts } = this;
    if (facts.length > 0) head.frontier = this.tree.saved;
    const entries = this.entries.flat();
    const chunks = chunkProperties(entries, head.changes, head.clock, this.naming);
    for (const entry of entries) head.changes += sizeOf(entry);
    return { ...(await this.step.takeUnsaved()), head, facts, warnings: this.warnings.flat(), chunks };
  }

  private journal(fact: NewFact): Cause {
    this.known.add(fact.key);
    this.facts.push(factRow(fact, this.tree));
    this.head.facts = this.tree.size;
    return { fact: this.head.facts, actor: fact.actor };
  }
}
