// Tells an engine's own functions from the others. Any other may be somebody's own, which can read any table.

import type { Dialect } from '../syntax/dialects.js';
import { DUCKDB, MYSQL, ORACLE_AND_BIGQUERY, POSTGRESQL, SNOWFLAKE, SPARK, STANDARD } from './builtin-names.js';
import { canonicalName, nameSet } from './function-kinds.js';

const ALL = nameSet([STANDARD, POSTGRESQL, DUCKDB, SNOWFLAKE, MYSQL, SPARK, ORACLE_AND_BIGQUERY].join(' '));
/** These two lists were checked against the engines, so a name of another engine is not taken for one of theirs. */
const BY_ENGINE = new Map([
  ['postgresql', nameSet(`${STANDARD} ${POSTGRESQL}`)],
  ['duckdb', nameSet(`${STANDARD} ${POSTGRESQL} ${DUCKDB}`)],
]);
/** Spatial functions, the system's own, and the forms that give NULL in place of an error. */
const FAMILIES = /^(?:st_|h3_|pg_(?!read|ls)|has_\w+_privilege$|txid_|try_(?:to|parse|base64|hex)_)/;
/** These read a table that a string names, or one of another server. */
const READERS =
  /^(?:(?:query|table|schema|database|cursor)_to_xml|dblink|crosstab|dictget|joinget|open(?:query|rowset|datasource)$|external_query$|result_scan$|load_file$|identifier$|query(?:_table)?$)/;
/** The schemas and packages of the engines' own functions. */
const PACKAGES =
  /^(?:pg_catalog|sys|safe|net|hll_count|aead|keys|system\.builtin|builtin|dbms_(?:lob|random|crypto)|utl_raw)$/;
/** In other engines a function of one's own has a schema in its name, or cannot read a table. */
const MAY_BE_OWN = /^(?:postgresql|cockroachdb|duckdb|snowflake|mysql|singlestore|databricks|oracle|generic)$/;

/** The name is in lower case, with any schema before it. */
export function readsOnlyArguments(name: string, dialect: Dialect): boolean {
  const own = engineName(name);
  if (own === undefined || READERS.test(own)) return false;
  if (own !== name || !MAY_BE_OWN.test(dialect.name)) return true;
  return (BY_ENGINE.get(dialect.name) ?? ALL).has(canonicalName(own)) || FAMILIES.test(own);
}

export function isBuiltin(name: string): boolean {
  return ALL.has(canonicalName(name));
}

/** Without its package. Nothing if its schema shows that it is not the engine's. */
export function engineName(name: string): string | undefined {
  const dot = name.lastIndexOf('.');
  return dot < 0 || PACKAGES.test(name.slice(0, dot)) ? name.slice(dot + 1) : undefined;
}
