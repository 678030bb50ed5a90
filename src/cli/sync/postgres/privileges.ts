// What roles may do in a PostgreSQL database. All of it is read from pg_catalog, which takes no rights.
import type { ClientBase } from 'pg';
import { isOwn } from '../../../../ingestors/connectors/postgres/queries.js';
import { groupBy } from '../../../base/collections.js';

export const PUBLIC = 'PUBLIC';

export interface Grant {
  grantee: string;
  grantor: string;
  privilege: 'SELECT' | 'TRIGGER';
  isGrantable: boolean;
}

export interface Relation {
  oid: number;
  /** With its database and schema, as `scan` names it. */
  fullName: string;
  schema: string;
  name: string;
  owner: string;
  isMaterialized: boolean;
  /** The connected user may grant and revoke on it. */
  mayAlter: boolean;
  grants: Grant[];
  columns: { name: string; grants: Grant[] }[];
}

/** A role that a restricted role is, belongs to, or can switch to with SET ROLE. */
export interface Membership {
  name: string;
  /** Its privileges apply without SET ROLE. */
  isInherited: boolean;
  /** What lets it read all data, whatever the grants say. */
  powers: string[];
  /** The schemas whose objects it may name. */
  schemas: string[];
}

/** A function or procedure that runs with its owner's privileges. */
export interface Definer {
  /** With its schema and its parameters' types, as GRANT takes it. */
  signature: string;
  fullName: string;
  schema: string;
  owner: string;
  /** A query of its result. Null if it returns nothing. */
  query: string | null;
  executors: string[];
}

const grantsIn = (acl: string): string => `(SELECT coalesce(json_agg(json_build_object(
    'grantee', CASE g.grantee WHEN 0 THEN '${PUBLIC}' ELSE pg_get_userbyid(g.grantee) END, 'grantor', pg_get_userbyid(g.grantor),
    'privilege', g.privilege_type, 'isGrantable', g.is_grantable)), '[]')
  FROM aclexplode(${acl}) g WHERE g.privilege_type IN ('SELECT', 'TRIGGER') AND g.grantee <> c.relowner)`;

const RELATIONS = `
SELECT c.oid, concat_ws('.', current_database(), n.nspname, c.relname) AS "fullName", n.nspname AS schema, c.relname AS name,
  pg_get_userbyid(c.relowner) AS owner, c.relkind = 'm' AS "isMaterialized",
  pg_has_role(c.relowner, 'USAGE') AS "mayAlter", ${grantsIn('c.relacl')} AS grants,
  (SELECT coalesce(json_agg(json_build_object('name', a.attname, 'grants', ${grantsIn('a.attacl')}) ORDER BY a.attnum), '[]')
    FROM pg_attribute a WHERE a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped) AS columns
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND ${isOwn('n')}
ORDER BY n.nspname, c.relname`;

/** Before PostgreSQL 16, a role with CREATEROLE can make itself a member of any role but a superuser. */
const MEMBERSHIPS = `
SELECT r.rolname AS role, m.rolname AS name, pg_has_role(r.oid, m.oid, 'USAGE') AS "isInherited",
  array_remove(ARRAY[
    CASE WHEN m.rolsuper THEN 'being a superuser' END,
    CASE WHEN m.rolreplication THEN 'REPLICATION' END,
    CASE WHEN m.rolcreaterole AND current_setting('server_version_num')::int < 160000 THEN 'CREATEROLE' END,
    CASE WHEN m.rolname IN ('pg_read_all_data', 'pg_read_server_files', 'pg_execute_server_program') THEN m.rolname::text END
  ], NULL) AS powers,
  ARRAY(SELECT n.nspname::text FROM pg_namespace n WHERE has_schema_privilege(m.oid, n.oid, 'USAGE')) AS schemas
FROM pg_roles r JOIN pg_roles m ON m.oid = r.oid OR (NOT r.rolsuper AND pg_has_role(r.oid, m.oid, 'MEMBER'))
WHERE r.rolname = ANY ($1)
ORDER BY r.rolname, m.rolname`;

/** An extension's functions are taken to work on their arguments alone, and a trigger's function cannot be called. */
const DEFINERS = `
SELECT format('%I.%I(%s)', n.nspname, p.proname, oidvectortypes(p.proargtypes)) AS signature,
  concat_ws('.', current_database(), n.nspname, p.proname) AS "fullName", n.nspname AS schema, pg_get_userbyid(p.proowner) AS owner,
  CASE WHEN p.prokind = 'f' AND p.prorettype <> 'void'::regtype
    THEN format('SELECT * FROM %I.%I(%s)', n.nspname, p.proname, array_to_string(array_fill('NULL'::text, ARRAY[p.pronargs]), ', '))
  END AS query,
  ARRAY(SELECT CASE g.grantee WHEN 0 THEN '${PUBLIC}' ELSE pg_get_userbyid(g.grantee)::text END
    FROM aclexplode(coalesce(p.proacl, acldefault('f', p.proowner))) g) AS executors
FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace
WHERE p.prosecdef AND ${isOwn('n')} AND (n.nspname, p.proname, oidvectortypes(p.proargtypes)) <> ('headwater', 'protect', 'regclass')
  AND p.prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype)
  AND NOT EXISTS (SELECT FROM pg_depend d WHERE (d.classid, d.objid, d.deptype) = ('pg_proc'::regclass, p.oid, 'e'))
ORDER BY 1`;

/** PostgreSQL's own answer, for each role that the restricted one can act as. */
const READABLE = `
SELECT DISTINCT asked.index::int
FROM ROWS FROM (json_to_recordset($1) AS (role name, relation oid, name name)) WITH ORDINALITY AS asked (role, relation, name, index)
  JOIN pg_class c ON c.oid = asked.relation
  JOIN pg_attribute a ON (a.attrelid, a.attname) = (c.oid, asked.name)
  JOIN pg_roles m ON pg_has_role(asked.role, m.oid, 'MEMBER')
WHERE has_column_privilege(m.oid, c.oid, a.attnum, 'SELECT') AND has_schema_privilege(m.oid, c.relnamespace, 'USAGE')`;

export interface Privileges {
  relations: Relation[];
  /** By restricted role. A role that does not exist has no entry. */
  memberships: Map<string, Membership[]>;
  definers: Definer[];
}

export async function readPrivileges(database: ClientBase, roles: readonly string[]): Promise<Privileges> {
  const memberships = await database.query<Membership & { role: string }>(MEMBERSHIPS, [roles]);
  return {
    relations: (await database.query<Relation>(RELATIONS)).rows,
    memberships: groupBy(memberships.rows, ({ role }) => role),
    definers: (await database.query<Definer>(DEFINERS)).rows,
  };
}

/** Keeps those columns that their role can select. */
export async function readable<T extends { role: string; relation: Relation; column: string }>(
  database: ClientBase,
  columns: readonly T[],
): Promise<T[]> {
  const asked = columns.map(({ role, relation, column }) => ({ role, relation: relation.oid, name: column }));
  const { rows } = await database.query<{ index: number }>(READABLE, [JSON.stringify(asked)]);
  return rows.map(({ index }) => columns[index - 1] as T);
}
