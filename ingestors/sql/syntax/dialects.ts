import type { Identifier } from './tree.js';

export interface Dialect {
  /** The parser library's name for the dialect. */
  name: string;
  /** The case in which the engine stores a name that is not quoted. */
  folds?: 'lower' | 'upper';
  /** A session sees one database, so `schema.table` is in that of the written table. */
  oneDatabase?: boolean;
  /** A full name is `database.table`. */
  twoParts?: boolean;
  /** An alias can be used later in its own select list, and in WHERE. */
  lateralAliases?: boolean;
  /** `a.b` can be a field of the column `a`. */
  structs?: boolean;
  /** A table's name can stand for its whole row. */
  rowValues?: boolean;
}

type Traits = Omit<Dialect, 'name'>;

const POSTGRES: Traits = { folds: 'lower', oneDatabase: true, rowValues: true };
const MYSQL: Traits = { twoParts: true };
const TRINO: Traits = { folds: 'lower', structs: true };
const SPARK: Traits = { folds: 'lower', structs: true, lateralAliases: true };

const TRAITS: Record<string, Traits> = {
  athena: TRINO,
  bigquery: { structs: true, rowValues: true },
  clickhouse: { twoParts: true, structs: true, lateralAliases: true },
  cockroachdb: { folds: 'lower', rowValues: true },
  databricks: SPARK,
  doris: MYSQL,
  dremio: { structs: true },
  drill: { structs: true },
  druid: {},
  duckdb: { structs: true, lateralAliases: true, rowValues: true },
  exasol: { folds: 'upper', twoParts: true },
  fabric: {},
  generic: { structs: true, lateralAliases: true, rowValues: true },
  hive: { folds: 'lower', twoParts: true, structs: true },
  materialize: { folds: 'lower', rowValues: true },
  mysql: MYSQL,
  oracle: { folds: 'upper' },
  postgresql: POSTGRES,
  presto: TRINO,
  redshift: { folds: 'lower', oneDatabase: true, structs: true, lateralAliases: true },
  risingwave: POSTGRES,
  singlestore: MYSQL,
  snowflake: { folds: 'upper', lateralAliases: true },
  spark: { ...SPARK, twoParts: true },
  sqlite: { lateralAliases: true },
  starrocks: MYSQL,
  teradata: { twoParts: true, lateralAliases: true },
  tidb: MYSQL,
  trino: TRINO,
  tsql: {},
};

// Other spellings, and the schemes of OpenLineage's namespaces.
const SYNONYMS = new Map(
  Object.entries({
    ansi: 'generic',
    awsathena: 'athena',
    mariadb: 'mysql',
    mssql: 'tsql',
    postgres: 'postgresql',
    sparksql: 'spark',
    sqlserver: 'tsql',
    synapse: 'tsql',
    unitycatalog: 'databricks',
  }),
);

export const DIALECT_NAMES = Object.keys(TRAITS);
export const GENERIC: Dialect = { name: 'generic', ...TRAITS.generic };

/** Finds a dialect by the name that a producer gives it, or by a dataset's namespace. */
export function dialectNamed(text: string): Dialect | undefined {
  const word = text.toLowerCase().replace(/^jdbc:|:.*|[\s_-]/gs, '');
  const name = SYNONYMS.get(word) ?? word;
  return Object.hasOwn(TRAITS, name) ? { name, ...TRAITS[name] } : undefined;
}

/** Quotes an identifier as a dialect does. */
export function quoted(name: string, dialect: string): string {
  const quote = /mysql|tidb|singlestore|doris|starrocks|spark|databricks|hive|bigquery/.test(dialect) ? '`' : '"';
  return quote + name.replaceAll(quote, quote + quote) + quote;
}

export function fold({ name, quoted }: Pick<Identifier, 'name' | 'quoted'>, folds: Dialect['folds']): string {
  if (quoted || !folds) return name;
  return folds === 'lower' ? name.toLowerCase() : name.toUpperCase();
}

export function isTsql({ name }: Dialect): boolean {
  return name === 'tsql' || name === 'fabric';
}
