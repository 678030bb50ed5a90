import { builtTables, isAlike } from '../../../src/model/facts/listings.js';
import type { FileEntry } from '../../../src/model/files/entries.js';
import { PRODUCTION } from '../../../src/model/graph/environments.js';
import { newestListing } from '../jobs/listing.js';
import { catalogSnapshots } from './catalog.js';
import { handOverEvents, nodeTables, RunEnvironment } from './environment.js';
import { type DbtOptions, environmentOf, openRun } from './open.js';
import type { Project } from './project.js';
import { recordsOf, timeOf } from './records.js';

export type { DbtOptions };

export interface DbtRecords {
  project: Project;
  namespace: string;
  jobNamespace: string;
  environment: string;
  /** The warnings and the catalog. They go first, or all SQL would be parsed twice. */
  schemas: FileEntry[];
  /** The events, and a complete snapshot of the exposures. That may be empty, so these are sent with `force`. */
  definitions: FileEntry[];
}

/** The events and snapshots that a dbt target folder stands for. */
export async function readDbt(path: string, options: DbtOptions): Promise<DbtRecords> {
  const run = await openRun(path, options);
  const { project, namespace, job } = run;
  const answer = await environmentOf(run, options);
  const former = answer?.name === PRODUCTION ? await newestListing(options.listings, job) : undefined;
  const hasMoved = former !== undefined && !isAlike(nodeTables(project.built, namespace), builtTables(former.jobs));
  const environment = new RunEnvironment(project, answer, hasMoved);
  // Production must outrank the target that stood in for it, even if that was compiled later.
  const time = Math.max(timeOf(project), answer?.replaces && former ? former.at + 1 : 0);
  const { warnings, writes, others } = await recordsOf(run, {
    ...options,
    time,
    runsIn: environment,
    isWritten: (node) => project.hasRun(node),
  });
  const listed = writes.map((write) => write.job);
  const handedOver =
    answer?.replaces && former ? handOverEvents(job.namespace, time, former, listed, answer.replaces) : [];
  const schemas = [...warnings, ...catalogSnapshots(project, namespace, environment)];
  const definitions = [...writes.map(({ record }) => record), ...handedOver, ...others];
  return { project, namespace, jobNamespace: job.namespace, environment: environment.name, schemas, definitions };
}
