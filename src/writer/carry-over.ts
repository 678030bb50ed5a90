// Format 1 kept values in SQL that are now redacted, so an approval that it stored knows the SQL by another
// fingerprint. This carries such an approval over when the SQL next runs.

import { flatMapAll, uniqueBy } from '../base/collections.js';
import { textAt } from '../base/json.js';
import { BoundedCache } from '../base/memo.js';
import type { Command } from '../commands/index.js';
import { fingerprintOf } from '../model/checks/fingerprint.js';
import type { Content } from '../model/facts/content.js';
import type { Report } from '../model/facts/reports.js';
import { carriedApprovals } from '../query/checks/checks.js';
import type { Records } from '../store/documents/records.js';

/** One event, as format 1 would have read it and as it is read today. */
export type Readings = [former: Report, current: Report];

const fingerprints = new BoundedCache<string>(20_000);

function fingerprintIn(report: Report): string {
  const facet: Content | null | undefined = report.type === 'job' ? report.job.facets.get('sql') : undefined;
  if (!facet) return '';
  const fingerprint = fingerprints.get(facet.digest) ?? fingerprintOf(textAt(facet.value, 'query') ?? '');
  fingerprints.set(facet.digest, fingerprint);
  return fingerprint;
}

/** The fingerprints of the event's SQL, if the two readings differ on it. */
export function fingerprintsOf([former, current]: Readings): [from: string, to: string][] {
  const [from, to] = [fingerprintIn(former), fingerprintIn(current)];
  return from && to && from !== to ? [[from, to]] : [];
}

/** The command that carries approvals over, if one is needed. It names only fingerprints that are journalled. */
export async function carryOver(records: Records, pairs: readonly [string, string][]): Promise<Command[]> {
  const due = await flatMapAll(uniqueBy(pairs, String), async (pair) =>
    (await carriedApprovals(records, pair)) ? [pair] : [],
  );
  return due.length > 0 ? [{ command: 'checksCarryOver', fingerprints: due }] : [];
}
