// Follows USE, SET search_path and other statements that change the session's default database and schema.

import type { Dialect } from '../syntax/dialects.js';
import { indexAfter, nameAfter } from '../syntax/statement-kinds.js';
import type { Token } from '../syntax/tokens.js';
import { type Identifier, identifier } from '../syntax/tree.js';
import { isString, type Statement } from '../syntax/words.js';
import type { Defaults } from './catalog.js';

const SETS_PATH = /^SET (?:LOCAL |SESSION )?(?:SEARCH_PATH (?:TO|=)|SCHEMA(?: =| TO)?) /;
const CONFIGURES_PATH = /^(?:SELECT|PERFORM) (?:PG_CATALOG \. )?SET_CONFIG \( ' , ' , /;
/** These schemas hold no user tables. The schema named after the user (`$user`) seldom exists. */
const NOT_SEARCHED = /^(?:\$user|pg_catalog|pg_temp|)$/i;

/** Sets the search path. Each token names a schema, but with `isList` a string is itself a comma-separated list. */
export function onPath(defaults: Defaults, tokens: readonly Token[], isList: boolean = false): Defaults {
  const schemas = tokens
    .flatMap((token): Identifier[] => {
      if (token.word === ',' || token.word === 'DEFAULT') return [];
      if (!isString(token) || !isList) return [identifier(token.text, token.word === '"' || isString(token))];
      return token.text.split(',').map((text) => identifier(text.trim().replaceAll('"', ''), text.includes('"')));
    })
    .filter(({ name }) => !NOT_SEARCHED.test(name));
  if (schemas.length > 1) return { database: defaults.database, path: schemas };
  // DuckDB takes a database before the schema.
  const [schema, database] = schemas[0]?.name.split('.').reverse() ?? [];
  return {
    database: database ? identifier(database) : defaults.database,
    schema: schemas[0] && { ...schemas[0], name: schema ?? '' },
  };
}

function afterUse(statement: Statement, defaults: Defaults, dialect: Dialect): Defaults | undefined {
  const { outline } = statement;
  const used = nameAfter(statement, /^USE (?!ROLE |WAREHOUSE |SECONDARY )(?:(?:DATABASE|CATALOG|SCHEMA) )?/);
  if (!used) return undefined;
  if (used.length === 2) return dialect.twoParts ? { database: used[1] } : { database: used[0], schema: used[1] };
  const isCatalog = outline.startsWith('USE CATALOG ');
  if (dialect.twoParts) return isCatalog ? undefined : { database: used[0] };
  const schemaByDefault = /^(?:databricks|trino|presto|athena|duckdb)$/.test(dialect.name) && !isCatalog;
  if (outline.startsWith('USE SCHEMA ') || schemaByDefault) return { database: defaults.database, schema: used[0] };
  // SQL Server keeps the user's default schema, and Snowflake moves to PUBLIC.
  const schema =
    dialect.name === 'snowflake' ? identifier('PUBLIC') : dialect.name === 'tsql' ? defaults.schema : undefined;
  return { database: used[0], schema };
}

/** The defaults after a statement, or undefined if it sets none. RESET goes back to `first`. */
export function defaultsAfter(
  statement: Statement,
  defaults: Defaults,
  first: Defaults,
  dialect: Dialect,
): Defaults | undefined {
  const { outline, tokens } = statement;
  if (outline.startsWith('USE ')) return afterUse(statement, defaults, dialect);
  if (/^(?:RESET (?:SEARCH_PATH|ALL)|SET SEARCH_PATH \S+ DEFAULT) $/.test(outline)) return first;
  const path = indexAfter(statement, SETS_PATH);
  if (path !== undefined) {
    const isList = dialect.name === 'duckdb' || (tokens.length === path + 1 && !!tokens[path]?.text.includes(','));
    return onPath(defaults, tokens.slice(path), isList);
  }
  const configured = indexAfter(statement, CONFIGURES_PATH);
  if (configured !== undefined && tokens[configured - 4]?.text.toLowerCase() === 'search_path') {
    return onPath(defaults, tokens.slice(configured - 2, configured - 1), true);
  }
  const [, setting] =
    /^(?:SET @@ ?|ALTER SESSION SET )(DATASET_ID|DATASET_PROJECT_ID|CURRENT_SCHEMA) = \S+ $/.exec(outline) ?? [];
  if (!setting) return undefined;
  const value = identifier(tokens.at(-1)?.text ?? '');
  return setting === 'DATASET_PROJECT_ID' ? { ...defaults, database: value } : { ...defaults, schema: value };
}
