// Reads what runs claim of the edges into one dataset.
import { flatMapAll, groupBy, mapAll, type NonEmpty } from '../../base/collections.js';
import { keysOf } from '../../base/fields.js';
import type { Period } from '../../base/time.js';
import type { PackedLineage, StatedEdge } from '../../model/facts/reports.js';
import { edgesOf } from '../../model/facts/stated-lineage.js';
import type { Edge } from '../../model/graph/state.js';
import { type ClaimedSources, type ClaimPeriod, sourceKey } from '../../model/lineage/claims.js';
import type { Step } from '../graph/step.js';
import type { Group } from '../identity/links.js';
import { ClaimLog } from '../lineage/claim-log.js';

/** An edge whose `source` is the key of a dataset name. */
export type AssertedEdge = Omit<StatedEdge, 'source'> & { source: string };

export interface Assertion extends Period, Pick<Edge, 'job' | 'declaration' | 'renamedBy'> {
  /** Column edges hold only under a dataset edge of the same scope. */
  scope: string;
  sources: ClaimedSources;
  edges: AssertedEdge[];
  /** Set for a run's column lineage, which may leave columns out. */
  account?: {
    /** The sources whose flows the run's SQL shows in full, apart from the gaps. */
    followed: string[];
    /** More may flow from each source: to these columns or, without a list, to any. */
    gaps: { source: string; columns?: string[] }[];
    /** The inputs that the run's SQL reads only for other outputs. */
    unrelated: string[];
    constants: string[];
  };
}

export async function claimed(step: Step, scope: string, { kind, value, ...period }: ClaimPeriod): Promise<Assertion> {
  if (kind === 'datasets') {
    return { ...period, scope, sources: await step.contents.get<ClaimedSources>(value), edges: [] };
  }
  const statement = await step.contents.get<PackedLineage>(value);
  const keys = statement.sources.map((source) => sourceKey(step.naming, source));
  const { sources, unrelated = [], constants = [] } = statement;
  const followed = [...keys.filter((_, index) => sources[index]?.followed), ...unrelated];
  const gaps = sources.flatMap(({ gap }, index) => (gap ? { source: keys[index] as string, ...gap } : []));
  const edges = edgesOf(statement, (index) => keys[index] as string);
  return { ...period, scope, sources: [], edges, account: { followed, gaps, unrelated, constants } };
}

/** The keys of all the dataset names that an assertion speaks of. */
export function namesIn({ sources, edges, account }: Assertion): string[] {
  return [
    ...(account?.followed ?? []),
    ...(account?.gaps.map(({ source }) => source) ?? []),
    ...keysOf(sources),
    ...edges.map(({ source }) => source),
  ];
}

export async function claimsOn(step: Step, group: Group): Promise<Assertion[]> {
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
