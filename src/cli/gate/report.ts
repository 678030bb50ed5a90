// A check as the commands ask for it.
import { STEP, type Step } from '../remarks.js';

export type Verdict = 'PASS' | 'FAIL' | 'UNKNOWN';

export interface Remark {
  kind: keyof typeof KINDS;
  verdict: Verdict;
  message: string;
  subject: Step | null;
  owners: string[];
  path: Step[];
  downstream: string[];
  rule: string | null;
  severity: string | null;
  runbook: string | null;
  file: string | null;
  line: number | null;
}

export interface Approval {
  environment: string;
  actor: string;
  at: string;
  reason: string | null;
}

export interface CheckSummary {
  number: number | null;
  verdict: Verdict;
  commit: string | null;
  author: string | null;
  at: string;
  approvals: Approval[];
}

export interface Check extends CheckSummary {
  digest: string;
  remarks: Remark[];
  omitted: number;
}

export const APPROVALS = 'approvals { environment actor at reason }';
export const SUMMARY = `number verdict commit author actor at ${APPROVALS}`;
export const CHECK = `${SUMMARY} digest omitted fingerprints policy { number }
  remarks { kind verdict message subject ${STEP} owners path ${STEP} downstream rule severity runbook file line }`;

/** In the order in which reports show them. */
export const KINDS = {
  UNKNOWN_COLUMN: 'Names what does not exist',
  BROKEN_READER: 'Breaks downstream',
  FINDING: 'Findings that would open',
  UNPARSED: 'Could not be read',
  BLIND: 'Cannot be followed',
  TAG_FLOW: 'Where tags would newly flow',
};

export const MEANINGS: Record<Verdict, string> = {
  PASS: 'The change was followed to its ends, and breaks nothing.',
  FAIL: 'The change must not ship as it is.',
  UNKNOWN: 'Nothing is known to break, but not all of the change could be followed.',
};

export function groupsOf({ remarks }: Check): [heading: string, remarks: Remark[]][] {
  return Object.entries(KINDS)
    .map(([kind, heading]): [string, Remark[]] => [heading, remarks.filter((remark) => remark.kind === kind)])
    .filter(([, some]) => some.length > 0);
}

export function placeOf({ file, line }: Remark): string {
  return file === null ? '' : [file, line].filter(Boolean).join(':');
}

export function titleOf({ number }: CheckSummary): string {
  return number === null ? 'Dry run' : `Check ${number}`;
}
