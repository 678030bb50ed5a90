import { difference, getOrAdd, groupBy, mapAll, unique } from '../../base/collections.js';
import { keysOf } from '../../base/fields.js';
import { type Stamp, timeOf } from '../../base/stamp.js';
import type { Micros } from '../../base/time.js';
import { Content } from '../../model/facts/content.js';
import type { PackedLineage } from '../../model/facts/reports.js';
import type { Cause } from '../../model/feed/cause.js';
import { type ClaimedSources, type RunClaims, sourceKey } from '../../model/lineage/claims.js';
import { wereListed } from '../../store/documents/known-schemas.js';
import { type DatasetSubject, namedColumns } from '../../store/documents/subjects.js';
import type { Step } from '../graph/step.js';
import { ClaimLog } from './claim-log.js';

/** All that one run or dataset event says about the origins of one dataset. */
export interface Origins {
  columnLineage: readonly string[];
  explicitLineage: readonly string[];
  /** The keys of the inputs that are taken to feed the dataset where no `lineage` facet says otherwise. */
  inputs: readonly string[];
  /** The dataset is one of several outputs, so an input may have fed only another. */
  hasSiblings: boolean;
  /** The digest of `columnLineage` as corrected by the run's SQL, which takes its place. */
  reconciled?: string;
  withSql?: readonly string[];
  /** The run's SQL has gaps, and no write to this output was found in it. */
  isUnread?: boolean;
}

export type Claimant = Omit<RunClaims, 'datasets' | 'columns'> & { scope: string };

type LineageSummary = Omit<PackedLineage, 'sorts' | 'edges' | 'targets'> & {
  hasEdges: boolean;
  /** The indexes of the sources that the statement accounts for. */
  described: number[];
};

/** A statement that is forgotten is only read once more. */
const MOST_STATEMENTS = 24;

export async function nameColumns(
  step: Step,
  subject: DatasetSubject,
  spellings: Iterable<string>,
  at: Micros,
  cause: Cause,
): Promise<void> {
  const columns = new Map(namedColumns(subject));
  const earlier = [...spellings].filter((spelling) => !columns.has(spelling) || at < (columns.get(spelling) as Micros));
  if (earlier.length === 0) return;
  for (const spelling of earlier) columns.set(spelling, at);
  subject.columns = [...groupBy(columns.keys(), (spelling) => columns.get(spelling) as Micros)];
  if (await wereListed(step.contents, subject.familiar ?? [], earlier, at)) step.records.put(subject.key, subject);
  else step.changed(subject, 'mention', cause);
}

/** Makes all datasets and columns that a statement names exist from a time. A later repeat costs nothing here. */
async function mentionAll(
  step: Step,
  output: DatasetSubject,
  digest: string,
  at: Micros,
  explicit: boolean,
  cause: Cause,
): Promise<void> {
  const id = explicit ? `!${digest}` : digest;
  const known = output.statements.findLast(([other]) => other === id);
  if (known && at >= known[1]) return;
  if (known) known[1] = at;
  else output.statements = [...output.statements.slice(1 - MOST_STATEMENTS), [id, at]];
  step.records.put(output.key, output);
  const { sources, edges, targets } = await step.contents.get<PackedLineage>(digest);
  const columns = new Map<number, Set<string>>();
  for (const [source, from] of edges) getOrAdd(columns, source, () => new Set()).add(from);
  const names = sources.map((source) => step.naming.resolve('dataset', source));
  await step.records.preload(keysOf(names));
  for (const [index, name] of names.entries()) {
    await nameColumns(step, await step.mentionDataset(name, at, cause, explicit), columns.get(index) ?? [], at, cause);
  }
  await nameColumns(step, output, targets, at, cause);
}

function summaryOf({ sorts, edges, targets: _, ...statement }: PackedLineage): LineageSummary {
  const whole = edges.filter(([source, , , sort]) => !sorts[sort]?.partial && !statement.sources[source]?.gap);
  const described = unique(whole.map(([source]) => source));
  return { ...statement, hasEdges: edges.length > 0, described };
}

export function summaryAt(step: Step, digest: string): Promise<LineageSummary> {
  return step.contents.derived(digest, 'gist', summaryOf);
}

/** The sources whose dataset edges would be missing, assumed or blind without the parse. */
function owedToParse({ sources, described }: LineageSummary, { inputs, hasSiblings }: Origins): (string | undefined)[] {
  return sources
    .filter(
      ({ key = '', parsed }, index) => parsed && (hasSiblings || described.includes(index) || !inputs.includes(key)),
    )
    .map(({ key }) => key);
}

async function claimsOf(step: Step, origins: Origins): Promise<Pick<RunClaims, 'datasets' | 'columns'>> {
  const explicit = origins.explicitLineage.length > 0;
  const implicit = origins.reconciled ? [origins.reconciled] : origins.columnLineage;
  const statements = await mapAll(explicit ? origins.explicitLineage : implicit, async (digest) => ({
    digest,
    ...(await summaryAt(step, digest)),
  }));
  const tied = new Set(statements.flatMap(({ sources }) => sources.map((source) => sourceKey(step.naming, source))));
  const parsed = new Set(statements.flatMap((summary) => owedToParse(summary, origins)));
  const sources: ClaimedSources = [...new Set([...tied, ...(explicit ? [] : origins.inputs)])].sort().map((key) => ({
    key,
    assumed: (origins.hasSiblings && !tied.has(key)) || undefined,
    parsed: parsed.has(key) || undefined,
    gap: (origins.isUnread && !tied.has(key)) || undefined,
  }));
  const onColumns = statements.filter(({ hasEdges, coversColumns }) => coversColumns || hasEdges);
  const claimsDatasets = sources.length > 0 || statements.some(({ coversDatasets }) => coversDatasets);
  return {
    datasets: claimsDatasets ? { values: [step.contents.add(new Content(sources))] } : undefined,
    columns:
      onColumns.length > 0
        ? {
            values: onColumns.map(({ digest }) => digest),
            addsOnly: onColumns.every(({ coversColumns }) => !coversColumns) || undefined,
          }
        : undefined,
  };
}

/** Puts a run's claims in the claim log. Without an entry, it withdraws the claims at that stamp. */
export async function setClaims(
  step: Step,
  output: DatasetSubject,
  scope: string,
  stamp: Stamp,
  entry: RunClaims | undefined,
  cause: Cause,
): Promise<void> {
  const isNew = !output.scopes.includes(scope);
  if (isNew) {
    output.scopes.push(scope);
    step.records.put(output.key, output);
  }
  const change = await (await ClaimLog.open(step, scope, output.key)).set(stamp, entry);
  if (change || isNew || output.sharedScopes?.includes(scope)) {
    step.claimsChanged(output.key, scope, change ?? { since: timeOf(stamp), replaced: [] }, cause);
  }
}

/** Records the claims that follow from the origins. False if there is nothing to claim. */
export async function recordClaims(
  step: Step,
  output: DatasetSubject,
  claimant: Claimant,
  origins: Origins,
  cause: Cause,
): Promise<boolean> {
  const { scope, ...entry } = claimant;
  const at = timeOf(entry.stamp);
  const { columnLineage, reconciled, withSql = [] } = origins;
  for (const digest of reconciled ? difference(columnLineage, withSql) : columnLineage) {
    await mentionAll(step, output, digest, at, false, cause);
  }
  for (const source of reconciled ? (await summaryAt(step, reconciled)).sources : []) {
    const name = { ...step.naming.resolve('dataset', source), key: sourceKey(step.naming, source) };
    await step.mentionDataset(name, at, cause, false);
  }
  for (const digest of origins.explicitLineage) await mentionAll(step, output, digest, at, true, cause);
  const claims = await claimsOf(step, origins);
  if (!claims.datasets && !claims.columns) return false;
  await setClaims(step, output, scope, entry.stamp, { ...entry, ...claims }, cause);
  return true;
}
