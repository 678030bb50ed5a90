// The events of the jobs that write tables.
import { unique } from '../../../src/base/collections.js';
import { textAt } from '../../../src/base/json.js';
import type { ListedJob } from '../../../src/model/facts/listings.js';
import type { FileRecord } from '../../../src/model/files/entries.js';
import { namesOf } from '../jobs/listing.js';
import type { Node } from './artifacts.js';
import { type Context, dataset, ephemeralDataset, jobEvent } from './events.js';
import type { HookJob } from './hooks/job.js';
import { failuresJob, jobPrefixOf } from './job-names.js';
import type { Build, Jobs } from './jobs.js';
import { metaOwnersOf } from './labels.js';
import { buildOf, materialization } from './materialization.js';
import { tableName } from './project.js';
import { declarations, descriptions } from './tables.js';

export interface Write {
  record: FileRecord;
  job: ListedJob;
  isHook?: boolean;
}

/** A model's own job declares its tags and owners. A test's tags only select it, so its table gets none of them. */
function ofBuild(context: Context, { node, sql, inputs, others, digests }: Build): Write[] {
  const { project, namespace, jobNames } = context;
  const [table, isTest] = [tableName(node), node.resource_type === 'test'];
  const described = descriptions(project, project.tables.get(table) ?? [node]);
  const isView = textAt(described.datasetType, 'datasetType') === 'VIEW' || undefined;
  const listed = { of: node.unique_id, outputs: [{ namespace, name: table }], isView };
  // dbt-ol declares owners on a job's inputs too and never withdraws the last, so an empty list is sent for it.
  const read = (input: Node): object =>
    dataset(context, tableName(input), { ownership: metaOwnersOf(input).length === 0 && { owners: [] } });
  const own = {
    type: isTest ? 'TEST' : node.resource_type.toUpperCase(),
    node,
    sql,
    definition: !context.isWritten(node) && {},
    inputs: inputs.map(read),
    outputs: [
      dataset(context, table, {
        ...(!isTest && declarations(project, [node])),
        ...described,
        ...materialization(project, node),
        ...context.testListOf(table),
      }),
    ],
  };
  return [
    ...(isTest ? [failuresJob(node)] : jobNames.of(node)).map((name) => ({
      record: jobEvent(context, { ...own, name }),
      job: { name, ...listed, builds: true, ...digests },
    })),
    ...others.map(({ suffix, ephemeral, ...other }) => {
      const name = jobPrefixOf(node) + suffix;
      const tables = other.inputs.map((input) => dataset(context, tableName(input), {}));
      const event = {
        ...own,
        name,
        sql: other.sql ?? { _deleted: true },
        definition: {},
        inputs: ephemeral ? [ephemeralDataset(context, ephemeral)] : tables,
        outputs: listed.outputs,
      };
      return { record: jobEvent(context, event), job: { name, ...listed, ephemeral: ephemeral?.unique_id } };
    }),
  ];
}

function ofHook(context: Context, { node, name, sql, inputs, outputs, isCertain = false }: HookJob): Write {
  const isWritten = isCertain && context.isWritten(node);
  const written = namesOf(outputs).map((table) =>
    dataset({ ...context, namespace: table.namespace }, table.name, {
      dbt_build: isWritten && buildOf(context.project, node),
    }),
  );
  const event = {
    name,
    type: 'HOOK',
    node,
    sql: sql ?? { _deleted: true },
    definition: !isWritten && {},
    inputs: namesOf(inputs),
    outputs: written,
  };
  return {
    record: jobEvent(context, event),
    job: { name, of: node.unique_id, outputs: namesOf(outputs) },
    isHook: true,
  };
}

/** The events, and the names of the tables for which there are none, since they are production's and the run is not. */
export function writingEvents(context: Context, { builds, hooks }: Jobs): { writes: Write[]; skipped: string[] } {
  const { environment } = context;
  const followed = hooks.filter(({ writesUnlisted }) => environment.isProduction || !writesUnlisted);
  const all = [...builds.flatMap((build) => ofBuild(context, build)), ...followed.map((hook) => ofHook(context, hook))];
  const foreignTo = ({ job }: Write): string[] =>
    job.outputs.flatMap(({ name }) => (environment.owns(name) ? [] : name));
  return { writes: all.filter((write) => foreignTo(write).length === 0), skipped: unique(all.flatMap(foreignTo)) };
}
