// The kinds of node that hold one JSON document each.

import { shortDigest } from '../../base/digest.js';
import { FIRST_STAMP } from '../../base/stamp.js';
import { closedAt, type Finding, waivedUntil } from '../../model/findings/finding.js';
import { addressOf } from '../../model/identity/platforms.js';
import { type Run, stateOf, testCounts } from '../../model/runs/run.js';
import { type Statement, statement } from '../neo4j/statements.js';

export const FINDINGS: Table<Finding> = {
  load: statement('store/documents/load-findings'),
  properties: (finding) => ({
    number: finding.number,
    subject: finding.subject,
    namespace: addressOf(finding.target.namespace),
    rule: finding.rule,
    kind: finding.kind,
    severity: finding.severity,
    status: finding.status,
    // An answered review stays indexed, so that it is not opened again. A null keeps a resolved one out of the index.
    filed: finding.status === 'RESOLVED' ? null : finding.subject,
    waivedUntil: waivedUntil(finding) ?? null,
    times: [finding.causedAt, finding.history[0].at, closedAt(finding) ?? 0],
  }),
};

export const RUNS: Table<Run> = {
  load: statement('store/documents/load-runs'),
  properties: (run) => ({
    job: run.job.key,
    namespace: run.job.namespace,
    id: shortDigest(run.runId),
    parent: run.parent?.[1].run ?? null,
    start: run.span?.[0] ?? FIRST_STAMP,
    listed: Boolean(run.span) && !run.static,
    state: stateOf(run),
    streaming: run.streaming?.[1] || null,
    // These are null for most runs, which keeps those runs out of the indexes.
    sqlAt: run.parse ? run.span?.[1] : null,
    pending: run.parse?.pending ?? null,
    doubtful: run.parse?.doubtful ?? null,
    tests: testCounts(run),
    datasets: [...run.inputs, ...run.outputs].map(({ key }) => key),
  }),
};

/** A kind of node that holds one JSON document. */
export interface Table<T> {
  load: Statement<{ key: string; json: string }>;
  /** The properties beside the document, for Cypher to search by. */
  properties?(value: T): Record<string, unknown>;
}

export const RECORDS: Table<unknown> = { load: statement('store/documents/load-records') };
