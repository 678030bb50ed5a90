import { indexBy } from '../../base/collections.js';
import { keyOf, pairKey } from '../../base/digest.js';
import { type Stamp, startOf } from '../../base/stamp.js';
import type { Micros } from '../../base/time.js';
import { affectsUntil, type ClaimPeriod, type RunClaims } from '../../model/lineage/claims.js';
import { Log, type LogHead } from './log.js';
import type { Records } from './records.js';

export function claimLogKeys(scope: string, output: string): [log: string, periods: string] {
  const key = pairKey(output, '!', scope);
  return [key, `${key}/periods`];
}

export async function openClaimLog(records: Records, scope: string, output: string): Promise<Log<RunClaims>> {
  const [key] = claimLogKeys(scope, output);
  return new Log(records, key, await records.open<LogHead<RunClaims>>(key, () => ({ recent: [] })), {
    reachOf: affectsUntil,
  });
}

type FiledPeriod = ClaimPeriod & { stamp: Stamp };

function stampOf({ kind, job, value, since, until }: ClaimPeriod): Stamp {
  return startOf(until) + keyOf(kind, job, value, since).slice(0, 12);
}

/** The periods that a claim log adds up to. They are filed by their end, so the recent ones are read without the rest. */
export class ClaimPeriods {
  private constructor(private readonly log: Log<FiledPeriod>) {}

  static async open(records: Records, scope: string, output: string): Promise<ClaimPeriods> {
    const [, key] = claimLogKeys(scope, output);
    const head = await records.open<LogHead<FiledPeriod>>(key, () => ({ recent: [] }));
    return new ClaimPeriods(new Log(records, key, head, { mostRecent: 16, keptRecent: 8 }));
  }

  /** The periods that end at this time or later. */
  async reaching(time: Micros): Promise<ClaimPeriod[]> {
    const periods: ClaimPeriod[] = [];
    for await (const { stamp: _, ...period } of this.log.from(startOf(time))) periods.push(period);
    return periods;
  }

  /** Replaces some periods by others. Returns those that went and those that came. */
  async replace(old: readonly ClaimPeriod[], fresh: readonly ClaimPeriod[]): Promise<[ClaimPeriod[], ClaimPeriod[]]> {
    const [before, after] = [indexBy(old, stampOf), indexBy(fresh, stampOf)];
    const gone = [...before].filter(([stamp]) => !after.has(stamp));
    const come = [...after].filter(([stamp]) => !before.has(stamp));
    for (const [stamp] of gone) await this.log.set(stamp, undefined);
    for (const [stamp, period] of come) await this.log.set(stamp, { ...period, stamp });
    return [gone.map(([, period]) => period), come.map(([, period]) => period)];
  }
}
