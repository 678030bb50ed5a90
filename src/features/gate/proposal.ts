// The records of a proposed change, read as if they were the newest facts.
import { readEvent } from '../../../ingestors/formats/openlineage/index.js';
import { readSnapshot } from '../../../ingestors/formats/snapshot/index.js';
import { by, isDefined } from '../../base/collections.js';
import { sha256 } from '../../base/digest.js';
import { InvalidInput, Refusal } from '../../base/errors.js';
import { isObject, textAt } from '../../base/json.js';
import { LIMITS } from '../../base/limits.js';
import { stampOf, timeOf } from '../../base/stamp.js';
import type { Micros } from '../../base/time.js';
import { checkList } from '../../commands/checks.js';
import { canonical } from '../../model/facts/content.js';
import type { JobEvent, Observation, Report } from '../../model/facts/reports.js';
import { scrubText } from '../../model/facts/secrets.js';
import { withinLimits } from '../../model/facts/size.js';
import type { Policy } from '../../model/policy/format.js';
import type { Location } from '../../query/checks/checks.js';
import { readPolicy } from '../../rules/policy/plan.js';

export interface ProposedRecord {
  record: unknown;
  file?: string | null;
  line?: number | null;
  /** It is no part of the change. Such a snapshot supplies the schemas of tables that have none, and an event SQL to certify. */
  background?: boolean | null;
}

export interface Proposed {
  observation: Observation;
  location: Location;
  background: boolean;
}

export interface Proposal {
  records: Proposed[];
  /** The policy that comes with the change. It is only compared with the one that stands. */
  policy?: Policy;
  digest: string;
}

function isSnapshot(record: unknown): boolean {
  return isObject(record) && !('eventTime' in record) && ('takenAt' in record || 'datasets' in record);
}

export function readProposal(
  sent: readonly ProposedRecord[],
  sentPolicy: unknown,
  stripsLiterals: boolean | undefined,
): Proposal {
  if (sent.length > 0) checkList(sent, LIMITS.checkRecords, ['records']);
  const records = sent.map(({ record, file, line, background }, index): Proposed => {
    const location = {
      file: file ? scrubText(file).slice(0, LIMITS.labelLength).toWellFormed() : undefined,
      line: line ?? undefined,
    };
    try {
      const observation = isSnapshot(record)
        ? readSnapshot(record, { force: true, stripsLiterals })
        : readEvent(record, { stripsLiterals });
      return { observation: withinLimits(observation), location, background: Boolean(background) };
    } catch (error) {
      if (!(error instanceof InvalidInput)) throw error;
      const where = [file, line].filter(Boolean).join(':') || `Record ${index + 1}`;
      throw Refusal.of('INVALID', ['records', String(index)], `${where}: ${error.message}`);
    }
  });
  const timeless = sent.map(({ record }) =>
    canonical({ ...(record as object), eventTime: undefined, takenAt: undefined }),
  );
  records.sort(by(({ observation }) => observation.report.stamp));
  const policy = isDefined(sentPolicy) ? readPolicy(sentPolicy) : undefined;
  if (policy) timeless.push(canonical(policy));
  return { records, policy, digest: sha256(timeless.sort().join('\n')) };
}

export function sqlIn({ job }: JobEvent): string | undefined {
  const sql = textAt(job.facets.get('sql')?.value, 'query');
  return sql?.trim() ? sql : undefined;
}

/** Moves a report to a new time. Its run gets a new id, so that it does not join the real run it was copied from. */
export function redated<R extends Report>(report: R, at: Micros): R {
  const stamp = stampOf(at, 0, sha256(String(timeOf(report.stamp))));
  if (report.type !== 'job' || !report.run) return { ...report, stamp };
  const { runId, parent } = report.run;
  const proposedParent = parent && { ...parent, runId: `proposed ${parent.runId}` };
  return { ...report, stamp, run: { ...report.run, runId: `proposed ${runId}`, parent: proposedParent } };
}
