import { now } from '../../../src/base/time.js';
import type { Name } from '../../../src/model/facts/reports.js';
import type { FileEntry, FileProblem } from '../../../src/model/files/entries.js';
import { type ReadListing, scanJobOf } from '../jobs/listing.js';
import type { Node } from './artifacts.js';
import { catalogSnapshots, catalogTime } from './catalog.js';
import { type Context, freshnessEvents, projectEvent, testEvents } from './events.js';
import { exposureRecords } from './exposures.js';
import { JobNames, type JobStyle } from './job-names.js';
import { type Build, jobsOf } from './jobs.js';
import { findNamespace, findSettings, type ProfileOptions } from './profile.js';
import type { Environment } from './profile-template.js';
import { Project } from './project.js';
import { readTarget } from './read-target.js';
import { removedJobsOf } from './removed-jobs.js';
import { Renderer } from './templates/renderer.js';
import { testListsOf } from './test-lists.js';
import { Warehouse } from './warehouse.js';
import { warningsOf } from './warnings.js';
import { writingEvents } from './writes.js';

export interface DbtOptions extends ProfileOptions {
  namespace?: string;
  jobNamespace?: string;
  jobNames?: JobStyle;
  environment: Environment;
  /** The names that the server has in a namespace. */
  known?: (kind: 'datasets' | 'jobs', namespace: string) => Promise<string[]>;
  /** The query of a view that `scan` has sent. */
  scannedView?: (view: Name) => Promise<string | undefined>;
  /** Reads the jobs that other manifests listed. Without this, no job is ended. */
  listings?: ReadListing;
  /** Treats every model as built, as it will be after a proposed change. No job is ended, since its rows would stay. */
  isProposal?: boolean;
}

export interface DbtRecords {
  project: Project;
  builds: Build[];
  namespace: string;
  jobNamespace: string;
  /** The warnings and the catalog. They go first, or all SQL would be parsed twice. */
  schemas: FileEntry[];
  /** The events, and a complete snapshot of the exposures. That may be empty, so these are sent with `force`. */
  definitions: FileEntry[];
}

const ASSUMED_BUILD =
  'nothing here says how the project is built, so jobs are named as `dbt-ol build` names them. Choose with --job-names';

/** The events and snapshots that a dbt target folder stands for. */
export async function readDbt(path: string, options: DbtOptions): Promise<DbtRecords> {
  const { environment, jobNames: chosen } = options;
  const target = await readTarget(path);
  const project = new Project(target);
  const namespace = options.namespace ?? (await findNamespace(target, options, environment));
  const jobNamespace = options.jobNamespace ?? (environment.OPENLINEAGE_NAMESPACE || 'dbt');
  const known = chosen ? [] : await options.known?.('jobs', jobNamespace);
  const jobNames = new JobNames(project, chosen, new Set(known));
  // The events are dated just after the catalog, so that the SQL is parsed against its schemas.
  const time = Math.max(target.manifest.metadata.generated_at, (catalogTime(target) ?? 0) + 1);
  const projectJob = environment.OPENLINEAGE_DBT_JOB_NAME || `dbt-run-${project.name}`;
  const testListOf = testListsOf(project, { namespace: jobNamespace, name: projectJob });
  const isWritten = (node: Node): boolean => options.isProposal === true || project.hasRun(node);
  const context: Context = { project, namespace, jobNamespace, jobNames, testListOf, time, isWritten };

  const renderer = new Renderer(project, await findSettings(project, options, environment));
  const tables = (await options.known?.('datasets', namespace)) ?? [];
  const warehouse = new Warehouse(project, namespace, jobNamespace, renderer.session, tables);
  const jobs = await jobsOf(renderer, warehouse, {
    viewOf: async (name) => options.scannedView?.({ namespace, name }),
    hasRoutines: Boolean(await options.listings?.(scanJobOf(namespace, renderer.session.database), now(), false)),
  });
  const writes = writingEvents(context, jobs);
  const listed = writes.map(({ job }) => job);
  const listings = options.isProposal ? undefined : options.listings;
  const removed = await removedJobsOf(context, projectJob, listed, jobs.builds, listings);

  const warnings = [...warningsOf(project, jobs.builds), ...jobs.warnings, ...(jobNames.style ? [] : [ASSUMED_BUILD])];
  const schemas = [
    ...target.problems,
    ...warnings.map((message): FileProblem => ({ kind: 'warning', where: target.manifestPath, message })),
    ...catalogSnapshots(project, namespace),
  ];
  const definitions = [
    ...writes.map(({ record }) => record),
    ...removed.endings,
    // After the endings, so that an upload which is cut short lists the ended jobs for the next one.
    projectEvent(context, projectJob, removed.jobs),
    ...testEvents(context),
    ...freshnessEvents(context),
    ...exposureRecords(context),
  ];
  return { project, builds: jobs.builds, namespace, jobNamespace, schemas, definitions };
}
