// The catalogue's functions, triggers, rules and computed columns. In each list, `$1` holds the starts
// of the names to list.
import { isListed, isOwn } from './queries.js';

const nameOf = (schema: string, name: string): string =>
  `concat_ws('.', current_database(), ${schema}.nspname, ${name})`;

const ON_TABLE = `JOIN pg_namespace n ON n.oid = c.relnamespace, ${nameOf('n', 'c.relname')} AS full_name
WHERE ${isOwn('n')} AND ${isListed('full_name')}`;

const printing = (sql: string): string => `SELECT o.oid, ${sql} AS sql FROM unnest($1::oid[]) AS o (oid)`;

export interface RoutineRow {
  oid: number;
  name: string;
  schema: string;
  /** Its parameters' types, which tell overloads apart. */
  signature: string;
  language: string;
  is_trigger: boolean;
  is_listed: boolean;
  /** The fields of the composite type that it returns, as SQL lists them. */
  fields: string | null;
}

/**
 * Lists the routines of every schema, since a trigger may call any. An extension's functions are taken to work on
 * their arguments alone.
 */
export const ROUTINES = `
SELECT p.oid, full_name AS name, n.nspname AS schema, oidvectortypes(p.proargtypes) AS signature, l.lanname AS language,
  p.prorettype IN ('trigger'::regtype, 'event_trigger'::regtype) AS is_trigger, ${isListed('full_name')} AS is_listed,
  (SELECT string_agg(format('%I %s', a.attname, format_type(a.atttypid, NULL)), ', ' ORDER BY a.attnum)
    FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid
    WHERE c.reltype = p.prorettype AND c.relkind = 'c' AND a.attnum > 0 AND NOT a.attisdropped) AS fields
FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang JOIN pg_namespace n ON n.oid = p.pronamespace,
  ${nameOf('n', 'p.proname')} AS full_name
WHERE p.prokind IN ('f', 'p') AND ${isOwn('n')}
  AND NOT EXISTS (SELECT FROM pg_depend d WHERE (d.classid, d.objid) = ('pg_proc'::regclass, p.oid) AND d.deptype IN ('e', 'i'))
ORDER BY full_name COLLATE "C", oidvectortypes(p.proargtypes) COLLATE "C"`;

export const ROUTINE_DEFINITIONS = printing('pg_get_functiondef(o.oid)');

export interface AttachedRow {
  oid: number;
  name: string;
  table: string;
}

export interface TriggerRow extends AttachedRow {
  function_oid: number;
  function_name: string;
  /** It runs before each row is written, and so may change the row. */
  changes_row: boolean;
}

/** A partition's copy of its parent's trigger depends on that, and is left out. A disabled one may have left rows. */
export const TRIGGERS = `
SELECT t.oid, t.tgname AS name, full_name AS table, t.tgfoid AS function_oid,
  p.proname AS function_name, t.tgtype & 3 = 3 AS changes_row
FROM pg_trigger t JOIN pg_proc p ON p.oid = t.tgfoid JOIN pg_class c ON c.oid = t.tgrelid ${ON_TABLE}
  AND NOT t.tgisinternal
  AND NOT EXISTS (SELECT FROM pg_depend d WHERE (d.classid, d.objid, d.refclassid) = (t.tableoid, t.oid, t.tableoid))
ORDER BY full_name COLLATE "C", t.tgname`;

export const TRIGGER_DEFINITIONS = printing('pg_get_triggerdef(o.oid)');

export const RULES = `
SELECT r.oid, r.rulename AS name, full_name AS table
FROM pg_rewrite r JOIN pg_class c ON c.oid = r.ev_class ${ON_TABLE} AND r.rulename <> '_RETURN'
ORDER BY full_name COLLATE "C", r.rulename`;

export const RULE_DEFINITIONS = printing('pg_get_ruledef(o.oid)');

/** Generated columns, and defaults that call a function which is not the system's own. Their names are quoted. */
export const COMPUTED = `
SELECT f.oid, quote_ident(a.attname) AS name, full_name AS table, c.oid::regclass::text AS spelled
FROM pg_attrdef f JOIN pg_attribute a ON (a.attrelid, a.attnum) = (f.adrelid, f.adnum)
  JOIN pg_class c ON c.oid = f.adrelid ${ON_TABLE} AND NOT c.relispartition
  AND (to_jsonb(a) ->> 'attgenerated' <> ''
    OR EXISTS (SELECT FROM pg_depend d WHERE (d.classid, d.objid, d.refclassid) = (f.tableoid, f.oid, 'pg_proc'::regclass)))
ORDER BY full_name COLLATE "C", a.attnum`;

export const COMPUTED_DEFINITIONS =
  'SELECT oid, pg_get_expr(adbin, adrelid) AS sql FROM pg_attrdef WHERE oid = ANY ($1::oid[])';

export interface CascadeRow {
  name: string;
  table: string;
  parent: string;
  columns: [from: string, to: string][];
}

export const CASCADES = `
SELECT k.conname AS name, full_name AS table, ${nameOf('pn', 'p.relname')} AS parent,
  (SELECT json_agg(json_build_array(pa.attname, ca.attname) ORDER BY pair.place)
    FROM unnest(k.confkey, k.conkey) WITH ORDINALITY AS pair (theirs, own, place)
    JOIN pg_attribute pa ON (pa.attrelid, pa.attnum) = (k.confrelid, pair.theirs)
    JOIN pg_attribute ca ON (ca.attrelid, ca.attnum) = (k.conrelid, pair.own)) AS columns
FROM pg_constraint k JOIN pg_class p ON p.oid = k.confrelid JOIN pg_namespace pn ON pn.oid = p.relnamespace
  JOIN pg_class c ON c.oid = k.conrelid ${ON_TABLE} AND k.contype = 'f' AND k.confupdtype = 'c' AND k.conparentid = 0
ORDER BY full_name COLLATE "C", k.conname`;

/** The names of all tables and views, since a routine may write outside the schemas that are scanned. */
export const ALL_TABLES = `
SELECT ${nameOf('n', 'c.relname')} AS name FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND ${isOwn('n')}`;

/** What `ALTER DATABASE` has set. */
export const SEARCH_PATH = `
SELECT substr(setting, length('search_path=') + 1) AS path
FROM pg_db_role_setting s JOIN pg_database d ON d.oid = s.setdatabase, unnest(s.setconfig) AS setting
WHERE d.datname = current_database() AND s.setrole = 0 AND setting LIKE 'search\\_path=%'`;
