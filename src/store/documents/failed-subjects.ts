// Marks the jobs and dataset names that have ever reported a failure: of a run, a test or a dbt build. The health of a
// table depends on all that is upstream of it, and only the marked ones need their timelines read.
import { pairKey } from '../../base/digest.js';
import type { Records } from './records.js';

function markKey(subject: string): string {
  return pairKey('', '#', subject);
}

export function markFailed(records: Records, subject: string): void {
  records.put(markKey(subject), true);
}

export async function hasEverFailed(records: Records, subject: string): Promise<boolean> {
  return (await records.get(markKey(subject))) !== undefined;
}
