// A project as job events. They are not runs: dbt-ol draws its run ids at random, so a run of ours would be a twin.
import { groupBy, indexBy } from '../../src/common/collections.js';
import { formatTime, type Micros } from '../../src/common/time.js';
import type { Name } from '../../src/facts/reports.js';
import { type FileRecord, recordOf } from '../files/entries.js';
import type { Node } from './artifacts.js';
import { type Outcome, outcomesOf } from './assertions.js';
import { documentedFields } from './columns.js';
import { type DatasetFacets, envelope, facets, type JobFacets } from './facets.js';
import { freshnessAssertion } from './freshness.js';
import { freshnessJob, type JobNames } from './job-names.js';
import { metaOwnersOf } from './labels.js';
import { materialization } from './materialization.js';
import { type Project, tableName } from './project.js';
import { sqlOf } from './sql.js';
import { catalogEntry, declarations, descriptions, misnamedSources } from './tables.js';

export interface Context {
  project: Project;
  namespace: string;
  jobNamespace: string;
  jobNames: JobNames;
  rosterOf: (table: string) => DatasetFacets;
  /** When the project was as the manifest has it. */
  time: Micros;
}

interface JobEvent {
  name: string;
  type: string;
  node?: Node;
  sql?: JobFacets['sql'];
  tables?: JobFacets['dbt_tables'];
  inputs: object[];
  outputs?: object[];
}

function jobEvent(
  { jobNamespace, time }: Context,
  { name, type, node, sql, tables, inputs, outputs = [] }: JobEvent,
): FileRecord {
  const { unique_id, original_file_path, database, schema, alias } = node ?? {};
  const jobFacets = facets('job', {
    jobType: { jobType: type, integration: 'DBT', processingType: 'BATCH' },
    dbt_node: node && { unique_id, original_file_path, database, schema, alias },
    dbt_tables: tables,
    sql,
  });
  const job = { namespace: jobNamespace, name, facets: jobFacets };
  return recordOf('event', unique_id ?? name, { ...envelope('JobEvent', formatTime(time)), job, inputs, outputs });
}

function dataset({ namespace }: Context, name: string, bodies: DatasetFacets): Name & { facets: object } {
  return { namespace, name, facets: facets('dataset', bodies) };
}

/** Each model, seed and snapshot. Its own job declares its tags and owners. */
export function buildEvents(context: Context): FileRecord[] {
  const { project, jobNames } = context;
  const dialect = project.target.manifest.metadata.adapter_type;
  return project.built.flatMap((node) => {
    const [table, sql] = [tableName(node), sqlOf(project, node)];
    // dbt-ol declares the owners of a job's inputs too, and never takes the last one back.
    const inputs = project
      .tablesReadBy(node)
      .map((input) =>
        dataset(context, tableName(input), { ownership: metaOwnersOf(input).length === 0 && { owners: [] } }),
      );
    const described = descriptions(project, project.tables.get(table) ?? [node]);
    const event = {
      type: node.resource_type.toUpperCase(),
      node,
      sql: 'query' in sql && { query: sql.query, dialect },
      inputs,
      outputs: [
        dataset(context, table, {
          ...declarations(project, [node]),
          ...described,
          ...materialization(project, node),
          ...context.rosterOf(table),
        }),
      ],
    };
    return jobNames.of(node).map((name) => jobEvent(context, { ...event, name }));
  });
}

/**
 * The job of the whole project reads its sources, and declares their tags and owners. Where the catalog lacks a table, it
 * also gives the documented columns: as an input's, a partial list removes nothing and is no drift.
 */
export function projectEvent(context: Context, name: string): FileRecord {
  const { project, namespace } = context;
  const tables = [...project.tables].flatMap(([table, nodes]) => {
    const sources = nodes.filter((node) => node.resource_type === 'source');
    const fields = catalogEntry(project, nodes) ? [] : documentedFields(nodes);
    const schema = fields.length > 0 && { fields };
    if (sources.length === 0) return schema ? [dataset(context, table, { schema })] : [];
    return [
      dataset(context, table, {
        ...declarations(project, sources),
        ...descriptions(project, nodes),
        ...context.rosterOf(table),
        schema,
      }),
    ];
  });
  const links = misnamedSources(project).map(([alias, table]) =>
    dataset(context, alias, { symlinks: { identifiers: [{ namespace, name: table, type: 'TABLE' }] } }),
  );
  // No event names a table that has left the project, so only this list can end the results of its tests.
  const ids = [...project.tables.values()].flatMap((nodes) => nodes.map((node) => node.unique_id)).sort();
  return jobEvent(context, { name, type: 'JOB', tables: { name: project.name, ids }, inputs: [...tables, ...links] });
}

export function testEvents(context: Context): FileRecord[] {
  const { project, jobNames } = context;
  const time = project.target.runResults?.metadata.generated_at ?? context.time;
  const quality = (outcomes: readonly Outcome[]): DatasetFacets => ({
    dataQualityAssertions: { assertions: outcomes.map(({ assertion }) => assertion) },
  });
  return [...groupBy(outcomesOf(project), ({ table }) => table)].flatMap(([table, outcomes]) => {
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
    if (!result || result.status === 'skipped') return [];
    const input = dataset(context, tableName(node), {
      dataQualityAssertions: { assertions: [freshnessAssertion(node, result)] },
    });
    return jobEvent({ ...context, time }, { name: freshnessJob(node), type: 'TEST', node, inputs: [input] });
  });
}
