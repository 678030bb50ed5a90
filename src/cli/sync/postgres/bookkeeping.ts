// The schema `headwater`, in which sync notes what it took and what a rebuilt table may show.
import { type ClientBase, escapeLiteral } from 'pg';
import { groupBy, indexBy, sameItems } from '../../../base/collections.js';
import type { Relation } from './privileges.js';

/** In `withheld`, this name stands for a grant on the whole table. */
export const WHOLE = '';

/** It keeps a table by its oid, so that nothing is given back on one that was dropped and made again. */
const WITHHELD = [
  'CREATE TABLE headwater.withheld (relation regclass, role text, name text, PRIMARY KEY (relation, role, name));',
];

/**
 * `allowed` keeps a table by its name, so that it outlasts a rebuild. dbt applies its `grants` after a model's hooks, so
 * `protect` leaves its work to a deferred trigger, which runs as the build commits. Anybody may call it, since it only
 * repeats what the last sync did.
 */
const ALLOWED = [
  'CREATE TABLE headwater.allowed (schema text, name text, role text, columns text[] NOT NULL, PRIMARY KEY (schema, name, role));',
  'CREATE TABLE headwater.built (relation regclass);',
  `CREATE FUNCTION headwater.restrict_built() RETURNS trigger LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
DECLARE
  entry record;
BEGIN
  FOR entry IN
    SELECT allowed.role, (SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
      WHERE attrelid = c.oid AND attname = ANY (allowed.columns) AND NOT attisdropped) AS columns
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
      JOIN headwater.allowed ON (allowed.schema, allowed.name) = (n.nspname, c.relname) JOIN pg_roles r ON r.rolname = allowed.role
    WHERE c.oid = NEW.relation AND r.oid <> c.relowner
      AND EXISTS (SELECT FROM aclexplode(c.relacl) g WHERE g.grantee = r.oid AND g.privilege_type = 'SELECT')
  LOOP
    EXECUTE format('REVOKE SELECT ON %s FROM %I', NEW.relation, entry.role);
    IF entry.columns IS NOT NULL THEN
      EXECUTE format('GRANT SELECT (%s) ON %s TO %I', entry.columns, NEW.relation, entry.role);
    END IF;
    INSERT INTO headwater.withheld VALUES (NEW.relation, entry.role, '${WHOLE}') ON CONFLICT DO NOTHING;
  END LOOP;
  DELETE FROM headwater.built WHERE relation = NEW.relation;
  RETURN NULL;
END $$;`,
  'CREATE CONSTRAINT TRIGGER at_commit AFTER INSERT ON headwater.built INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION headwater.restrict_built();',
  "CREATE FUNCTION headwater.protect(regclass) RETURNS void LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS 'INSERT INTO headwater.built VALUES ($1)';",
  'GRANT USAGE ON SCHEMA headwater TO PUBLIC;',
  'GRANT EXECUTE ON FUNCTION headwater.protect TO PUBLIC;',
];

const STATE = `
SELECT n.oid IS NOT NULL AS "hasSchema",
  coalesce(has_schema_privilege(n.oid, 'CREATE'), has_database_privilege(current_database(), 'CREATE')) AS "mayCreate",
  (SELECT coalesce(json_object_agg(c.relname, has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
      AND has_table_privilege(c.oid, 'INSERT') AND has_table_privilege(c.oid, 'DELETE')
      AND (c.relname <> 'allowed' OR has_table_privilege(c.oid, 'UPDATE'))), '{}')
    FROM pg_class c WHERE c.relnamespace = n.oid) AS "mayUse"
FROM (SELECT) AS one LEFT JOIN pg_namespace n ON n.nspname = 'headwater'`;

interface State {
  hasSchema: boolean;
  mayCreate: boolean;
  /** A table that does not exist has no entry. */
  mayUse: { withheld?: boolean; allowed?: boolean };
}

type WithheldRow = { relation: number; role: string; name: string };
type AllowedRow = { schema: string; name: string; role: string; columns: string[] };

const keyOf = (...parts: unknown[]): string => JSON.stringify(parts);
const rowOf = (...texts: string[]): string => texts.map(escapeLiteral).join(', ');

/** Gives the statements that keep the schema up to date. It gives none for a table that the connected user cannot use. */
export class Bookkeeping {
  readonly keepsWithheld: boolean;
  readonly keepsAllowed: boolean;
  /** The roles that earlier syncs have noted, which the rules may no longer name. */
  readonly roles: string[];
  private readonly withheld: Map<string, WithheldRow[]>;
  private readonly allowed: Map<string, AllowedRow>;

  private constructor(
    private readonly state: State,
    withheld: WithheldRow[],
    allowed: AllowedRow[],
  ) {
    this.keepsWithheld = state.mayUse.withheld ?? state.mayCreate;
    this.keepsAllowed = this.keepsWithheld && (state.mayUse.allowed ?? state.mayCreate);
    this.roles = [...withheld, ...allowed].map(({ role }) => role);
    this.withheld = groupBy(withheld, ({ relation, role }) => keyOf(relation, role));
    this.allowed = indexBy(allowed, ({ schema, name, role }) => keyOf(schema, name, role));
  }

  static async read(database: ClientBase): Promise<Bookkeeping> {
    const state = (await database.query<State>(STATE)).rows[0] as State;
    const rowsOf = async <Row extends object>(table: keyof State['mayUse'], columns: string): Promise<Row[]> => {
      const ofLiveRoles = `SELECT ${columns} FROM headwater.${table} WHERE role IN (SELECT rolname FROM pg_roles)`;
      return state.mayUse[table] ? (await database.query<Row>(ofLiveRoles)).rows : [];
    };
    return new Bookkeeping(state, await rowsOf('withheld', 'relation::oid, role, name'), await rowsOf('allowed', '*'));
  }

  get setUp(): string[] {
    const { hasSchema, mayCreate, mayUse } = this.state;
    if (!mayCreate) return [];
    return [
      ...(hasSchema ? [] : ['CREATE SCHEMA headwater;']),
      ...(mayUse.withheld === undefined ? WITHHELD : []),
      ...(mayUse.allowed === undefined && this.keepsAllowed ? ALLOWED : []),
    ];
  }

  withheldFrom(role: string, { oid }: Relation): string[] {
    return (this.withheld.get(keyOf(oid, role)) ?? []).map(({ name }) => name);
  }

  /** `table` is quoted and qualified. */
  remember(role: string, table: string, names: readonly string[]): string[] {
    const rows = withheldRows(role, table, names);
    return this.keepsWithheld ? [`INSERT INTO headwater.withheld VALUES ${rows} ON CONFLICT DO NOTHING;`] : [];
  }

  forget(role: string, table: string, names: readonly string[]): string {
    return `DELETE FROM headwater.withheld WHERE (relation, role, name) IN (${withheldRows(role, table, names)});`;
  }

  /** The only columns that the role may have after a rebuild. Undefined if it may have the whole table. */
  allowedTo(role: string, { schema, name }: Relation): string[] | undefined {
    return this.allowed.get(keyOf(schema, name, role))?.columns;
  }

  allow(role: string, relation: Relation, columns: readonly string[] | undefined): string[] {
    const noted = this.allowedTo(role, relation);
    const isSame = noted && columns ? sameItems(noted, columns) : noted === columns;
    if (!this.keepsAllowed || !relation.mayAlter || isSame) return [];
    const key = rowOf(relation.schema, relation.name, role);
    return [
      columns
        ? `INSERT INTO headwater.allowed VALUES (${key}, ARRAY[${rowOf(...columns)}]::text[]) ON CONFLICT (schema, name, role) DO UPDATE SET columns = excluded.columns;`
        : `DELETE FROM headwater.allowed WHERE (schema, name, role) = (${key});`,
    ];
  }
}

function withheldRows(role: string, table: string, names: readonly string[]): string {
  return names.map((name) => `(${escapeLiteral(table)}::regclass, ${rowOf(role, name)})`).join(', ');
}
