import type { Layout } from '../csv/header.js';

const HEADINGS = {
  // The standard's spelling comes first, then those of Redshift's svv_all_columns and pg_table_def.
  database: ['tablecatalog', 'databasename', 'catalogname', 'database', 'catalog'],
  schema: ['tableschema', 'schemaname', 'schema'],
  table: ['tablename', 'table'],
  column: ['columnname', 'column'],
  position: ['ordinalposition', 'columnnum', 'position'],
  /** The type with its sizes, in MySQL and Databricks. */
  fullType: ['columntype', 'fulldatatype'],
  type: ['datatype', 'externaltype', 'type'],
  length: ['charactermaximumlength'],
  precision: ['numericprecision'],
  scale: ['numericscale'],
  /** PostgreSQL's name for an array or a type of the user's. */
  udt: ['udtname'],
  nullable: ['isnullable', 'nullable'],
  notNull: ['notnull'],
  description: ['columncomment', 'comment', 'remarks', 'description'],
  /** BigQuery's dotted path of a nested field. */
  path: ['fieldpath'],
  pseudo: ['issystemdefined'],
  /** Snowflake's account_usage keeps dropped columns. */
  deleted: ['deleted'],
};

export type Heading = keyof typeof HEADINGS;

export const LAYOUT: Layout<Heading> = {
  headings: HEADINGS,
  needs: [['schema'], ['table'], ['column']],
  described: 'table_schema, table_name and column_name',
};
