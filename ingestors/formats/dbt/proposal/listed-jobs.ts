// What a proposal says of the jobs that production lists.
import { groupBy } from '../../../../src/base/collections.js';
import { formatTime, type Micros } from '../../../../src/base/time.js';
import { builtTables, type ListedJob, type Listing, tableKey } from '../../../../src/model/facts/listings.js';
import { type FileEntry, recordOf } from '../../../../src/model/files/entries.js';
import type { Node } from '../artifacts.js';
import { envelope, facets } from '../facets.js';
import type { DbtRun } from '../open.js';
import { compiledCodeOf } from '../project.js';
import type { Write } from '../writes.js';

/** dbt drops no table whose model has gone. But the table is never filled again, which harms its readers as much. */
export function dropsOf(
  { project, namespace }: DbtRun,
  listing: Listing | undefined,
  writes: readonly Write[],
  time: Micros,
): FileEntry[] {
  const written = new Set(writes.flatMap(({ job }) => job.outputs.map(tableKey)));
  const bodies = facets('dataset', { lifecycleStateChange: { lifecycleStateChange: 'DROP' } });
  return builtTables(listing?.jobs ?? []).flatMap(({ id, ...table }) => {
    const isKept = table.namespace !== namespace || project.tables.has(table.name) || written.has(tableKey(table));
    const event = { ...envelope('DatasetEvent', formatTime(time)), dataset: { ...table, facets: bodies } };
    return isKept || project.byId.get(id)?.resource_type === 'test' ? [] : recordOf('event', id, event);
  });
}

/** Production's jobs of those nodes that run their compiled SQL and nothing else. */
export function plainJobsOf(nodes: ReadonlySet<Node>, listing: Listing | undefined): ListedJob[] {
  const byNode = groupBy(listing?.jobs ?? [], ({ of }) => of);
  return [...nodes].flatMap(({ unique_id, config }) => {
    const jobs: ListedJob[] = byNode.get(unique_id) ?? [];
    const hasMore = config?.sql_header || config?.['pre-hook']?.length || config?.['post-hook']?.length;
    return !hasMore && jobs.every(({ builds }) => builds) ? jobs : [];
  });
}

/** The least that says of a job that it is still there. With its SQL, approving the check certifies that too. */
export function keptJobEvent(
  { project, job: { namespace } }: DbtRun,
  { name, of, outputs }: ListedJob,
  time: Micros,
): FileEntry {
  const query = compiledCodeOf(project.byId.get(of) as Node);
  const job = { namespace, name, facets: facets('job', { sql: query !== undefined && { query } }) };
  return recordOf('event', of, { ...envelope('JobEvent', formatTime(time)), job, outputs });
}
