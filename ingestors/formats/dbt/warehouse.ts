// What the SQL parser needs to know of the warehouse: its dialect, its session defaults and its tables.

import { unique } from '../../../src/base/collections.js';
import type { Name } from '../../../src/model/facts/reports.js';
import type { SqlColumn, SqlDefaults, SqlRoutine } from '../../../src/model/facts/sql.js';
import type { JobEvent } from '../../../src/model/openlineage/events.js';
import { type Dialect, dialectNamed, GENERIC } from '../../sql/syntax/dialects.js';
import { readScripts } from '../jobs/scripts.js';
import { TableNames } from '../jobs/table-names.js';
import type { SqlFile } from '../sql-files/read.js';
import { columnsInOrder } from './columns.js';
import type { RunSettings } from './profile.js';
import type { Project } from './project.js';

/** In these engines a session starts in `public`, whatever schema the profile builds in. */
const STARTS_IN_PUBLIC = /^(?:postgresql|redshift)$/;

export class Warehouse {
  readonly dialect: Dialect;
  readonly defaults: SqlDefaults;
  /** The names of the tables that the project or the server knows. */
  readonly tables: string[];
  readonly names: TableNames;

  constructor(
    private readonly project: Project,
    readonly namespace: string,
    readonly jobNamespace: string,
    { database, schema, searchPath }: RunSettings['target'],
    known: readonly string[],
  ) {
    this.dialect =
      dialectNamed(project.target.manifest.metadata.adapter_type ?? '') ?? dialectNamed(namespace) ?? GENERIC;
    const first = searchPath?.split(',')[0]?.trim() ?? 'public';
    const own = STARTS_IN_PUBLIC.test(this.dialect.name) ? first : schema;
    this.defaults = this.dialect.twoParts && !database ? { database: own } : { database, schema: own };
    this.tables = unique([...project.tables.keys(), ...known]).sort();
    this.names = new TableNames(this.tables);
  }

  datasets(names: readonly string[]): Name[] {
    return unique(names).map((name) => ({ namespace: this.namespace, name }));
  }

  /** An event for each table that the files write. What cannot be followed is added to the warnings. */
  async interpret(
    files: readonly SqlFile[],
    routines: SqlRoutine[],
    warnings: string[],
  ): Promise<{ path: string; event: JobEvent }[]> {
    const { events, problems } = await this.read(files, routines);
    // The server may know a routine from a scan, and `doctor` lists those that it does not.
    const shown = problems.filter(({ message }) => !message.includes('whose body is not known'));
    warnings.push(...unique(shown.map(({ where, message }) => `${where.replace(/:\d+$/, '')}: ${message}`)));
    return events;
  }

  /** The columns of each query, as far as the catalog tells those of its tables. */
  async columnsOf(queries: readonly string[]): Promise<{ columns: SqlColumn[]; partial?: boolean }[]> {
    const nameOf = (index: number): string => `dbt.ephemeral.query_${index}`;
    const files = queries.map((sql, at) => ({
      name: nameOf(at),
      path: nameOf(at),
      text: `create view ${nameOf(at)} as\n${sql}`,
    }));
    const defined = new Map(
      [...(await this.read(files)).defined].map(([name, schema]) => [name.toLowerCase(), schema]),
    );
    return queries.map((_, at) => {
      const { fields = [], partial = true } = defined.get(nameOf(at)) ?? {};
      return { columns: fields.map(({ name, parent }) => ({ name, parent })), partial: partial || undefined };
    });
  }

  columnsOfTable(name: string): string[] | undefined {
    const table = this.project.cataloguedTable(name);
    return table && columnsInOrder(table).map((column) => column.name);
  }

  private read(files: readonly SqlFile[], routines?: SqlRoutine[]): ReturnType<typeof readScripts> {
    const { namespace, jobNamespace, dialect, defaults, tables } = this;
    const [database, schema] = [defaults.database, dialect.twoParts ? undefined : defaults.schema];
    const columnsOf = (name: string): string[] | undefined => this.columnsOfTable(name);
    return readScripts(
      files,
      { namespace, jobNamespace, dialect: dialect.name, database, schema, routines },
      { tables, columnsOf },
    );
  }
}
