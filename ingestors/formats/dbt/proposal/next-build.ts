// What each node would be at its next build in production. dbt compiles against the tables as they are, so a macro that
// lists a table's columns shows the old ones. Such templates are rendered again here, upstream first.
import { getOrAdd, isDefined, mapAll, uniqueBy } from '../../../../src/base/collections.js';
import type { ListedJob } from '../../../../src/model/facts/listings.js';
import type { SqlAnswer, SqlColumn } from '../../../../src/model/facts/sql.js';
import { fold } from '../../../../src/model/schemas/spellings.js';
import { analyse } from '../../../sql/analyse.js';
import type { Node } from '../artifacts.js';
import { columnsInOrder } from '../columns.js';
import { type Digests, sqlDigest } from '../digests.js';
import { isEphemeral, isTable, type Project, tableName } from '../project.js';
import { sqlOf } from '../sql.js';
import type { Renderer } from '../templates/renderer.js';
import { type Columns, renderedAnew, show } from './templates.js';

const LISTS_COLUMNS = /\bget_columns_in_(?:relation|query)\b|\bgraph\./;
const USES_TARGET = /\b(?:target|this)\s*(?:\.\s*(?:name|target_name|schema|dataset|database|dbname|project)\b|\[)/;

export interface NextBuild {
  /** Production has the node as it is, and what it reads keeps the columns that its template looks at. */
  isUnchanged: boolean;
  /** Its SQL could not be made out. */
  isUnread: boolean;
  /** For an ephemeral model: what dbt compiled into other models is not what production would. */
  isOtherCte?: boolean;
  /** Its table's columns today, and after the build. Undefined where they are not known. */
  before?: Columns;
  after?: Columns;
  hasOtherColumns: boolean;
}

interface NextSql {
  sql: string | undefined;
  isUnchanged: boolean;
  isRendered?: boolean;
}

const SAME: NextBuild = { isUnchanged: true, isUnread: false, hasOtherColumns: false };

export interface Circumstances {
  namespace: string;
  /** Production's jobs, by the id of the node that each builds. */
  production: ReadonlyMap<string, ListedJob>;
  /** dbt compiled for another target than production. */
  isMoved: boolean;
  columnsOf: (table: string) => Promise<Columns>;
  /** The SQL that one of production's jobs runs. */
  sqlOf: (job: ListedJob) => Promise<string | undefined>;
  headerOf: (seed: Node) => Promise<readonly string[] | undefined>;
}

const namesOf = (columns: readonly SqlColumn[] = []): string =>
  columns.flatMap(({ name, parent }) => (parent ? [] : fold(name))).join();

export class NextBuilds {
  private readonly project: Project;
  private readonly builds = new Map<Node, Promise<NextBuild>>();

  /** It writes what it works out into the nodes and the catalog of the renderer's project, where templates look. */
  constructor(
    private readonly renderer: Renderer,
    private readonly digests: Digests,
    private readonly circumstances: Circumstances,
  ) {
    this.project = renderer.shared.project;
  }

  of(node: Node): Promise<NextBuild> {
    return getOrAdd(this.builds, node, () => this.build(node));
  }

  /** Parses a node's SQL against the columns that its tables will have. */
  async parse(node: Node, sql: string): Promise<SqlAnswer> {
    const { namespace } = this.circumstances;
    const read = await mapAll(this.project.tablesReadBy(node), async (table) => ({
      namespace,
      name: tableName(table),
      columns: (await this.columnsAfter(table))?.slice(),
    }));
    const own = {
      namespace,
      name: tableName(node),
      columns: isTable(node) ? (await this.columnsToday(node))?.slice() : undefined,
      written: true,
    };
    const dialect = this.project.target.manifest.metadata.adapter_type;
    return analyse({ sql, dialect, tables: [own, ...read.filter(({ name }) => name !== own.name)], typed: true });
  }

  private async columnsToday(node: Node): Promise<Columns> {
    const catalogued = this.project.catalogued(node);
    return (await this.circumstances.columnsOf(tableName(node))) ?? (catalogued && columnsInOrder(catalogued));
  }

  private async columnsAfter(node: Node): Promise<Columns> {
    const { after, hasOtherColumns } = await this.of(node);
    return hasOtherColumns ? after : (after ?? this.columnsToday(node));
  }

  private async build(node: Node): Promise<NextBuild> {
    if (node.resource_type === 'source' || node.original_file_path === undefined) return SAME;
    const listed = this.circumstances.production.get(node.unique_id);
    const job = listed?.code === this.digests.code(node) ? listed : undefined;
    if (node.resource_type === 'seed') return { ...(await this.ofSeed(node)), isUnchanged: job !== undefined };
    if (node.language === 'python') {
      return { ...SAME, isUnchanged: job !== undefined, isUnread: !job && !!listed?.code };
    }
    const found = sqlOf(this.renderer, node);
    if ('lacking' in found && found.lacking === 'unbuilt') return { ...SAME, isUnchanged: false };

    const parents = await mapAll(this.project.parentsOf(node), (parent) => this.of(parent));
    const readsOther = parents.some(({ hasOtherColumns }) => hasOtherColumns);
    const next = await this.nextSql(node, job, 'query' in found ? found.query : undefined, parents);
    if (!next) return SAME;
    const { sql, isUnchanged, isRendered } = next;
    if (isRendered) Object.assign(node, { compiled_code: sql, extra_ctes: [] });
    const build = { isUnchanged, isUnread: !isUnchanged && sql === undefined };
    if (isEphemeral(node)) {
      return { ...build, hasOtherColumns: readsOther, isOtherCte: 'query' in found && sql !== found.query };
    }

    const [before, after] = [await this.columnsToday(node), await this.columnsMadeBy(node, sql)];
    const hasOtherColumns = after ? namesOf(after) !== namesOf(before) : readsOther || !isUnchanged;
    // Its own hooks may list its columns.
    show(this.project, node, hasOtherColumns ? after : before);
    return { ...build, before, after, hasOtherColumns };
  }

  private async ofSeed(seed: Node): Promise<NextBuild> {
    const [before, header] = await Promise.all([this.columnsToday(seed), this.circumstances.headerOf(seed)]);
    const after = header?.map((name) => before?.find((column) => fold(column.name) === fold(name)) ?? { name });
    return { ...SAME, before, after, hasOtherColumns: !!after && namesOf(after) !== namesOf(before) };
  }

  /** `job` is production's, if that has the node's files as they are. Undefined if neither the node nor its inputs change. */
  private async nextSql(
    node: Node,
    job: ListedJob | undefined,
    compiled: string | undefined,
    parents: readonly NextBuild[],
  ): Promise<NextSql | undefined> {
    const uses = (pattern: RegExp): boolean => this.digests.sourcesOf(node).some((source) => pattern.test(source));
    const [readsOther, hasOldCte] = [parents.some((one) => one.hasOtherColumns), parents.some((one) => one.isOtherCte)];
    // dbt compiled it against columns that will change, or against another target's tables and settings.
    const isStale = readsOther && (hasOldCte || uses(LISTS_COLUMNS));
    const isForeign = this.circumstances.isMoved && (uses(LISTS_COLUMNS) || uses(USES_TARGET));
    const usable = isStale || isForeign || hasOldCte ? undefined : compiled;
    const isUnchanged = job !== undefined && !isStale && (usable === undefined || job.sql === sqlDigest(usable));
    if (isUnchanged && !readsOther) return undefined;
    if (usable !== undefined) return { sql: usable, isUnchanged };

    const running = job && (await this.circumstances.sqlOf(job));
    if (isUnchanged && running !== undefined) return { sql: running, isUnchanged };
    const lacksCte = this.project.parentsOf(node).some((parent, at) => isEphemeral(parent) && parents[at]?.isUnread);
    const tables = await mapAll(this.project.tablesReadBy(node), async (table) => ({
      table,
      before: await this.columnsToday(table),
      after: await this.columnsAfter(table),
    }));
    const sql = lacksCte ? undefined : renderedAnew(this.renderer, node, tables, [running, compiled].filter(isDefined));
    return { sql, isUnchanged, isRendered: sql !== undefined };
  }

  private async columnsMadeBy(node: Node, sql: string | undefined): Promise<Columns> {
    const answer = sql === undefined ? undefined : await this.parse(node, sql);
    const made = answer?.outputs[0]?.defines ? answer.typing?.tables[0]?.columns : undefined;
    // A snapshot has columns of its own, and loses none.
    const kept = node.resource_type === 'snapshot' ? await this.columnsToday(node) : undefined;
    return made && uniqueBy([...(kept ?? []), ...made], ({ name }) => fold(name));
  }
}
