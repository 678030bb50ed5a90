import type { Entry, FileProblem } from '../files/entries.js';
import { catalogSnapshots, catalogTime } from './catalog.js';
import { buildEvents, type Context, freshnessEvents, projectEvent, testEvents } from './events.js';
import { exposureRecords } from './exposures.js';
import { JobNames, type JobStyle } from './job-names.js';
import { findNamespace, type ProfileOptions } from './profile.js';
import { Project } from './project.js';
import { readTarget } from './read-target.js';
import type { Environment } from './render.js';
import { rostersOf } from './rosters.js';
import { warningsOf } from './warnings.js';

export interface DbtOptions extends ProfileOptions {
  namespace?: string;
  jobNamespace?: string;
  jobNames?: JobStyle;
  environment: Environment;
  /** The names of the jobs that the server has in a namespace. */
  knownJobs?: (jobNamespace: string) => Promise<string[]>;
}

export interface DbtRecords {
  project: Project;
  namespace: string;
  jobNamespace: string;
  /** The warnings and the catalog. They go first, or all SQL would be parsed twice. */
  schemas: Entry[];
  /** The list of exposures among them may be empty, so it needs force. */
  definitions: Entry[];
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
  const known = chosen ? [] : await options.knownJobs?.(jobNamespace);
  const jobNames = new JobNames(project, chosen, new Set(known));
  // Just after the catalog, so that the SQL is parsed against its schemas.
  const time = Math.max(target.manifest.metadata.generated_at, (catalogTime(target) ?? 0) + 1);
  const projectJob = environment.OPENLINEAGE_DBT_JOB_NAME || `dbt-run-${project.name}`;
  const rosterOf = rostersOf(project, { namespace: jobNamespace, name: projectJob });
  const context: Context = { project, namespace, jobNamespace, jobNames, rosterOf, time };

  const warnings = [...warningsOf(project), ...(jobNames.style ? [] : [ASSUMED_BUILD])];
  const schemas = [
    ...target.problems,
    ...warnings.map((message): FileProblem => ({ kind: 'warning', where: target.manifestPath, message })),
    ...catalogSnapshots(project, namespace),
  ];
  const definitions = [
    projectEvent(context, projectJob),
    ...buildEvents(context),
    ...testEvents(context),
    ...freshnessEvents(context),
    ...exposureRecords(context),
  ];
  return { project, namespace, jobNamespace, schemas, definitions };
}
