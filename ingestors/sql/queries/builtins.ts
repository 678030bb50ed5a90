// Tells built-in functions from user-defined ones, which can read any table.

import type { Dialect } from '../syntax/dialects.js';
import { DUCKDB, MYSQL, ORACLE_AND_BIGQUERY, POSTGRESQL, SNOWFLAKE, SPARK, STANDARD } from './builtin-names.js';
import { canonicalName, nameSet } from './function-kinds.js';

const ALL = nameSet([STANDARD, POSTGRESQL, DUCKDB, SNOWFLAKE, MYSQL, SPARK, ORACLE_AND_BIGQUERY].join(' '));
/** The lists of these two engines were checked against them, so other engines' functions do not count there. */
const BY_ENGINE = new Map([
  ['postgresql', nameSet(`${STANDARD} ${POSTGRESQL}`)],
  ['duckdb', nameSet(`${STANDARD} ${POSTGRESQL} ${DUCKDB}`)],
]);
/** Built-in families: spatial functions, system functions, and the `try_` forms that return NULL on an error. */
const FAMILIES = /^(?:st_|h3_|pg_(?!read|ls)|has_\w+_privilege$|txid_|try_(?:to|parse|base64|hex)_)/;
/** These built-in functions read a table that a string names, or a table on another server. */
const READERS =
  /^(?:(?:query|table|schema|database|cursor)_to_xml|dblink|crosstab|dictget|joinget|open(?:query|rowset|datasource)$|external_query$|result_scan$|load_file$|identifier$|query(?:_table)?$)/;
/** The schemas and packages of the engines' own functions. */
const PACKAGES =
  /^(?:pg_catalog|sys|safe|net|hll_count|aead|keys|system\.builtin|builtin|dbms_(?:lob|random|crypto)|utl_raw)$/;
/** In all other engines, a user-defined function has a schema in its name or cannot read a table. */
const MAY_BE_OWN = /^(?:postgresql|cockroachdb|duckdb|snowflake|mysql|singlestore|databricks|oracle|generic)$/;

/** Whether a function is a built-in that reads no table. `name` is in lower case, with any schema before it. */
export function readsOnlyArguments(name: string, dialect: Dialect): boolean {
  const own = engineName(name);
  if (own === undefined || READERS.test(own)) return false;
  if (own !== name || !MAY_BE_OWN.test(dialect.name)) return true;
  return (BY_ENGINE.get(dialect.name) ?? ALL).has(canonicalName(own)) || FAMILIES.test(own);
}

export function isBuiltin(name: string): boolean {
  return ALL.has(canonicalName(name));
}

/** Strips a built-in package such as `pg_catalog.` from a name. Returns undefined for any other schema. */
export function engineName(name: string): string | undefined {
  const dot = name.lastIndexOf('.');
  return dot < 0 || PACKAGES.test(name.slice(0, dot)) ? name.slice(dot + 1) : undefined;
}
