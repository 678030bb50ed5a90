import { by, sameItems, unique } from '../../../src/base/collections.js';
import { Unavailable } from '../../../src/base/errors.js';
import { listed } from '../../../src/base/text.js';
import type { FileProblem } from '../../../src/model/files/entries.js';
import type { SnapshotDataset } from '../../formats/snapshot/write.js';
import type { Catalog, Scope, View } from '../database/catalog.js';
import type { HostAddress } from '../database/host.js';
import { Grants } from './grants.js';
import { readPrograms } from './programs.js';
import { inSession, type Query } from './session.js';
import { tablesIn } from './sql-text.js';
import { readTables, SYSTEM_SCHEMAS, type Table } from './tables.js';

/** The privileges that make triggers, routines and events visible. */
const SHOW_PROGRAMS = ['TRIGGER', 'EXECUTE', 'EVENT'];

/** MariaDB's lines hold the hash of the password, so they are never shown. */
async function grantLines(query: Query): Promise<string[]> {
  return (await query<[string]>('SHOW GRANTS')).map(([line]) => line).sort();
}

function datasetOf({ schema, table, name, isView, comment, fields }: Table, grants: Grants): SnapshotDataset {
  const kind = isView ? 'VIEW' : 'TABLE';
  // The comment of a table that cannot be opened is the error.
  if (fields.length === 0) return { name, kind };
  return { name, kind, description: comment, fields: grants.seesTable(schema, table) ? fields : undefined };
}

function scopesOf(tables: readonly Table[], chosen: readonly string[], grants: Grants, ofPrograms: Grants[]): Scope[] {
  const scope = (prefix: string, complete: boolean): Scope => ({
    prefix,
    complete,
    showsPrograms: complete && ofPrograms.every((one) => (prefix ? one.seesSchema(prefix.slice(0, -1)) : one.seesAll)),
    datasets: tables.filter(({ name }) => name.startsWith(prefix)).map((table) => datasetOf(table, grants)),
  });
  // Only a scope of the whole server can tell that a schema has been dropped.
  if (chosen.length === 0 && (grants.seesAll || tables.length === 0)) return [scope('', grants.seesAll)];
  const schemas = unique(chosen.length > 0 ? chosen : tables.map(({ schema }) => schema));
  return schemas.map((schema) => scope(`${schema}.`, grants.seesSchema(schema)));
}

function viewsOf({ name, definition, isUpdatable = false }: Table): View[] {
  if (definition === undefined) return [];
  const own = tablesIn(definition).filter(([schema]) => !SYSTEM_SCHEMAS.includes(schema));
  const inputs = unique(own.map((parts) => parts.join('.')));
  return [{ name, sql: definition, inputs, isUpdatable }];
}

function warningsOf(
  tables: readonly Table[],
  scopes: readonly Scope[],
  grants: Grants,
  hidden: string[],
): FileProblem[] {
  const warning = (names: string[], message: string): FileProblem[] =>
    names.length > 0 ? [{ kind: 'warning', where: listed(names), message }] : [];
  const named = (test: (table: Table) => boolean): string[] => tables.filter(test).map(({ name }) => name);
  return [
    ...warning(
      scopes.flatMap(({ prefix, complete, datasets }) => (complete || !datasets[0] ? [] : prefix.slice(0, -1))),
      'the grants may hide tables here, so none is removed. Grant REFERENCES on the whole schema.',
    ),
    ...warning(
      named(({ schema, table }) => !grants.seesTable(schema, table)),
      'the grants may hide columns here, so the columns stay as they were. Grant REFERENCES on the whole table.',
    ),
    ...warning(
      named(({ schema, table, fields }) => fields.length === 0 && grants.seesTable(schema, table)),
      'the database lists no columns here, as for a broken view. The columns stay as they were.',
    ),
    ...warning(
      named(({ isView, definition }) => isView && definition === undefined),
      'the definition is hidden, so the lineage stays as it was. Grant SHOW VIEW and SELECT on the view.',
    ),
    ...warning(
      scopes.flatMap(({ prefix, complete, showsPrograms }) =>
        complete && !showsPrograms ? prefix.slice(0, -1) || '*.*' : [],
      ),
      `the grants may hide triggers, routines and events here, and so what they write. Grant ${SHOW_PROGRAMS.join(', ')}.`,
    ),
    ...warning(
      hidden,
      'the body is hidden, so the lineage stays as it was. Grant SHOW_ROUTINE or, in MariaDB, SELECT on mysql.proc.',
    ),
  ];
}

export async function readCatalog(
  address: HostAddress,
  schemas: readonly string[],
): Promise<Omit<Catalog, 'inheritances'>> {
  const chosen = schemas.length === 0 && address.database !== undefined ? [address.database] : schemas;
  // A session keeps some of the grants that it began with, so they are read before it begins, and again at its end.
  const lines = await inSession(address, grantLines);
  return inSession(address, async (query) => {
    const tables = (await readTables(query, chosen)).sort(by(({ name }) => name));
    const programs = await readPrograms(query, chosen);
    const [partialRevokes] = await query<[string, string]>("SHOW VARIABLES LIKE 'partial_revokes'");
    if (!sameItems(lines, await grantLines(query))) throw new Unavailable('The grants changed during the scan.');

    const wildcards = partialRevokes?.[1] !== 'ON';
    const grants = new Grants(lines, { wildcards });
    const ofPrograms = SHOW_PROGRAMS.map((privilege) => new Grants(lines, { wildcards, privileges: [privilege] }));
    const scopes = scopesOf(tables, chosen, grants, ofPrograms);
    const problems = warningsOf(tables, scopes, grants, programs.unread);
    const names = tables.map(({ name }) => name);
    return { scopes, views: tables.flatMap(viewsOf), ...programs, tables: names, problems };
  });
}
