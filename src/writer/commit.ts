import { randomUUID } from 'node:crypto';
import { applyReports, factKindOf } from '../apply/fact-kinds/index.js';
import { Step, type Unsaved } from '../apply/graph/step.js';
import type { Touched } from '../apply/graph/touched.js';
import { Views } from '../apply/graph/views.js';
import type { Caused } from '../apply/intake/job-events.js';
import { type Micros, now } from '../base/time.js';
import { announce, announceFindings } from '../commands/announce.js';
import { commandsFor } from '../commands/definitions/findings-record.js';
import { applyCommand, type Command } from '../commands/index.js';
import { payloadOf } from '../model/facts/content.js';
import { releaseOf } from '../model/facts/parse.js';
import type { Observation, Readers, Report } from '../model/facts/reports.js';
import type { Cause } from '../model/feed/cause.js';
import { type Bundle, sizeOf } from '../model/feed/entries.js';
import type { Naming } from '../model/identity/naming.js';
import { Reader } from '../query/reader/reader.js';
import { evaluateRules, type FindingChanges, type ViolationLimit } from '../rules/findings/evaluate.js';
import type { TransactionCache } from '../store/documents/cache.js';
import type { Contents } from '../store/documents/contents.js';
import { chunkProperties } from '../store/feed/chunks.js';
import { factRow, type NewFact, SERVER, warningProperties } from '../store/journal/facts.js';
import { type Head, namingOf, type Prefetched, type PrefetchKeys } from '../store/journal/head.js';
import { CompactRange } from '../store/journal/tree.js';
import type { Cypher } from '../store/neo4j/database.js';
import { statement } from '../store/neo4j/statements.js';
import { carryOver, fingerprintsOf } from './carry-over.js';
import { checkHeapToDerive } from './heap-limits.js';
import { updateGraph } from './update-graph.js';

const SAVE = statement('store/documents/save');

export type JournalRows = Unsaved & { head: Head; facts: object[]; warnings: object[]; chunks: object[] };

export interface Received {
  observation: Observation;
  actor: string;
  receivedAt: Micros;
  /** Set for a fact from the inbox, which no longer has its `former` reading. */
  formerFingerprints?: [from: string, to: string][];
}

export function formerFingerprintsOf({
  observation: { former, report },
  formerFingerprints = [],
}: Received): [from: string, to: string][] {
  return former ? fingerprintsOf([former.report, report]) : formerFingerprints;
}

/** The keys under which the journal may have an observation. */
export function digestsOf({ payload, former }: Observation): string[] {
  return former ? [payload.digest, former.payload.digest] : [payload.digest];
}

/** One transaction under the writer's lock: the facts that it adds to the journal, and all that follows from them. */
export class Commit {
  readonly entries: Bundle[][] = [];
  /** The head as this commit will leave it. */
  readonly head: Head;
  /** How it changed the findings. */
  findingChanges: FindingChanges = { opened: [], revised: [], resolved: [], expired: [] };
  private readonly tree: CompactRange;
  private readonly facts: object[] = [];
  private readonly warnings: object[][] = [];

  /** New facts are applied in this step, whose documents are saved together with the journal. */
  private readonly step: Step;
  /** Keys of facts that the journal already has. */
  private readonly known: Set<string>;

  constructor(
    readonly cypher: Cypher,
    readonly cache: TransactionCache,
    private readonly readers: Readers,
    head: Head,
    wanted: PrefetchKeys,
    { known, contents, runs, records }: Prefetched,
  ) {
    this.head = { ...head, settled: head.changes, clock: Math.max(now(), head.clock + 1), token: randomUUID() };
    this.tree = new CompactRange(head.facts, head.frontier);
    this.known = new Set(known);
    for (const digest of contents) cache.stored.set(digest, true);
    this.step = this.newStep();
    this.step.runs.prime(wanted.runs, runs);
    this.step.records.prime(wanted.records, records);
  }

  get naming(): Naming {
    return namingOf(this.head);
  }

  /** Contents that are added here are saved together with the journal. */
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

  newStep(touched?: Touched): Step {
    const { head } = this;
    const onPending = (): void => {
      head.unparsed = head.clock;
    };
    const sql = { ignored: head.ignoresSql ?? false, release: releaseOf(this.readers.parser.version), onPending };
    return new Step(this.cypher, this.cache, this.naming, sql, touched);
  }

  /** Takes events and snapshots in one step. Returns, for each, whether it was a repeat. */
  async observe(received: readonly Received[]): Promise<boolean[]> {
    const { step } = this;
    const reports: Caused<Report>[] = [];
    const respelled: [string, string][] = [];
    const repeats = received.map((one) => {
      const { observation, actor, receivedAt } = one;
      const { kind, payload, report } = observation;
      if (digestsOf(observation).some((digest) => this.has(digest)) || this.mayQuoteErased(report)) return true;
      respelled.push(...formerFingerprintsOf(one));
      const cause = this.journal({ key: payload.digest, kind, actor, receivedAt, payload });
      for (const part of payload.parts) step.contents.add(part);
      this.warnings.push(warningProperties(observation.warnings, factKindOf(kind).subjectOf(report), cause.fact));
      reports.push({ report, cause });
      return false;
    });
    if (reports.length === 0) return repeats;
    await applyReports(step, reports);
    this.entries.push(await updateGraph(step));
    if (respelled.length > 0) {
      for (const command of await carryOver(step.records, respelled)) await this.command(command, SERVER, randomUUID());
    }
    if (!this.head.rebuild) await this.evaluateRules();
    return repeats;
  }

  /** Journals and applies a command. `key` identifies the request, so that a retry cannot apply it twice. */
  async command(command: Command, actor: string, key: string): Promise<Cause> {
    const { clock } = this.head;
    const cause = {
      ...this.journal({ key, kind: 'COMMAND', actor, receivedAt: clock, payload: payloadOf(command) }),
      reason: command.reason,
    };
    const { step } = this;
    const views = new Views(step);
    await applyCommand(step, command, clock, cause);
    await checkHeapToDerive(step);
    const entries = await updateGraph(step, views);
    const own = await announce(step, views, command, cause);
    this.entries.push(own, entries, await announceFindings(step, views, command, cause));
    return cause;
  }

  /** A reader that sees this commit's uncommitted work. */
  reader(step: Step = this.step): Reader {
    return new Reader({ cypher: this.cypher, naming: this.naming, reread: this.readers.reread, step });
  }

  get runs(): Step['runs'] {
    return this.step.runs;
  }

  get touched(): Touched {
    return this.step.touched;
  }

  /** Evaluates the rules on all that this commit has touched, and journals the changes to findings. */
  async evaluateRules(limit?: ViolationLimit): Promise<void> {
    const { step, head } = this;
    this.findingChanges = await evaluateRules(
      step,
      this.touched,
      { now: head.clock, reader: () => this.reader() },
      limit,
    );
    for (const [index, command] of commandsFor(this.findingChanges).entries()) {
      // Storing a finding loads its subject, and keeping all of those could fill the heap.
      if (index > 0) step.records.evictUnchanged();
      await this.command(command, SERVER, randomUUID());
    }
  }

  /** Applies facts without journalling them, as a replay and the gate's simulation do. */
  async inStep(take: (step: Step) => Promise<void>, touched?: Touched): Promise<Bundle[]> {
    const step = this.newStep(touched);
    await take(step);
    const entries = await updateGraph(step);
    await this.cypher.run(SAVE, step.takeUnsaved());
    return entries;
  }

  /** The parameters of the statement that writes the journal, the feed and the head. */
  close(): JournalRows {
    const { head, facts } = this;
    if (facts.length > 0) head.frontier = this.tree.saved;
    const entries = this.entries.flat();
    const chunks = chunkProperties(entries, head.changes, head.clock, this.naming);
    for (const entry of entries) head.changes += sizeOf(entry);
    return { ...this.step.takeUnsaved(), head, facts, warnings: this.warnings.flat(), chunks };
  }

  /** A parse quotes SQL, so one that began before an erasure may hold erased text. It is dropped and made again. */
  private mayQuoteErased(report: Report): boolean {
    return report.type === 'parse' && report.afterErasure < (this.head.textErased ?? 0);
  }

  private journal(fact: NewFact): Cause {
    this.known.add(fact.key);
    this.facts.push(factRow(fact, this.tree));
    this.head.facts = this.tree.size;
    return { fact: this.head.facts, actor: fact.actor };
  }
}
