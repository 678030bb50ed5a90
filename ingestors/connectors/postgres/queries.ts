// These read pg_catalog, which shows everything to every role. information_schema shows only what a role may use.

export function isOwn(schema: string): string {
  return `${schema}.nspname !~ '^pg_' AND ${schema}.nspname <> 'information_schema'`;
}

export function isListed(name: string): string {
  return `EXISTS (SELECT FROM unnest($1::text[]) AS prefix WHERE left(${name}, length(prefix)) = prefix)`;
}

/** Definitions and types are printed with a schema only where the search path would not find them. */
export const BEGIN = "BEGIN READ ONLY; SET LOCAL search_path = ''; SET LOCAL quote_all_identifiers = off";

export interface RelationRow {
  oid: number;
  name: string;
  is_view: boolean;
  is_partition: boolean;
  description: string | null;
  fields: { name: string; type: string; nullable: boolean; description?: string }[] | null;
  parents: { name: string; columns: string[] | null }[] | null;
}

/** One statement, so that it sees one state. `$1` holds the starts of the names to list. */
export const RELATIONS = `
SELECT c.oid, full_name AS name, c.relkind IN ('v', 'm') AS is_view, c.relispartition AS is_partition,
  obj_description(c.oid, 'pg_class') AS description,
  (SELECT json_strip_nulls(json_agg(json_build_object(
      'name', a.attname,
      'type', format_type(a.atttypid, a.atttypmod),
      'nullable', NOT (a.attnotnull OR t.typnotnull),
      'description', d.description
    ) ORDER BY a.attnum))
    FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
    LEFT JOIN pg_description d ON (d.objoid, d.classoid, d.objsubid) = (c.oid, 'pg_class'::regclass, a.attnum)
    WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped) AS fields,
  (SELECT json_agg(json_build_object(
      'name', concat_ws('.', current_database(), pn.nspname, p.relname),
      'columns', (SELECT json_agg(attname ORDER BY attnum) FROM pg_attribute WHERE attrelid = p.oid AND attnum > 0 AND NOT attisdropped)
    ) ORDER BY i.inhseqno)
    FROM pg_inherits i JOIN pg_class p ON p.oid = i.inhparent JOIN pg_namespace pn ON pn.oid = p.relnamespace
    WHERE i.inhrelid = c.oid) AS parents
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace,
  concat_ws('.', current_database(), n.nspname, c.relname) AS full_name
WHERE c.relkind IN ('r', 'p', 'f', 'v', 'm') AND ${isOwn('n')}
  AND ${isListed('full_name')}
ORDER BY full_name COLLATE "C"`;

export interface DefinitionRow {
  oid: number;
  /** Null if the view has been dropped meanwhile. */
  sql: string | null;
  inputs: string[];
  is_updatable: boolean;
  is_granted: boolean | null;
}

export const DEFINITIONS = `
SELECT v.oid, pg_get_viewdef(v.oid) AS sql,
  ARRAY(SELECT DISTINCT concat_ws('.', current_database(), n.nspname, c.relname) COLLATE "C"
    FROM pg_rewrite r
    JOIN pg_depend d ON (d.classid, d.objid, d.refclassid) = ('pg_rewrite'::regclass, r.oid, 'pg_class'::regclass)
    JOIN pg_class c ON c.oid = d.refobjid JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE r.ev_class = v.oid AND r.rulename = '_RETURN' AND c.oid <> v.oid
      AND c.relkind IN ('r', 'p', 'f', 'v', 'm') AND ${isOwn('n')}
    ORDER BY 1) AS inputs,
  (SELECT bool_or(g.grantee <> c.relowner AND g.privilege_type IN ('INSERT', 'UPDATE'))
    FROM pg_class c, aclexplode(c.relacl) AS g WHERE c.oid = v.oid) AS is_granted,
  pg_relation_is_updatable(v.oid, false) > 0 AS is_updatable
FROM unnest($1::oid[]) AS v (oid)`;
