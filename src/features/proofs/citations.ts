// Finds the facts behind what the graph says, and keeps those that a proof will enclose.
import type DataLoader from 'dataloader';
import { by, chunks, getOrAdd, mapAll, required } from '../../base/collections.js';
import type { JsonObject } from '../../base/json.js';
import { loaderOf } from '../../base/loader.js';
import { digestStartOf, type Stamp, startOf, timeOf } from '../../base/stamp.js';
import type { Micros } from '../../base/time.js';
import { canonical } from '../../model/facts/content.js';
import type { JobEvent } from '../../model/facts/reports.js';
import type { Run } from '../../model/runs/run.js';
import { factAt } from '../../query/journal/fact-at.js';
import type { Journal } from '../../query/journal/journal.js';
import type { Reader } from '../../query/reader/reader.js';
import { Timeline } from '../../store/documents/timeline.js';
import { type Fact, observationOf, textOfFact } from '../../store/journal/facts.js';
import { statement } from '../../store/neo4j/statements.js';
import type { EnclosedFact } from '../../verifier/format.js';
import type { SizeBudget } from './size-budget.js';

const BY_DIGEST = statement<{ start: string; position: number }>('store/journal/by-digest');
const BY_TIME = statement<{ time: Micros; position: number }>('store/journal/by-time');

const EVENTS_AT_ONCE = 50;

export interface ReadFact {
  fact: Fact;
  payload: JsonObject;
  bytes: number;
}

/** The pieces of lineage in an event. A proof leaves out an event whose pieces are all in its other events. */
function piecesOf({ job, inputs, outputs }: JobEvent): string[] {
  const digests = job.explicitLineage?.targets.map(({ name, statement: { digest } }) => [name, digest]);
  return [
    ['job', digests, job.explicitLineage?.reads],
    ...inputs.map(({ name }) => ['input', name]),
    ...outputs.flatMap(({ name, columnLineage, explicitLineage, lifecycle }) =>
      ['output', columnLineage?.digest, explicitLineage?.digest, lifecycle]
        .filter(Boolean)
        .map((piece) => [piece, name]),
    ),
  ].map((piece) => canonical(piece));
}

export class Citations {
  private readonly cited = new Map<number, ReadFact>();
  private readonly byDigest: DataLoader<string, number | undefined>;
  private readonly byTime: DataLoader<string, number | undefined>;
  private readonly ofRuns = new Map<string, Promise<number[]>>();
  private readonly loaded = new Map<number, Promise<ReadFact>>();

  constructor(
    private readonly reader: Reader,
    readonly budget: SizeBudget,
  ) {
    const { cypher } = reader;
    this.byDigest = loaderOf(
      async (starts) => new Map((await cypher.run(BY_DIGEST, { starts })).map((row) => [row.start, row.position])),
    );
    this.byTime = loaderOf(async (keys) => {
      const rows = await cypher.run(BY_TIME, { times: keys.map(Number) });
      return new Map(rows.map((row) => [String(row.time), row.position]));
    });
  }

  async stamped(stamp: Stamp): Promise<number> {
    return required(await this.byDigest.load(digestStartOf(stamp)), `the fact with the stamp ${stamp}`);
  }

  commandAt(time: Micros): Promise<number | undefined> {
    return this.byTime.load(String(time));
  }

  /** The facts of one instant in which a source reported an aspect of a subject. */
  async reportedAt(source: string, subject: string, aspect: string, time: Micros): Promise<number[]> {
    const timeline = await Timeline.open(this.reader, source, subject);
    const stamps: Stamp[] = [];
    for (let point = await timeline.next(aspect, startOf(time)); point && timeOf(point.stamp) === time; ) {
      stamps.push(point.stamp);
      point = await timeline.next(aspect, point.stamp);
    }
    return mapAll(stamps, (stamp) => this.stamped(stamp));
  }

  /** The fewest of a run's events that show its lineage and its SQL, and that it had started by a time. */
  ofRun(run: Run, startedBy: Micros): Promise<number[]> {
    return getOrAdd(this.ofRuns, run.key, () => this.choose(run, startedBy));
  }

  private async choose({ key, job, span = ['', ''], sql }: Run, startedBy: Micros): Promise<number[]> {
    const all = await (await Timeline.open(this.reader, job.key, job.key)).factsOf(key, ...span);
    const withSql = sql ? [await this.stamped(sql[0])] : [];
    const [kept, shown] = [new Set<number>(), new Set<string>()];
    let earliest = Number.POSITIVE_INFINITY;
    for (const some of chunks([...withSql, ...all.sort(by((position) => -position))], EVENTS_AT_ONCE)) {
      for (const { fact, payload } of await mapAll(some, (position) => this.load(position))) {
        const report = observationOf(this.reader.reread, fact, payload).report as JobEvent;
        const pieces = piecesOf(report);
        if (pieces.every((piece) => shown.has(piece))) continue;
        for (const piece of pieces) shown.add(piece);
        kept.add(fact.position);
        earliest = Math.min(earliest, timeOf(report.stamp));
      }
    }
    if (earliest > startedBy) kept.add(await this.stamped(span[0]));
    return [...kept].sort((a, b) => a - b);
  }

  read(position: number): Promise<ReadFact> {
    return getOrAdd(this.loaded, position, async () => {
      const read = await this.load(position);
      this.budget.spend(read.bytes);
      return read;
    });
  }

  /** Encloses a fact in the proof, together with the erasure that last changed its payload. */
  async cite(position: number): Promise<number> {
    const read = await this.read(position);
    this.cited.set(position, read);
    if (read.fact.erasedBy !== null) await this.cite(read.fact.erasedBy);
    return position;
  }

  get size(): number {
    return this.cited.size;
  }

  /** Facts as a proof encloses them, but without their inclusion proofs. The default is all cited facts. */
  unproven(positions: Iterable<number> = this.cited.keys()): Promise<EnclosedFact[]> {
    return mapAll([...positions].sort(by((position) => position)), async (position) => {
      const { fact, payload } = await this.read(position);
      const envelope = JSON.parse(fact.envelope) as EnclosedFact['envelope'];
      return { envelope, payload, inclusion: [], erasedBy: fact.erasedBy ?? undefined };
    });
  }

  async enclosed({ tree, size }: Journal): Promise<EnclosedFact[]> {
    return mapAll(await this.unproven(), async (fact) => ({
      ...fact,
      inclusion: (await tree.inclusion(fact.envelope.position, size)).map((hash) => hash.toString('base64')),
    }));
  }

  private async load(position: number): Promise<ReadFact> {
    const fact = await factAt(this.reader, position);
    const text = await textOfFact(this.reader.contents, fact);
    return { fact, payload: JSON.parse(text) as JsonObject, bytes: text.length };
  }
}
