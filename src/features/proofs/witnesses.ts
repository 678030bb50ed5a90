// Finds the witness of each edge of a proof: the run, event or command that states the edge.

import { factKindOf } from '../../apply/fact-kinds/index.js';
import { by, getOrAdd, mapAll, required } from '../../base/collections.js';
import { Unavailable } from '../../base/errors.js';
import { textAt } from '../../base/json.js';
import { type Stamp, timeOf } from '../../base/stamp.js';
import { FOREVER, formatTime, holds, type Period } from '../../base/time.js';
import { canonical } from '../../model/facts/content.js';
import { CARRIES, retained } from '../../model/facts/reports.js';
import { DATASET_EVENTS } from '../../model/graph/sources.js';
import { type DatasetState, isColumnKey } from '../../model/graph/state.js';
import type { RunClaims } from '../../model/lineage/claims.js';
import type { Run } from '../../model/runs/run.js';
import { claimsBehind, lastInstantOf } from '../../query/lineage/last-seen.js';
import { subjectsOf } from '../../query/lineage/neighbours.js';
import { detailOf, type ReadEdge, scopesOf } from '../../query/reader/edges.js';
import { type Moment, NOW } from '../../query/reader/moment.js';
import type { Reader } from '../../query/reader/reader.js';
import { sqlOf } from '../../query/runs/read.js';
import { ASPECT } from '../../store/documents/subjects.js';
import { Timeline } from '../../store/documents/timeline.js';
import type { Carried, EdgeEffect, Witness } from '../../verifier/format.js';
import { ReportedLineage } from '../../verifier/reported-lineage.js';
import { type AssetTable, plainName } from './asset-table.js';
import type { Citations } from './citations.js';

export class ParsePending extends Unavailable {}

export interface WitnessLineage {
  witness: Witness;
  lineage: ReportedLineage;
}

export interface Hop extends EdgeEffect {
  witness: Witness;
}

const BITS: Record<Carried, number> = { VALUES: CARRIES.values, MASKED: CARRIES.masked, INDIRECT: CARRIES.indirect };

/** Names the bits that say what an edge, or its old rows, carry. */
export function carriedIn(bits: number): Carried[] {
  if (bits & CARRIES.certainOnly) return ['VALUES'];
  return (Object.keys(BITS) as Carried[]).filter((name) => bits & (BITS[name] | retained(BITS[name]))).sort();
}

function bitsOf(carries: readonly Carried[]): number {
  return carries.reduce((bits, carried) => bits | BITS[carried], 0);
}

export function periodOf({ since, until }: Period): { since: string; until?: string } {
  return { since: formatTime(since), until: until === FOREVER ? undefined : formatTime(until) };
}

export class WitnessFinder {
  private readonly loaded = new Map<string | number, Promise<WitnessLineage>>();

  constructor(
    private readonly reader: Reader,
    private readonly citations: Citations,
    private readonly table: AssetTable,
    private readonly moment: Moment,
  ) {}

  ofRun(key: string): Promise<WitnessLineage> {
    return getOrAdd(this.loaded, key, async () => {
      const run: Run = required(await this.reader.runs.get(key), 'a run');
      if (run.parse?.pending) throw new ParsePending(`The SQL of a run of ${run.job.name} is still being parsed.`);
      const facts = await this.citations.ofRun(run, this.moment.at);
      const [runId, sql] = [run.static ? undefined : run.runId, await sqlOf(this.reader, { run, moment: NOW })];
      const kind = run.static ? 'JOB_EVENT' : 'RUN';
      return this.withLineage({ kind, job: plainName(run.job), runId, sql, parse: run.parse?.applied?.fact, facts });
    });
  }

  /**
   * The newest witness of an edge and, if overlapping runs report different transformations, as many more witnesses as
   * it takes to show them all. With `run`, only that run is considered.
   */
  async hopsOf(edge: ReadEdge, run?: string): Promise<Hop[]> {
    const [from, to] = [this.table.assetOf(edge.from), this.table.assetOf(edge.to)];
    const { transformations, carries } = await detailOf(this.reader, edge);
    const unshown = new Set(transformations.map((item) => canonical(item)));
    let bits = edge.type === 'FLOWS' ? 0 : bitsOf(carriedIn(carries));
    const hops: Hop[] = [];
    for await (const { witness, lineage } of run ? [await this.ofRun(run)] : this.candidatesFor(edge)) {
      const effect = lineage.edgeBetween(from, to);
      if (!effect) continue;
      const news = effect.transformations.filter((item) => unshown.delete(canonical(item)));
      if (hops.length === 0 || news.length > 0 || (bits & bitsOf(effect.carries)) !== 0) {
        hops.push({ witness, ...effect });
      }
      bits &= ~bitsOf(effect.carries);
      if (bits === 0 && unshown.size === 0) break;
    }
    required(hops[0], `a fact that states the edge from ${edge.from} to ${edge.to}`);
    return hops;
  }

  /** The newest witness of the edge behind a doubt. A doubt that starts at a dataset needs only a dataset edge. */
  async ofDoubt(doubt: ReadEdge): Promise<Witness> {
    const [from, to] = [this.table.assetOf(doubt.from), this.table.assetOf(doubt.to)];
    const end = from.column === undefined ? { dataset: to.dataset } : to;
    const carries = carriedIn(doubt.carries);
    for await (const { witness, lineage } of this.candidatesFor(doubt)) {
      const stated = lineage.edgeBetween(from, end)?.carries;
      if (stated && (carries.includes('VALUES') || stated.every((one) => carries.includes(one)))) return witness;
    }
    throw new Error(`No fact states the edge behind the doubt from ${doubt.from} to ${doubt.to}.`);
  }

  private async *candidatesFor(edge: ReadEdge): AsyncGenerator<WitnessLineage> {
    const { reader, citations } = this;
    const at = lastInstantOf(edge);
    const detail = await detailOf(reader, edge);
    const target = (await reader.get(edge.to, edge.moment)).container as DatasetState;
    if (detail.declaration) {
      const declared = (await subjectsOf(reader, target)).flatMap(({ declaredEdges }) => declaredEdges);
      for (const { since } of declared.filter((one) => holds(one, at)).sort(by((one) => one.since))) {
        yield this.ofFact(required(await citations.commandAt(since), 'a command'));
      }
    }
    const ended: RunClaims[] = [];
    for (const log of await claimsBehind(reader, edge, at)) {
      for await (const claims of log) {
        if (((!isColumnKey(edge.from) ? claims.datasets : claims.columns)?.until ?? FOREVER) > at) {
          yield this.ofEntry(claims);
        } else ended.push(claims);
      }
    }
    for (const { key } of scopesOf(edge, detail).includes(':rename') ? target.names : []) {
      const timeline = await Timeline.open(reader, edge.job ?? DATASET_EVENTS, key);
      for (const point of timeline.changes(ASPECT.renamedFrom)) {
        if (timeOf(point.stamp) <= at) yield this.ofEntry(point);
      }
    }
    // Ended claims are tried last, since with several names of one dataset a claim can outlast its own log's end.
    for (const claims of ended) yield this.ofEntry(claims);
  }

  private async ofEntry({ run, stamp }: { run?: string; stamp: Stamp }): Promise<WitnessLineage> {
    return run === undefined ? this.ofFact(await this.citations.stamped(stamp)) : this.ofRun(run);
  }

  private ofFact(position: number): Promise<WitnessLineage> {
    return getOrAdd(this.loaded, position, async () => {
      const { fact, payload } = await this.citations.read(position);
      const facts = [position];
      if (fact.kind !== 'COMMAND') {
        const kind = required(factKindOf(fact.kind).witness, `an edge that fact ${position} states`);
        return this.withLineage({ kind, facts });
      }
      return this.withLineage({ kind: 'COMMAND', actor: fact.actor, reason: textAt(payload, 'reason'), facts });
    });
  }

  private async withLineage(witness: Witness): Promise<WitnessLineage> {
    const payloads = await mapAll(witness.facts, async (position) => (await this.citations.read(position)).payload);
    const parse = witness.parse === undefined ? undefined : await this.citations.read(witness.parse);
    return { witness, lineage: new ReportedLineage(payloads, this.table.names, parse?.payload) };
  }
}
