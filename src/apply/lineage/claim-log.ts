import { indexBy, isDefined, mapAll, unique } from '../../base/collections.js';
import { endOf, FIRST_STAMP, type Stamp, startOf, timeOf } from '../../base/stamp.js';
import { EARLIEST, FOREVER, type Micros } from '../../base/time.js';
import { jobOf } from '../../model/graph/sources.js';
import {
  affectsUntil,
  CLAIM_KINDS,
  type ClaimPeriod,
  endClaims,
  markShared,
  type PeriodChange,
  periodChangeOf,
  periodsOf,
  type RunClaims,
  splicePeriods,
} from '../../model/lineage/claims.js';
import { jobOfScope } from '../../model/runs/run.js';
import { ClaimPeriods, openClaimLog } from '../../store/documents/claims.js';
import { Log } from '../../store/documents/log.js';
import type { Step } from '../graph/step.js';

/** What the entry states, without what is derived from its neighbours. */
function statedBy(entry: RunClaims): string {
  return JSON.stringify([
    entry.job,
    entry.parent,
    ...CLAIM_KINDS.map((kind) => [entry[kind]?.values, entry[kind]?.addsOnly]),
  ]);
}

/** The range of a log that a change can affect. */
interface LogRange {
  since: Micros;
  upTo: Stamp;
  /** The parent runs whose children all lie inside the range. */
  parents: Set<string>;
  /** The latest time that a replaced entry affected. */
  oldReach: Micros;
}

/** The claims of one job's runs on one output, and the periods that they add up to. */
export class ClaimLog {
  private constructor(
    private readonly step: Step,
    private readonly scope: string,
    private readonly output: string,
    private readonly log: Log<RunClaims>,
  ) {}

  static async open(step: Step, scope: string, output: string): Promise<ClaimLog> {
    return new ClaimLog(step, scope, output, await openClaimLog(step.records, scope, output));
  }

  /** The periods of one job's claims on several names of one dataset, where a claim on one ends those on another. */
  static async jointPeriods(logs: readonly [ClaimLog, ...ClaimLog[]]): Promise<ClaimPeriod[]> {
    const [first] = logs;
    if (logs.length === 1) return first.periods();
    const entries: RunClaims[] = [];
    for (const { log } of logs) for await (const entry of log.from(FIRST_STAMP)) entries.push(structuredClone(entry));
    entries.sort((a, b) => (a.stamp < b.stamp ? -1 : 1));
    markShared(entries, () => true);
    endClaims(entries, await first.retirements(entries));
    return periodsOf(entries);
  }

  /** Puts a run's claims at its start, or removes them. Returns how the periods changed, if they did. */
  async set(stamp: Stamp, entry: RunClaims | undefined): Promise<PeriodChange | undefined> {
    if (entry && this.isRepeat(entry)) {
      for (const kind of CLAIM_KINDS) {
        if (entry[kind]) entry[kind].shared = entry.parent === undefined ? undefined : true;
      }
      await this.log.set(stamp, entry);
      return undefined;
    }
    // Until its end is worked out a claim holds for no time, or it would pull the rest of the log into the range.
    for (const kind of CLAIM_KINDS) if (entry?.[kind]) entry[kind].until = timeOf(stamp);
    const replaced = await this.log.set(stamp, entry);
    const parents = new Set([entry?.parent, replaced?.parent].filter(isDefined));
    const spans = await mapAll(parents, async (parent) => (await this.step.runs.get(parent))?.children ?? []);
    const stamps = [stamp, ...spans.flat()].sort();
    const since = timeOf(stamps[0] as Stamp);
    const oldReach = replaced ? affectsUntil(replaced) : since;
    return this.recompute({ since, upTo: stamps.at(-1) as Stamp, parents, oldReach });
  }

  /** Applies a retirement that was just recorded on a job. */
  async retire(at: Micros): Promise<void> {
    await this.recompute({ since: at, upTo: endOf(at), parents: new Set(), oldReach: at });
  }

  /** The periods that end at this time or later. */
  async periods(from: Micros = EARLIEST): Promise<ClaimPeriod[]> {
    return (await ClaimPeriods.open(this.step.records, this.scope, this.output)).reaching(from);
  }

  /**
   * True if the entry only repeats an earlier one that still holds, and ends no further claim. The micro-batches of a
   * stream never end each other, so without this check each would recompute all the others.
   */
  private isRepeat(entry: RunClaims): boolean {
    const { recent } = this.log;
    const index = recent.findLastIndex(
      (other) => other.stamp < entry.stamp && (entry.ends === undefined || (other.ends ?? FOREVER) <= entry.ends),
    );
    const original = recent[index];
    if (!original || recent.slice(index).some((other) => statedBy(other) !== statedBy(entry))) return false;
    const claims = CLAIM_KINDS.map((kind) => original[kind]).filter(isDefined);
    if (claims.some(({ until }) => until !== undefined)) return false;
    if (entry.parent === undefined) {
      return entry.ends === undefined && recent.slice(index).every(({ ends }) => ends === undefined);
    }
    const replaced = recent.find(({ stamp }) => stamp === entry.stamp);
    return (
      claims.every(({ shared }) => shared) &&
      replaced?.ends === undefined &&
      (entry.endsShared ?? FOREVER) >= (original.endsShared ?? FOREVER)
    );
  }

  private async retirements(entries: readonly RunClaims[]): Promise<(entry: RunClaims) => Micros[]> {
    const scope = jobOf(this.scope) && jobOfScope(this.scope);
    const keys = unique([scope, ...entries.map(({ job }) => job)].filter(isDefined));
    const jobs = indexBy(await mapAll(keys, (key) => this.step.job(key)), ({ key }): string | undefined => key);
    return (entry) => [scope, entry.job].flatMap((key) => jobs.get(key)?.retirements ?? []);
  }

  /** Works out ends anew, from the oldest claim that holds in the range to the newest run that could end one. */
  private async recompute({ since, upTo, parents, oldReach }: LogRange): Promise<PeriodChange | undefined> {
    const oldest = (await this.log.firstReaching(since))?.stamp ?? startOf(since);
    const reader = this.log.from(oldest < startOf(since) ? oldest : startOf(since));
    const isOpen = (entry: RunClaims): boolean => entry.stamp <= upTo;
    const entries: RunClaims[] = [];
    const before = new Map<RunClaims, string>();
    let horizon = oldReach;
    let next = await reader.next();
    let reach: Micros;
    do {
      // Each round reads twice as far, since the ends must be worked out again after every read.
      const wanted = entries.length * 2;
      for (; !next.done && (isOpen(next.value) || entries.length <= wanted); next = await reader.next()) {
        entries.push(next.value);
        if (!isOpen(next.value)) continue;
        before.set(next.value, JSON.stringify(next.value));
        horizon = Math.max(horizon, affectsUntil(next.value));
      }
      markShared(entries, (parent) => parents.has(parent));
      endClaims(entries, await this.retirements(entries), isOpen);
      reach = entries.filter(isOpen).reduce((most, entry) => Math.max(most, affectsUntil(entry)), horizon);
    } while (!next.done && timeOf(next.value.stamp) <= reach);

    for (const [entry, text] of before) if (JSON.stringify(entry) !== text) await this.log.set(entry.stamp, entry);
    const periods = await ClaimPeriods.open(this.step.records, this.scope, this.output);
    const old = await periods.reaching(since);
    const fresh = splicePeriods(old, periodsOf(entries), { since, until: reach });
    return periodChangeOf(...(await periods.replace(old, fresh)));
  }
}
