import { pairKey } from '../../base/digest.js';
import { affectsUntil, type RunClaims } from '../../model/lineage/claims.js';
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
