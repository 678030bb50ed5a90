// dbt-ol names a job after the dbt command or, with structured logs, by the node's id. So a model has three names.
import { unique } from '../../../src/base/collections.js';
import type { Node } from './artifacts.js';
import { inSchemaOf, type Project } from './project.js';

const STYLES = ['build', 'run', 'logs'] as const;
/** `run` stands for `dbt snapshot` and `dbt test` too. */
export type JobStyle = (typeof STYLES)[number];

// The endings of job names, by resource type. dbt-ol has no job for a seed in these styles, so `.seed` is ours.
const SUFFIXES: Record<string, { build: string; run: string }> = {
  model: { build: '.build.run', run: '' },
  snapshot: { build: '.build.snapshot', run: '.snapshot' },
  seed: { build: '.seed', run: '.seed' },
  test: { build: '.build.test', run: '.test' },
};

function jobName(style: JobStyle, node: Node, table: Node = node): string {
  if (style === 'logs') return node.unique_id;
  const id = table.unique_id.replace(/^(?:model|snapshot|seed)\./, '');
  return inSchemaOf(table, id) + SUFFIXES[node.resource_type]?.[style];
}

/** The jobs of a table's tests, in the styles that have one for each table. */
export function testJobs(table: Node): string[] {
  return (['build', 'run'] as const).map((style) => jobName(style, { ...table, resource_type: 'test' }, table));
}

export function freshnessJob(source: Node): string {
  return `${inSchemaOf(source, source.unique_id)}.freshness`;
}

/** dbt-ol has no job for the table that a test stores its failures in. */
export function failuresJob(test: Node): string {
  return inSchemaOf(test, `${test.package_name}.${test.name}.failures`);
}

/** The prefix of the names of a node's extra jobs, such as those of its hooks. It is the same in every style. */
export function jobPrefixOf(node: Node): string {
  return inSchemaOf(node, node.unique_id.replace(/^\w+\./, ''));
}

function styleOf({ built, command = '' }: Project, known: ReadonlySet<string>): JobStyle | undefined {
  const models = built.filter((node) => node.resource_type === 'model');
  const inUse = STYLES.filter((style) => models.some((node) => known.has(jobName(style, node))));
  const ran = command === 'build' ? command : ['run', 'seed', 'snapshot', 'test'].includes(command) ? 'run' : undefined;
  return inUse.find((style) => style === ran) ?? inUse[0] ?? ran;
}

export class JobNames {
  /** Undefined if nothing says how the project is built. */
  readonly style: JobStyle | undefined;

  /** `known` has the names of the server's jobs. A job that is there keeps its name, in whatever style. */
  constructor(
    project: Project,
    chosen: JobStyle | undefined,
    private readonly known: ReadonlySet<string>,
  ) {
    this.style = chosen ?? styleOf(project, known);
  }

  /** The job names of a node. A test's job is named after `table`, the table that it tests. */
  of(node: Node, table?: Node): string[] {
    const known = unique(STYLES.map((style) => jobName(style, node, table))).filter((name) => this.known.has(name));
    return known.length > 0 ? known : [jobName(this.style ?? 'build', node, table)];
  }
}
