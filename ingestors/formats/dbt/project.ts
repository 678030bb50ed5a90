import { hash } from 'node:crypto';
import { by, groupBy, indexBy, isDefined, type NonEmpty } from '../../../src/base/collections.js';
import { InvalidInput } from '../../../src/base/errors.js';
import { textAt } from '../../../src/base/json.js';
import type { CatalogTable, Manifest, Node, Result } from './artifacts.js';
import type { Target } from './read-target.js';

const BUILT = new Set(['model', 'seed', 'snapshot']);
/** The dbt commands that run SQL. The others write run results too, but have only compiled. */
const EXECUTING = new Set(['build', 'run', 'seed', 'snapshot', 'test', 'retry']);

/** A test that warns or fails has stored its rows all the same. */
const DONE = new Set(['success', 'pass', 'warn', 'fail']);

export function isEphemeral(node: Node): boolean {
  return node.config?.materialized === 'ephemeral';
}

export function cteOf({ alias, name }: Node): string {
  return `__dbt__cte__${alias ?? name}`;
}

export function rawCodeOf({ raw_code, raw_sql }: Node): string {
  return raw_code ?? raw_sql ?? '';
}

export function compiledCodeOf({ compiled_code, compiled_sql }: Node): string | undefined {
  return compiled_code ?? compiled_sql;
}

export function isTable(node: Node): boolean {
  return (BUILT.has(node.resource_type) && !isEphemeral(node)) || node.resource_type === 'source';
}

/** Another project's model is only a stub with no file and no tags. Sending it would erase its real tags. */
function isBuilt(node: Node): boolean {
  return isTable(node) && BUILT.has(node.resource_type) && node.original_file_path !== undefined;
}

/** Qualifies a name with a node's database and schema. An adapter with no databases gives two parts. */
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

/** The artifacts of a target folder, indexed and linked to each other. */
export class Project {
  readonly name: string;
  /** All nodes, sorted by id, since dbt's own order changes from run to run. */
  readonly nodes: Node[];
  /** The models, seeds and snapshots that the project builds as tables or views. */
  readonly built: Node[];
  readonly sources: Node[];
  /** The tests that keep their failing rows in a table or view. */
  readonly testsStoringFailures: Node[];
  /** The nodes that describe each table. A source may be a model too, or another source. */
  readonly tables: Map<string, NonEmpty<Node>>;
  /** The dbt command that wrote the run results. */
  readonly command: string | undefined;
  readonly byId: ReadonlyMap<string, Node>;
  private readonly byName: Map<string, Node[]>;
  private readonly results: Map<string, Result>;

  constructor(readonly target: Target) {
    const { nodes, sources, exposures, metrics, semantic_models, saved_queries, functions, metadata } = target.manifest;
    this.nodes = [nodes, sources, exposures, metrics, semantic_models, saved_queries, functions]
      .flatMap((group) => Object.values(group))
      .sort(by((node) => node.unique_id));
    this.byId = indexBy(this.nodes, (node) => node.unique_id);
    this.built = this.nodes.filter(isBuilt);
    this.sources = this.ofType('source');
    this.byName = groupBy(this.nodes, (node) => node.name);
    this.testsStoringFailures = this.ofType('test').filter((test) => this.storesFailures(test));
    this.tables = groupBy([...this.built, ...this.sources, ...this.testsStoringFailures], tableName);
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

  /** Results count only if the same run wrote the manifest. `dbt parse` and `dbt ls` replace only the manifest. */
  hasRun(node: Node): boolean {
    const [planned, ran] = [this.target.manifest, this.target.runResults].map((one) => one?.metadata.invocation_id);
    return (!planned || !ran || planned === ran) && DONE.has(this.resultOf(node)?.status ?? '');
  }

  /** Resolves the arguments of `ref`, `source` or `function` in the template of the node `asker`. */
  find(kind: string, args: readonly string[], asker: Node, version: string | undefined): Node | undefined {
    const [name = '', holder] = args.toReversed();
    const fits = (node: Node): boolean =>
      (kind === 'ref' ? BUILT.has(node.resource_type) : node.resource_type === kind) &&
      (holder === undefined || holder === (node.source_name ?? node.package_name)) &&
      String(node.version ?? '') === (version ?? String(node.latest_version ?? ''));
    const rank = ({ package_name: own }: Node): number => (own === asker.package_name ? 0 : own === this.name ? 1 : 2);
    return this.byName.get(name)?.filter(fits).sort(by(rank))[0];
  }

  cataloguedTable(name: string): CatalogTable | undefined {
    const nodes: Node[] = this.tables.get(name) ?? [];
    return nodes.map((node) => this.catalogued(node)).find(isDefined);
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

  /** Keeps the nodes that are tables, and replaces each other node with the tables that it reads. */
  tablesBehind(nodes: readonly Node[]): Node[] {
    return nodes.flatMap((node) => (isTable(node) ? [node] : this.tablesReadBy(node)));
  }

  /** `--store-failures` leaves no trace in a later manifest, but the SQL that dbt ran names the table. */
  private storesFailures(test: Node): boolean {
    const { runResults, executedSql } = this.target;
    const ranWithFlag =
      runResults?.args.store_failures && runResults.results.some((one) => one.unique_id === test.unique_id);
    const isNamed = executedSql.get(test.unique_id)?.replace(/["`]/g, '').includes(`${test.schema}.${test.alias}`);
    return Boolean((test.config?.store_failures ?? ranWithFlag) || this.catalogued(test) || isNamed);
  }
}
