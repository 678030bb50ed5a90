// A run for a target other than production speaks only of its own tables, through jobs of its own.
import { indexBy } from '../../../src/base/collections.js';
import { formatTime, type Micros } from '../../../src/base/time.js';
import { type Listing, type NodeTable, tableKey } from '../../../src/model/facts/listings.js';
import { type FileRecord, recordOf } from '../../../src/model/files/entries.js';
import { PRODUCTION } from '../../../src/model/graph/environments.js';
import type { Node } from './artifacts.js';
import { envelope, facets } from './facets.js';
import { type Project, tableName } from './project.js';

/** As the query `dbtEnvironment` answers. */
export interface EnvironmentAnswer {
  name: string;
  sharedTables: readonly string[];
  replaces?: string | null;
}

export function nodeTables(nodes: readonly Node[], namespace: string): NodeTable[] {
  return nodes.map((node) => ({ id: node.unique_id, namespace, name: tableName(node) }));
}

const schemaOf = (table: string): string => table.replace(/[^.]*$/, '');

export class RunEnvironment {
  readonly name: string;
  readonly isProduction: boolean;
  /** The body of `headwater_environment`. Production needs it only where its tables may have been another's before. */
  readonly facet: { name: string } | false;
  private readonly shared: Set<string>;
  /** The schemas in which the run builds tables, and which production does not use. */
  private readonly schemas: Set<string>;

  constructor(
    private readonly project: Project,
    { name, sharedTables }: EnvironmentAnswer = { name: PRODUCTION, sharedTables: [] },
    hasMoved: boolean = false,
  ) {
    this.name = name;
    this.isProduction = name === PRODUCTION;
    this.facet = (hasMoved || !this.isProduction) && { name };
    const ids = new Set(sharedTables);
    this.shared = new Set(
      project.nodes.filter((node) => ids.has(node.unique_id) && !this.isOwnModel(node, ids)).map(tableName),
    );
    const taken = new Set([...this.shared].map(schemaOf));
    this.schemas = new Set(
      project.built.map((node) => schemaOf(tableName(node))).filter((schema) => !taken.has(schema)),
    );
  }

  /** Whether the run may say anything of a table, other than that it reads it. */
  owns(table: string): boolean {
    if (this.isProduction) return true;
    return this.project.tables.has(table) ? !this.shared.has(table) : this.schemas.has(schemaOf(table));
  }

  /** The name that a job or a snapshot's source has in this environment. */
  named(name: string): string {
    return this.isProduction ? name : `${name}@${this.name}`;
  }

  /** A source that names one of the run's own models follows that model. */
  private isOwnModel(node: Node, shared: ReadonlySet<string>): boolean {
    const alike: Node[] = this.project.tables.get(tableName(node)) ?? [];
    return alike.some((other) => other.resource_type !== 'source' && !shared.has(other.unique_id));
  }
}

/** Moves what a former production target left behind, and this run does not have, to that target's own environment. */
export function handOverEvents(
  jobNamespace: string,
  time: Micros,
  former: Listing,
  own: Listing['jobs'],
  name: string,
): FileRecord[] {
  const [jobs, tables] = [
    new Set(own.map((job) => job.name)),
    new Set(own.flatMap(({ outputs }) => outputs.map(tableKey))),
  ];
  const left = former.jobs.filter((job) => !jobs.has(job.name));
  const outputs = indexBy(
    former.jobs.flatMap((job) => (job.builds ? job.outputs : [])),
    tableKey,
  );
  const bodies = { headwater_environment: { name } };
  return [
    ...left.map((job) =>
      recordOf('event', job.of, {
        ...envelope('JobEvent', formatTime(time)),
        job: { namespace: jobNamespace, name: job.name, facets: facets('job', bodies) },
      }),
    ),
    ...[...outputs].flatMap(([key, table]) => {
      const event = {
        ...envelope('DatasetEvent', formatTime(time)),
        dataset: { ...table, facets: facets('dataset', bodies) },
      };
      return tables.has(key) ? [] : recordOf('event', table.name, event);
    }),
  ];
}
