// Turns a project into job events. Run events would be stored twice, since dbt-ol picks its run ids at random.
import { groupBy, indexBy } from '../../../src/base/collections.js';
import { formatTime, type Micros } from '../../../src/base/time.js';
import type { ListedJob } from '../../../src/model/facts/listings.js';
import type { Name } from '../../../src/model/facts/reports.js';
import { type FileRecord, recordOf } from '../../../src/model/files/entries.js';
import type { Node } from './artifacts.js';
import { type Outcome, outcomesOf } from './assertions.js';
import { documentedFields } from './columns.js';
import { nodeTables, type RunEnvironment } from './environment.js';
import { type DatasetFacets, envelope, facets, type JobFacets } from './facets.js';
import { freshnessAssertion } from './freshness.js';
import { freshnessJob, type JobNames } from './job-names.js';
import { type Project, tableName } from './project.js';
import { declarations, descriptions, misnamedSources } from './tables.js';

export interface Context {
  project: Project;
  namespace: string;
  jobNamespace: string;
  jobNames: JobNames;
  environment: RunEnvironment;
  testListOf: (table: string) => DatasetFacets;
  /** The time of the project's events, which is about that of the manifest. */
  time: Micros;
  /** Whether the node's table counts as written now. */
  isWritten: (node: Node) => boolean;
  /** Whether a table's columns are known without the project's documentation of them. */
  hasSchema: (table: string) => boolean;
}

interface JobEvent {
  name: string;
  type?: string;
  node?: Node;
  sql?: JobFacets['sql'];
  tables?: JobFacets['dbt_tables'];
  listing?: JobFacets['headwater_jobs'];
  /** Set if the event only defines the job, and no table was written. */
  definition?: JobFacets['headwater_definition'];
  inputs?: object[];
  outputs?: object[];
}

export function jobEvent(
  { jobNamespace, environment, time }: Context,
  { name, type, node, sql, tables, listing, definition, inputs = [], outputs = [] }: JobEvent,
): FileRecord {
  const { unique_id, original_file_path, database, schema, alias } = node ?? {};
  const jobFacets = facets('job', {
    jobType: type !== undefined && { jobType: type, integration: 'DBT', processingType: 'BATCH' },
    dbt_node: node && { unique_id, original_file_path, database, schema, alias },
    dbt_tables: tables,
    headwater_definition: definition,
    headwater_environment: !environment.isProduction && environment.facet,
    headwater_jobs: listing,
    sql,
  });
  const job = { namespace: jobNamespace, name: environment.named(name), facets: jobFacets };
  return recordOf('event', unique_id ?? name, { ...envelope('JobEvent', formatTime(time)), job, inputs, outputs });
}

/** A table that the run does not own is only named. */
export function dataset(
  { namespace, environment }: Context,
  name: string,
  bodies: DatasetFacets,
): Name & { facets: object } {
  const own = { ...bodies, headwater_environment: environment.facet };
  return { namespace, name, facets: facets('dataset', environment.owns(name) ? own : {}) };
}

export function ephemeralDataset(context: Context, node: Node): Name & { facets: object } {
  const { tags } = declarations(context.project, [node]);
  const bodies = { tags, datasetType: { datasetType: 'EPHEMERAL' } };
  return dataset({ ...context, namespace: context.jobNamespace }, node.unique_id, bodies);
}

/**
 * The event of the project's own job, which reads the sources and declares their tags and owners. For a table that the
 * catalog lacks, it also lists the documented columns. A partial schema on an input removes nothing and is no drift.
 */
export function projectEvent(
  context: Context,
  name: string,
  jobs: readonly ListedJob[],
  target: string | undefined,
): FileRecord {
  const { project, namespace } = context;
  const tables = [...project.tables].flatMap(([table, nodes]) => {
    const sources = nodes.filter((node) => node.resource_type === 'source');
    const fields = context.hasSchema(table) ? [] : documentedFields(nodes);
    const schema = fields.length > 0 && { fields };
    if (sources.length === 0) return schema ? [dataset(context, table, { schema })] : [];
    return [
      dataset(context, table, {
        ...declarations(project, sources),
        ...descriptions(project, nodes),
        ...context.testListOf(table),
        schema,
      }),
    ];
  });
  const links = misnamedSources(project).map(([alias, table]) =>
    dataset(context, alias, { symlinks: { identifiers: [{ namespace, name: table, type: 'TABLE' }] } }),
  );
  // No event names a table that has left the project, so only this list can end the results of its tests.
  const ids = [...project.tables.values()].flatMap((nodes) => nodes.map((node) => node.unique_id)).sort();
  return jobEvent(context, {
    name,
    type: 'JOB',
    tables: { name: project.name, ids },
    listing: { jobs, target, sources: nodeTables(project.sources, namespace) },
    inputs: [...tables, ...links],
  });
}

export function testEvents(context: Context): FileRecord[] {
  const { project, jobNames } = context;
  const time = project.target.runResults?.metadata.generated_at ?? context.time;
  const quality = (outcomes: readonly Outcome[]): DatasetFacets => ({
    dataQualityAssertions: { assertions: outcomes.map(({ assertion }) => assertion) },
  });
  const owned = outcomesOf(project).filter(({ table }) => context.environment.owns(tableName(table)));
  return [...groupBy(owned, ({ table }) => table)].flatMap(([table, outcomes]) => {
    const named = outcomes.flatMap((outcome) => jobNames.of(outcome.test, table).map((name) => ({ ...outcome, name })));
    const input = dataset(context, tableName(table), quality(outcomes));
    return [...groupBy(named, ({ name }) => name)].map(([name, own]) => {
      const node = name === own[0].test.unique_id ? own[0].test : table;
      const inputs = [{ ...input, inputFacets: facets('dataset', quality(own)) }];
      return jobEvent({ ...context, time }, { name, type: 'TEST', node, inputs });
    });
  });
}

export function freshnessEvents(context: Context): FileRecord[] {
  const { sources, target } = context.project;
  const results = indexBy(target.freshness?.results ?? [], (result) => result.unique_id);
  const time = target.freshness?.metadata.generated_at ?? context.time;
  return sources.flatMap((node) => {
    const result = results.get(node.unique_id);
    if (!result || result.status === 'skipped' || !context.environment.owns(tableName(node))) return [];
    const input = dataset(context, tableName(node), {
      dataQualityAssertions: { assertions: [freshnessAssertion(node, result)] },
    });
    return jobEvent({ ...context, time }, { name: freshnessJob(node), type: 'TEST', node, inputs: [input] });
  });
}
