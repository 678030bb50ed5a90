// The jobs that write tables: each node's own, and those for what its compiled SQL does not show.
import { flatMapAll, getOrAdd, groupBy, indexBy, isDefined, unique } from '../../../src/base/collections.js';
import type { ListedJob } from '../../../src/model/facts/listings.js';
import type { Name } from '../../../src/model/facts/reports.js';
import type { SqlContext, SqlRoutine } from '../../../src/model/facts/sql.js';
import { analyse } from '../../sql/analyse.js';
import { copyEvent, throughViews } from '../jobs/copies.js';
import { calledBy, lastPartOf } from '../jobs/scripts.js';
import type { Node } from './artifacts.js';
import { branchesOf } from './branches.js';
import { Digests, sqlDigest } from './digests.js';
import { ephemeralsOf, type Substitution } from './ephemerals.js';
import { ProjectHooks } from './hooks/index.js';
import { type HookJob, hookJobOf } from './hooks/job.js';
import { type Project, rawCodeOf, tableName } from './project.js';
import { routinesOf } from './routines.js';
import { historyOf, type NoSql, sqlOf } from './sql.js';
import { mentions, wordsIn } from '../../sql/syntax/mentions.js';
import { compactSql, namesTable, withoutLastSemicolon } from './sql-text.js';
import type { Renderer } from './templates/renderer.js';
import type { Warehouse } from './warehouse.js';

export interface SqlFacet {
  query: string;
  dialect: string | undefined;
  headwater?: SqlContext;
}

export interface Query {
  sql?: SqlFacet;
  inputs: Node[];
}

/** How one table is made. */
export interface Build extends Query {
  node: Node;
  lacking?: NoSql;
  /** Absent if the table stays as older SQL made it. */
  digests?: Pick<ListedJob, 'code' | 'sql'>;
  /** Further queries for the table, such as other branches. Each gets a job whose name ends in `suffix`. */
  others: (Query & { suffix: string; ephemeral?: Node })[];
}

export interface Jobs {
  builds: Build[];
  hooks: HookJob[];
  warnings: string[];
}

/** What `scan` has told the server of the warehouse. */
interface Scanned {
  /** The query of a view. */
  viewOf: (name: string) => Promise<string | undefined>;
  hasRoutines: boolean;
}

class Builder {
  readonly warnings: string[] = [];
  readonly routines: SqlRoutine[];
  private readonly routinesByName: Map<string, SqlRoutine[]>;
  private readonly project: Project;
  private readonly digests: Digests;

  constructor(
    private readonly renderer: Renderer,
    private readonly warehouse: Warehouse,
    private readonly hooks: ProjectHooks,
    private readonly substitute: (sql: string) => Substitution[],
    private readonly scanned: Scanned,
  ) {
    this.project = renderer.shared.project;
    this.digests = new Digests(renderer);
    this.routines = routinesOf(renderer, warehouse, hooks.statements);
    this.routinesByName = groupBy(this.routines, ({ name }) => lastPartOf(name));
  }

  build(node: Node): Build {
    const found = sqlOf(this.renderer, node);
    const ofHooks = this.project.tablesBehind(this.hooks.namedBy(node));
    if ('lacking' in found) {
      const words = wordsIn(rawCodeOf(node));
      const inputs = this.project
        .tablesReadBy(node)
        .filter((table) => !ofHooks.includes(table) || mentions(words, table.name));
      const isBuilt = found.lacking === 'seed' || found.lacking === 'python';
      const digests = isBuilt ? { code: this.digests.code(node) } : undefined;
      return { node, lacking: found.lacking, digests, inputs, others: [] };
    }
    const branches = branchesOf(this.renderer, node, found.query);
    const elsewhere = [...ofHooks, ...this.project.tablesBehind(branches.named)];
    const queries = [found.query, ...branches.others];
    const suffixOf = (at: number): string => (at === 0 ? '' : `.branch${at > 1 ? at : ''}`);
    if (branches.others.includes(undefined)) {
      this.warnings.push(
        `a branch of is_incremental() in ${node.name} could not be rendered, so tags are possible on all its columns`,
      );
    }
    const others = queries.flatMap((query, at) => [
      ...(at > 0 ? [{ ...this.queryOf(node, query, elsewhere), suffix: suffixOf(at) }] : []),
      ...this.substitute(query ?? '').map(({ ephemeral, sql, table }) => ({
        sql: this.facetOf(node, sql, [table]),
        // The server finds the tables in the SQL. If they were listed, those that only the CTE reads would be blind.
        inputs: [],
        suffix: `${suffixOf(at)}.from.${ephemeral.unique_id.replace(/^\w+\./, '')}`,
        ephemeral,
      })),
    ]);
    const digests = { code: this.digests.code(node), sql: sqlDigest(found.query) };
    const own = { ...this.queryOf(node, found.query, elsewhere), digests };
    if (node.resource_type !== 'snapshot') return { node, ...own, others };
    // The history columns get a job of their own, since each run of dbt-ol resets the snapshot's job to the bare query.
    const sql = this.facetOf(node, historyOf(found.query, node, this.warehouse.dialect.name));
    return { node, ...own, others: [...others, { sql, inputs: [], suffix: '.history' }] };
  }

  private facetOf(node: Node, query: string, tables?: SqlContext['tables']): SqlFacet {
    const header = node.config?.sql_header?.trim();
    const script = `${this.hooks.preludeOf(node)}${header ? `${withoutLastSemicolon(header)}\n;\n` : ''}${query}`;
    const { defaults, dialect } = this.warehouse;
    const routines = calledBy(script, this.routinesByName);
    // Other engines get no defaults, since a profile may spell their names in another case than they are stored in.
    const headwater = {
      defaults: dialect.oneDatabase ? defaults : undefined,
      routines: routines.length > 0 ? routines : undefined,
      tables,
    };
    return {
      query: script,
      dialect: this.project.target.manifest.metadata.adapter_type,
      headwater: Object.values(headwater).some(isDefined) ? headwater : undefined,
    };
  }

  /**
   * A listed input that the SQL does not read gets a blind edge. So a dependency that the SQL does not name is left out
   * if a hook or another branch uses it, or if the model has no macro query or unknown function that could read it.
   */
  private queryOf(node: Node, query: string | undefined, elsewhere: readonly Node[]): Query {
    const all = this.project.tablesReadBy(node);
    if (query === undefined) return { inputs: all };
    const sql = this.facetOf(node, query);
    const words = wordsIn(
      [sql.query, ...(sql.headwater?.routines ?? []).map((one) => one.definition)].map(compactSql).join(' '),
    );
    const isOwn = (table: Node): boolean => elsewhere.includes(table) || this.project.parentsOf(node).includes(table);
    const unnamed = all.filter((table) => isOwn(table) && !namesTable(words, table));
    const mayRead = unnamed.some((table) => !elsewhere.includes(table)) && this.readsUnseen(node, sql);
    return { sql, inputs: all.filter((table) => !unnamed.includes(table) || (mayRead && !elsewhere.includes(table))) };
  }

  private readsUnseen(node: Node, { query, dialect, headwater }: SqlFacet): boolean {
    if (this.renderer.shared.macros.mayQuery(rawCodeOf(node))) return true;
    const table: Name = { namespace: this.warehouse.namespace, name: tableName(node) };
    const tables = [{ ...table, written: true }];
    const { calls = [], outputs } = analyse({ ...headwater, sql: query, dialect, tables });
    return (calls.length > 0 && !this.scanned.hasRoutines) || outputs.length === 0;
  }
}

/** A hook that writes to a view writes to the table under it. */
async function underViews(
  warehouse: Warehouse,
  hooks: readonly HookJob[],
  builds: readonly Build[],
  scanned: Scanned,
): Promise<HookJob[]> {
  const { namespace, jobNamespace, dialect } = warehouse;
  const own = indexBy(builds, ({ node }) => tableName(node));
  const asked = new Map<string, Promise<string | undefined>>();
  const viewOf = async (name: string): Promise<string | undefined> => {
    const build = own.get(name);
    if (!build) return getOrAdd(asked, name, () => scanned.viewOf(name));
    return build.node.config?.materialized === 'view' ? build.sql?.query : undefined;
  };
  return flatMapAll(hooks, async ({ node, name: job, outputs, isCertain }) => {
    const written = isCertain ? outputs.map(({ name }) => name) : [];
    const copies = await throughViews(
      written,
      { namespace, dialect: dialect.name, columnsOf: (name) => warehouse.columnsOfTable(name) },
      viewOf,
    );
    return copies.map((copy) => {
      const name = { namespace: jobNamespace, name: `${copy.to}:through:${job}` };
      return hookJobOf(node, copyEvent(name, namespace, dialect.name, copy));
    });
  });
}

/** The nodes in `leftOut` get no jobs. */
export async function jobsOf(
  renderer: Renderer,
  warehouse: Warehouse,
  scanned: Scanned,
  leftOut: ReadonlySet<Node>,
): Promise<Jobs> {
  const { project } = renderer.shared;
  const [built, tests] = [project.built, project.testsStoringFailures].map((nodes) =>
    nodes.filter((node) => !leftOut.has(node)),
  ) as [Node[], Node[]];
  const hooks = new ProjectHooks(renderer, warehouse, built);
  const builder = new Builder(renderer, warehouse, hooks, await ephemeralsOf(project, warehouse), scanned);
  const builds = [...built, ...tests].map((node) => builder.build(node));
  const queries = new Map(builds.map(({ node, sql }) => [node, sql?.query ?? rawCodeOf(node)]));
  const hookJobs = await hooks.jobs((node) => wordsIn(queries.get(node) ?? ''), builder.routines);
  return {
    builds,
    hooks: [...hookJobs, ...(await underViews(warehouse, hookJobs, builds, scanned))],
    warnings: unique([...hooks.warnings, ...builder.warnings]),
  };
}
