// Records a run's claims on its outputs. Any event can change them, so they are made anew, and moved if need be.
import { difference, isDefined } from '../../base/collections.js';
import { keysOf } from '../../base/fields.js';
import { type Stamp, timeOf } from '../../base/stamp.js';
import type { Cause } from '../../model/feed/cause.js';
import { completionOf, type Run, scopeOf } from '../../model/runs/run.js';
import { claimLogKeys } from '../../store/documents/claims.js';
import type { Step } from '../graph/step.js';
import { type Claimant, recordClaims, setClaims } from '../lineage/record-claims.js';

export function recordKeysOfRun(run: Run): string[] {
  return [
    ...[...run.inputs, ...run.outputs].map(({ key }) => key),
    ...run.outputs.flatMap(({ key }) => claimLogKeys(scopeOf(run), key)),
  ];
}

export function latest(a: Stamp, b: Stamp | undefined): Stamp | undefined {
  return b && (a > b ? a : b);
}

/** The run's parent, if the parent has sent events of its own. */
export async function reportedParent(step: Step, run: Run): Promise<Run | undefined> {
  const parent = run.parent && (await step.runs.get(run.parent[1].run));
  return parent?.span ? parent : undefined;
}

function claimantOf(run: Run, start: Stamp, parent: Run | undefined, reconciled: Record<string, string>): Claimant {
  const candidates = [completionOf(run), run.streaming?.[1] ? run.firstRunning : undefined];
  const ends = run.partial ? undefined : candidates.filter(isDefined).sort()[0];
  const endsShared = ends && parent ? latest(ends, completionOf(parent)) : ends;
  return {
    scope: scopeOf(run, parent, reconciled),
    stamp: start,
    run: run.key,
    job: run.job.key,
    parent: run.parent?.[1].run,
    ends: ends === undefined ? undefined : timeOf(ends),
    endsShared: endsShared === undefined ? undefined : timeOf(endsShared),
  };
}

/** What the parse of a run's SQL adds to its events. */
export interface Reconciled {
  /** By output, the digest of the statement that replaces the producer's column lineage. Only the SQL may list some. */
  statements: Record<string, string>;
  /** The outputs to which no write was found in SQL that has gaps. */
  unread: string[];
}

export async function claimRun(
  step: Step,
  run: Run,
  cause: Cause,
  { statements: reconciled, unread }: Reconciled = { statements: {}, unread: [] },
): Promise<void> {
  const [start] = run.span as [Stamp, Stamp];
  const claimant = claimantOf(run, start, await reportedParent(step, run), reconciled);
  const inputs = run.explicit ? [] : keysOf(run.inputs);
  const outputs: string[] = [];
  const listed = keysOf(run.outputs);
  const sqlOnly = difference(Object.keys(reconciled), listed);
  const sides = sqlOnly.map((key) => ({ key, columnLineage: [], explicitLineage: [] }));
  for (const [index, output] of [...run.outputs, ...sides].entries()) {
    const origins = {
      ...output,
      inputs: index < listed.length ? inputs : [],
      hasSiblings: listed.length > 1,
      reconciled: reconciled[output.key],
      isUnread: unread.includes(output.key),
    };
    if (await recordClaims(step, await step.dataset(output.key), claimant, origins, cause)) outputs.push(output.key);
  }
  const [old, { scope }] = [run.claimed, claimant];
  if (old) {
    const stay = old.scope === scope && old.start === start ? outputs : [];
    for (const key of difference(old.outputs, stay)) {
      await setClaims(step, await step.dataset(key), old.scope, old.start, undefined, cause);
    }
  }
  run.claimed = outputs.length > 0 ? { scope, start, outputs } : undefined;
  step.runs.put(run.key, run);
}
