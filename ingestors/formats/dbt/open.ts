// Reads a target folder, and finds out where and for which target dbt ran.
import type { NodeTable } from '../../../src/model/facts/listings.js';
import type { Name } from '../../../src/model/facts/reports.js';
import type { ReadListing } from '../jobs/listing.js';
import { type EnvironmentAnswer, nodeTables } from './environment.js';
import type { JobStyle } from './job-names.js';
import { findNamespace, findSettings, type ProfileOptions, type RunSettings } from './profile.js';
import type { Environment } from './profile-template.js';
import { Project } from './project.js';
import { readTarget } from './read-target.js';

export interface DbtOptions extends ProfileOptions {
  namespace?: string;
  jobNamespace?: string;
  jobNames?: JobStyle;
  /** The environment of the run, where its target's name does not tell. */
  runEnvironment?: string;
  environment: Environment;
  /** The names that the server has in a namespace. */
  known?: (kind: 'datasets' | 'jobs', namespace: string) => Promise<string[]>;
  /** The SQL that the server has of a job. */
  sqlOf?: (job: Name) => Promise<string | undefined>;
  /** Reads the jobs that other manifests listed. Without this, no job is ended. */
  listings?: ReadListing;
  /** Asks the server which environment a target is. Without this, every run is production's. */
  environmentOf?: (run: {
    project: string;
    job: Name;
    target?: string;
    environment?: string;
    tables: NodeTable[];
  }) => Promise<EnvironmentAnswer>;
}

export interface DbtRun {
  project: Project;
  settings: RunSettings;
  /** The warehouse. */
  namespace: string;
  /** The project's own job, as production names it. All other jobs are in its namespace. */
  job: Name;
}

export async function openRun(path: string, options: DbtOptions): Promise<DbtRun> {
  const { environment: variables } = options;
  const project = new Project(await readTarget(path));
  return {
    project,
    namespace: options.namespace ?? (await findNamespace(project.target, options, variables)),
    settings: await findSettings(project, options, variables),
    job: {
      namespace: options.jobNamespace ?? (variables.OPENLINEAGE_NAMESPACE || 'dbt'),
      name: variables.OPENLINEAGE_DBT_JOB_NAME || `dbt-run-${project.name}`,
    },
  };
}

export async function environmentOf(
  { project, settings, namespace, job }: DbtRun,
  options: DbtOptions,
): Promise<EnvironmentAnswer | undefined> {
  const tables = nodeTables([...project.tables.values()].flat(), namespace);
  return options.environmentOf?.({
    project: project.name,
    job,
    target: settings.target.name,
    environment: options.runEnvironment,
    tables,
  });
}
