import { hash } from 'node:crypto';
import { by, groupBy, indexBy, isDefined, type NonEmpty } from '../../src/common/collections.js';
import { InvalidInput } from '../../src/errors.js';
import { textAt } from '../../src/facts/json.js';
import type { CatalogTable, Manifest, Node, Result } from './artifacts.js';
import type { Target } from './read-target.js';

const BUILT = new Set(['model', 'seed', 'snapshot']);
/** Other commands give results too, of compiling alone. */
const EXECUTING = new Set(['build', 'run', 'seed', 'snapshot', 'test', 'retry']);

export function isEphemeral(node: Node): boolean {
  return node.config?.materialized === 'ephemeral';
}

export function isTable(node: Node): boolean {
  return (BUILT.has(node.resource_type) && !isEphemeral(node)) || node.resource_type === 'source';
}

/** Another project's model has no file. Its stub has no tags either, and must not speak for that project's job. */
function isBuilt(node: Node): boolean {
  return isTable(node) && BUILT.has(node.resource_type) && node.original_file_path !== undefined;
}

/** Adapters that have no databases give two parts. */
export function inSchemaOf({ database, schema }: Node, name: string): string {
  return [database, schema, name].filter(isDefined).join('.');
}

export function tableName(node: Node): string {
  return inSchemaOf(node, node.identifier ?? node.alias ?? node.name);
}

/** Before dbt 1.6, a manifest gives only the MD5 of its project's name. */
function projectName({ project_name, project_id }: Manifest['metadata'], nodes: readonly Node[]): string | undefined {
  const packages = nodes.map((node) => node.package_name).filter(isDefined);
  return project_name ?? packages.find((name) => hash('md5', name) === project_id) ?? packages[0];
}

/** What a target folder holds, joined up. */
export class Project {
  readonly name: string;
  /** In the order of their ids, which dbt's own order does not keep from run to run. */
  readonly nodes: Node[];
  /** The models, seeds and snapshots that it makes tables of. */
  readonly built: Node[];
  readonly sources: Node[];
  /** The nodes that describe each table. A source may be a model too, or another source. */
  readonly tables: Map<string, NonEmpty<Node>>;
  /** The dbt command that wrote the run results. */
  readonly command: string | undefined;
  private readonly byId: Map<string, Node>;
  private readonly results: Map<string, Result>;

  constructor(readonly target: Target) {
    const { nodes, sources, exposures, metrics, semantic_models, saved_queries, functions, metadata } = target.manifest;
    this.nodes = [nodes, sources, exposures, metrics, semantic_models, saved_queries, functions]
      .flatMap((group) => Object.values(group))
      .sort(by((node) => node.unique_id));
    this.byId = indexBy(this.nodes, (node) => node.unique_id);
    this.built = this.nodes.filter(isBuilt);
    this.sources = this.ofType('source');
    this.tables = groupBy([...this.built, ...this.sources], tableName);
    const name = projectName(metadata, this.nodes);
    if (!name || this.tables.size === 0) {
      throw new InvalidInput(`${target.manifestPath} has no models, seeds, snapshots or sources.`);
    }
    this.name = name;
    this.command = textAt(target.runResults?.args, 'which');
    const results = EXECUTING.has(this.command ?? '') ? target.runResults?.results : undefined;
    this.results = indexBy(results ?? [], (result) => result.unique_id);
  }

  ofType(type: string): Node[] {
    return this.nodes.filter((node) => node.resource_type === type);
  }

  resultOf(node: Node): Result | undefined {
    return this.results.get(node.unique_id);
  }

  catalogued({ unique_id }: Node): CatalogTable | undefined {
    const { catalog } = this.target;
    return catalog?.nodes[unique_id] ?? catalog?.sources[unique_id];
  }

  parentsOf(node: Node): Node[] {
    return (node.depends_on?.nodes ?? []).map((id) => this.byId.get(id)).filter(isDefined);
  }

  /** The nearest tables upstream, past ephemeral models, functions, metrics and the like. */
  tablesReadBy(node: Node): Node[] {
    const reached = new Set(this.parentsOf(node));
    for (const parent of reached) if (!isTable(parent)) for (const next of this.parentsOf(parent)) reached.add(next);
    const tables = indexBy([...reached].filter(isTable), tableName);
    return [...tables.values()].sort(by(tableName));
  }
}
