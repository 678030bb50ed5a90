// Works out when claims hold, by pure functions over a range of one job's claims on one output.
import { groupBy, indexBy, least } from '../../base/collections.js';
import { type Stamp, timeOf } from '../../base/stamp.js';
import { FOREVER, type Micros, mergePeriods, overlap, type Period } from '../../base/time.js';
import type { StatedSource } from '../facts/reports.js';
import type { Naming } from '../identity/naming.js';

export const CLAIM_KINDS = ['datasets', 'columns'] as const;
export type ClaimKind = (typeof CLAIM_KINDS)[number];

/** The value of a `datasets` claim. That of a `columns` claim is a PackedLineage. */
export type ClaimedSources = {
  key: string;
  assumed?: boolean;
  parsed?: boolean;
  /** The run's SQL could not be followed into the output, so what earlier runs said of it settles nothing. */
  gap?: boolean;
}[];

export function sourceKey(naming: Naming, source: StatedSource): string {
  return source.key ?? naming.resolve('dataset', source).key;
}

export interface Claim {
  /** The digests of what is claimed. */
  values: string[];
  /** The claim is no full account, so it ends no older claim. */
  addsOnly?: boolean;
  /** Derived: another run of the same parent has a claim of this kind here. */
  shared?: boolean;
  /** Derived: when the claim stops holding. Absent while it holds. */
  until?: Micros;
}

/** One run's claims on one output, at the run's start. */
export interface RunClaims extends Partial<Record<ClaimKind, Claim>> {
  stamp: Stamp;
  run?: string;
  job?: string;
  parent?: string;
  /** When the run ends older claims, if it does. */
  ends?: Micros;
  /** When the run ends older `shared` claims, which also wait for its own parent to complete. */
  endsShared?: Micros;
}

export interface ClaimPeriod extends Period {
  kind: ClaimKind;
  value: string;
  job?: string;
}

export function affectsUntil(entry: RunClaims): Micros {
  return Math.max(...CLAIM_KINDS.map((kind) => (entry[kind] ? (entry[kind].until ?? FOREVER) : timeOf(entry.stamp))));
}

/** Runs of one family, such as the children of one parent, never end each other's claims. */
function familyOf(entry: RunClaims): string {
  return entry.parent ?? entry.run ?? entry.stamp;
}

/** Finds the earliest time offered by any family but a given one. For that, the best two families are enough. */
class EarliestEnd {
  private best: { family: string; time: Micros }[] = [];

  offer(family: string, time: Micros | undefined): void {
    if (time === undefined) return;
    const own = this.best.find((candidate) => candidate.family === family)?.time ?? FOREVER;
    const others = this.best.filter((candidate) => candidate.family !== family);
    this.best = [...others, { family, time: Math.min(own, time) }].sort((a, b) => a.time - b.time).slice(0, 2);
  }

  outside(family: string): Micros {
    return this.best.find((candidate) => candidate.family !== family)?.time ?? FOREVER;
  }
}

/** Sets `shared` on the claims of parents whose children are all among the entries. */
export function markShared(entries: readonly RunClaims[], isWhole: (parent: string) => boolean): void {
  for (const [parent, children] of groupBy(entries, (entry) => entry.parent)) {
    if (parent === undefined || !isWhole(parent)) continue;
    for (const kind of CLAIM_KINDS) {
      const claimants = children.filter((child) => child[kind]);
      const shared = new Set(claimants.map(({ run }) => run)).size > 1 || undefined;
      for (const claimant of claimants) (claimant[kind] as Claim).shared = shared;
    }
  }
}

/** Sets `until` on the claims that `isOpen` picks, from the entries after them. Entries are oldest first. */
export function endClaims(
  entries: readonly RunClaims[],
  retirementsOf: (entry: RunClaims) => readonly Micros[],
  isOpen: (entry: RunClaims) => boolean = () => true,
): void {
  for (const kind of CLAIM_KINDS) {
    const [lone, shared] = [new EarliestEnd(), new EarliestEnd()];
    for (const entry of entries.toReversed()) {
      const claim = entry[kind];
      if (!claim) continue;
      const family = familyOf(entry);
      if (isOpen(entry)) {
        const retirements = retirementsOf(entry).filter((time) => time > timeOf(entry.stamp));
        const until = least(retirements, (claim.shared ? shared : lone).outside(family));
        claim.until = until === FOREVER ? undefined : until;
      }
      if (claim.addsOnly) continue;
      lone.offer(family, entry.ends);
      shared.offer(family, entry.endsShared);
    }
  }
}

function mergeClaimPeriods(periods: readonly ClaimPeriod[]): ClaimPeriod[] {
  return mergePeriods(periods, ({ kind, job, value }) => `${kind} ${job} ${value}`);
}

export function periodsOf(entries: readonly RunClaims[]): ClaimPeriod[] {
  return mergeClaimPeriods(
    entries.flatMap((entry) =>
      CLAIM_KINDS.flatMap((kind) => {
        const { values = [], until = FOREVER } = entry[kind] ?? {};
        return values.map((value) => ({ kind, value, job: entry.job, since: timeOf(entry.stamp), until }));
      }),
    ),
  );
}

/** Keeps the old periods outside a range of time, and takes the new ones inside it. */
export function splicePeriods(
  old: readonly ClaimPeriod[],
  fresh: readonly ClaimPeriod[],
  range: Period,
): ClaimPeriod[] {
  return mergeClaimPeriods([
    ...old.map((period) => ({ ...period, until: Math.min(period.until, range.since) })),
    ...old.map((period) => ({ ...period, since: Math.max(period.since, range.until) })),
    ...fresh.map((period) => overlap(period, range)),
  ]);
}

/** How the periods of a claim log changed. */
export interface PeriodChange {
  /** Nothing differs before this time. */
  since: Micros;
  /** The periods that are no longer there as they were. */
  replaced: ClaimPeriod[];
}

/** A period that only got another end is the same until the earlier of the two ends. */
export function periodChangeOf(gone: ClaimPeriod[], come: readonly ClaimPeriod[]): PeriodChange | undefined {
  if (gone.length + come.length === 0) return undefined;
  const startOf = ({ kind, job, value, since }: ClaimPeriod): string => `${kind} ${job} ${value} ${since}`;
  const differences = (these: readonly ClaimPeriod[], those: readonly ClaimPeriod[]): Micros[] => {
    const counterparts = indexBy(those, startOf);
    return these.map((period) => (counterparts.has(startOf(period)) ? period.until : period.since));
  };
  return { since: least([...differences(gone, come), ...differences(come, gone)]), replaced: gone };
}
