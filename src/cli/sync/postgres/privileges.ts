// What roles may read in a PostgreSQL database, and what earlier syncs took from them.
import type { ClientBase } from 'pg';

export interface ColumnAccess {
  name: string;
  /** The role has a grant on this very column. */
  granted: boolean;
  /** What else lets the role read it: PUBLIC, another role, or a status such as `superuser`. */
  through: string[];
}

export interface TableAccess {
  role: string;
  database: string;
  schema: string;
  name: string;
  /** The role has a grant on the table as a whole. */
  granted: boolean;
  /** The columns that a sync took from it. An empty name stands for a grant on the whole table. */
  withheld: string[];
  columns: ColumnAccess[];
}

/**
 * Creates the record of revoked grants. It keeps a table by its oid, so that nothing is given back on one that was
 * dropped and made again.
 */
export const CREATE_WITHHELD = [
  'CREATE SCHEMA IF NOT EXISTS headwater;',
  'CREATE TABLE IF NOT EXISTS headwater.withheld (relation regclass, role text, name text, PRIMARY KEY (relation, role, name));',
];

const ACCESS = `
WITH withheld AS (SELECT * FROM json_to_recordset($3::json) AS w (relation oid, role text, name text))
SELECT r.rolname AS role, current_database() AS database, n.nspname AS schema, c.relname AS name,
  EXISTS (SELECT FROM aclexplode(c.relacl) g WHERE g.grantee = r.oid AND g.privilege_type = 'SELECT' AND r.oid <> c.relowner) AS granted,
  ARRAY(SELECT w.name FROM withheld w WHERE w.relation = c.oid AND w.role = r.rolname) AS withheld,
  (SELECT coalesce(json_agg(json_build_object(
    'name', a.attname,
    'granted', EXISTS (SELECT FROM aclexplode(a.attacl) g WHERE g.grantee = r.oid AND g.privilege_type = 'SELECT'),
    'through', CASE WHEN r.rolsuper THEN ARRAY['being a superuser'] ELSE ARRAY(
      SELECT CASE g.grantee WHEN 0 THEN 'PUBLIC' WHEN r.oid THEN 'a grant by ' || pg_get_userbyid(g.grantor) ELSE pg_get_userbyid(g.grantee) END
      FROM (SELECT * FROM aclexplode(c.relacl) UNION SELECT * FROM aclexplode(a.attacl)) g
      WHERE g.privilege_type = 'SELECT' AND g.grantee <> c.relowner
        AND CASE g.grantee WHEN 0 THEN true WHEN r.oid THEN g.grantor <> c.relowner ELSE pg_has_role(r.oid, g.grantee, 'USAGE') END
      UNION SELECT 'owning it' WHERE pg_has_role(r.oid, c.relowner, 'USAGE')
      UNION SELECT 'pg_read_all_data' WHERE pg_has_role(r.oid, to_regrole('pg_read_all_data'), 'USAGE')
    ) END
  ) ORDER BY a.attnum), '[]') FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped) AS columns
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace CROSS JOIN pg_roles r
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND (
  (r.rolname = ANY ($1) AND ARRAY[lower(current_database() || '.' || n.nspname || '.' || c.relname), lower(n.nspname || '.' || c.relname)] && $2::text[])
  OR (c.oid, r.rolname) IN (SELECT relation, role FROM withheld))
ORDER BY n.nspname, c.relname, r.rolname`;

export async function unknownRoles(database: ClientBase, roles: readonly string[]): Promise<string[]> {
  const { rows } = await database.query<{ rolname: string }>('SELECT rolname FROM pg_roles WHERE rolname = ANY ($1)', [
    roles,
  ]);
  return roles.filter((role) => rows.every(({ rolname }) => rolname !== role));
}

/** Reads the access of these roles to these tables, and of any role from which an earlier sync withheld something. */
export async function readAccess(
  database: ClientBase,
  roles: readonly string[],
  tables: readonly string[],
): Promise<TableAccess[]> {
  const { rowCount } = await database.query(
    "SELECT FROM pg_tables WHERE schemaname = 'headwater' AND tablename = 'withheld'",
  );
  const withheld = rowCount
    ? (await database.query('SELECT relation::oid, role, name FROM headwater.withheld')).rows
    : [];
  const names = tables.map((name) => name.toLowerCase());
  return (await database.query<TableAccess>(ACCESS, [roles, names, JSON.stringify(withheld)])).rows;
}
