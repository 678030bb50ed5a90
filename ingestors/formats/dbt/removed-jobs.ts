// Ends the jobs that a project had in an earlier manifest, or that it lacks in a later one which arrived first.
import { indexBy, isDefined } from '../../../src/base/collections.js';
import type { Micros } from '../../../src/base/time.js';
import {
  builtTables,
  isAlike,
  type ListedJob,
  type Listing,
  MOST_LISTINGS,
  tableKey,
} from '../../../src/model/facts/listings.js';
import type { Name } from '../../../src/model/facts/reports.js';
import type { FileRecord } from '../../../src/model/files/entries.js';
import type { ReadListing } from '../jobs/listing.js';
import { type Context, ephemeralDataset, jobEvent } from './events.js';
import { facets } from './facets.js';
import type { Build } from './jobs.js';

async function nearest(
  read: ReadListing,
  job: Name,
  own: ListedJob[],
  time: Micros,
  later: boolean,
): Promise<Listing | undefined> {
  let listing = await read(job, time, later);
  for (let count = 1; listing && !isAlike(builtTables(own), builtTables(listing.jobs)); count++) {
    listing = count < MOST_LISTINGS ? await read(job, listing.at, later) : undefined;
  }
  return listing;
}

/** The event that ends a job. The tags that the job declared stay, unless another job now builds the table. */
function ending(context: Context, job: ListedJob, { at, jobs }: Pick<Listing, 'at' | 'jobs'>): FileRecord {
  const { project } = context;
  const built = new Set(jobs.flatMap(({ builds, outputs }) => (builds ? outputs.map(tableKey) : [])));
  const outputs = job.outputs.map((table) => {
    const isTaken = built.has(tableKey(table));
    const bodies = {
      // A view goes on showing the rows of its sources.
      lineage: (isTaken || !job.isView) && { inputs: [] },
      ...(job.builds && { dbt_left: { project: project.name, id: job.of } }),
      ...(job.builds && isTaken && { tags: { tags: [] }, ownership: { owners: [] } }),
    };
    return { ...table, facets: facets('dataset', bodies) };
  });
  // An ephemeral model that is still there may have lost its tags.
  const inputs = [project.byId.get(job.ephemeral ?? '')]
    .filter(isDefined)
    .map((node) => ephemeralDataset(context, node));
  return jobEvent({ ...context, time: at }, { name: job.name, definition: { ended: true }, inputs, outputs });
}

/** The jobs to list, which include any that this manifest does not rule out, and the events that end the others. */
export async function removedJobsOf(
  context: Context,
  projectJob: string,
  own: ListedJob[],
  builds: readonly Build[],
  read: ReadListing | undefined,
): Promise<{ jobs: ListedJob[]; endings: FileRecord[] }> {
  if (!read) return { jobs: own, endings: [] };
  const { project, jobNamespace: namespace, time } = context;
  const [earlier, later] = await Promise.all(
    [false, true].map((side) =>
      nearest(read, { namespace, name: context.environment.named(projectJob) }, own, time, side),
    ),
  );
  const missingFrom = (jobs: readonly ListedJob[], among: readonly ListedJob[]): ListedJob[] => {
    const names = new Set(among.map(({ name }) => name));
    return jobs.filter(({ name }) => !names.has(name));
  };
  const tables = new Map(
    own.flatMap((job) => (job.builds ? [[job.of, job.outputs.map(tableKey).join()] as const] : [])),
  );
  const unread = new Set(
    builds.flatMap(({ node, lacking }) => (lacking === 'unbuilt' || lacking === 'uncompiled' ? node.unique_id : [])),
  );
  const mayStand = ({ of, builds: isOwn, outputs }: ListedJob): boolean => {
    // A test may have stored its failures only because of a flag, so its job stays unless its config forbids that.
    if (!tables.has(of)) {
      return project.byId.get(of)?.resource_type === 'test' && project.byId.get(of)?.config?.store_failures !== false;
    }
    return tables.get(of) === outputs.map(tableKey).join() && (isOwn === true || unread.has(of));
  };
  const missing = missingFrom(earlier?.jobs ?? [], own);
  const before = indexBy(earlier?.jobs ?? [], ({ name }) => name);
  // A model that this run has no SQL for is still what the earlier SQL made.
  const withDigests = (job: ListedJob): ListedJob => {
    const { code, sql } = before.get(job.name) ?? {};
    return job.builds && unread.has(job.of) ? { ...job, code, sql } : job;
  };
  const jobs = [...own.map(withDigests), ...missing.filter(mayStand)];
  const endings = [
    ...missing.filter((job) => !mayStand(job)).map((job) => ending(context, job, { at: time, jobs })),
    ...(later ? missingFrom(jobs, later.jobs).map((job) => ending(context, job, later)) : []),
  ];
  return { jobs, endings };
}
