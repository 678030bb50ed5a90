// Everything that asserts edges into one dataset, in one form: claims, renames, and what stewards declared.
import { flatMapAll, groupBy, mapAll, type NonEmpty } from '../common/collections.js';
import { extended } from '../common/objects.js';
import { FOREVER, type Period } from '../common/time.js';
import { CARRIES, carriageOf, type PackedLineage, type StatedEdge } from '../facts/reports.js';
import { edgesOf } from '../facts/stated-lineage.js';
import type { Edge } from '../graph/state.js';
import type { Step } from '../graph/step.js';
import { timelinesOf } from '../graph/subjects.js';
import type { Views } from '../graph/views.js';
import type { Group } from '../identity/links.js';
import { ClaimLog } from '../lineage/claim-log.js';
import { type ClaimedSources, type ClaimPeriod, sourceKey } from '../lineage/claims.js';
import { type Copy, copiesInto } from './dataset.js';

/** `source` is the key of a name. */
export type AssertedEdge = Omit<StatedEdge, 'source'> & { source: string };

export interface Assertion extends Period, Pick<Edge, 'job' | 'declaration' | 'renamedBy'> {
  /** Column edges hold only under a dataset edge of the same scope. */
  scope: string;
  sources: ClaimedSources;
  edges: AssertedEdge[];
}

const IDENTITY = [{ type: 'DIRECT', subtype: 'IDENTITY', description: 'RENAME', masking: false }];

async function claimed(step: Step, scope: string, { kind, value, ...period }: ClaimPeriod): Promise<Assertion> {
  if (kind === 'datasets') {
    return extended(period, { scope, sources: await step.contents.get<ClaimedSources>(value), edges: [] });
  }
  const statement = await step.contents.get<PackedLineage>(value);
  const keys = statement.sources.map((source) => sourceKey(step.naming, source));
  return extended(period, { scope, sources: [], edges: edgesOf(statement, (index) => keys[index] as string) });
}

async function claims(step: Step, group: Group): Promise<Assertion[]> {
  const logs = groupBy(
    group.flatMap(({ key, scopes }) => scopes.map((scope) => ({ key, scope }))),
    ({ scope }) => scope,
  );
  const shared = [...logs]
    .filter(([, names]) => names.length > 1)
    .map(([scope]) => scope)
    .sort();
  for (const subject of group) step.update(subject, { sharedScopes: shared.length > 0 ? shared : undefined });
  return flatMapAll(logs, async ([scope, names]) => {
    const opened = (await mapAll(names, ({ key }) => ClaimLog.open(step, scope, key))) as NonEmpty<ClaimLog>;
    return mapAll(await ClaimLog.jointPeriods(opened), (period) => claimed(step, scope, period));
  });
}

async function copied(step: Step, { from, at, job, run, columns }: Copy): Promise<Assertion> {
  const retirements = job === undefined ? [] : (await step.job(job)).retirements;
  return {
    scope: ':rename',
    job,
    renamedBy: run,
    since: at,
    until: retirements.find((time) => time > at) ?? FOREVER,
    sources: [{ key: from }],
    edges: columns.map(({ name }) => ({
      source: from,
      from: name,
      to: name,
      transformations: IDENTITY,
      carries: CARRIES.values,
    })),
  };
}

function declared(group: Group): Assertion[] {
  return group
    .flatMap(({ declaredEdges }) => declaredEdges)
    .map(({ from, columns, transformations, authorship, since, until }) => ({
      scope: ':declared',
      declaration: authorship,
      since,
      until,
      sources: [{ key: from }],
      edges: columns ? [{ source: from, ...columns, transformations, carries: carriageOf(transformations) }] : [],
    }));
}

export async function assertionsOn(step: Step, views: Views, group: Group): Promise<Assertion[]> {
  const copies = await copiesInto(views, group, await timelinesOf(step, group));
  return [...(await claims(step, group)), ...(await mapAll(copies, (copy) => copied(step, copy))), ...declared(group)];
}
