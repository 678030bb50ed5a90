import type { ClientBase } from 'pg';
import { unique } from '../../../src/base/collections.js';
import { listed } from '../../../src/base/text.js';
import type { SnapshotDataset } from '../../formats/snapshot/write.js';
import type { Catalog, Inheritance } from '../database/catalog.js';
import type { HostAddress } from '../database/host.js';
import { connect } from './connect.js';
import { readDefinitions } from './definitions.js';
import { readPrograms } from './programs.js';
import { BEGIN, DEFINITIONS, type DefinitionRow, RELATIONS, type RelationRow } from './queries.js';

function datasetOf({ name, is_view, description, fields }: RelationRow): SnapshotDataset {
  return { name, kind: is_view ? 'VIEW' : 'TABLE', description: description ?? undefined, fields: fields ?? undefined };
}

function inheritancesOf({ name: child, is_partition, parents }: RelationRow): Inheritance[] {
  const kind = is_partition ? 'partition' : 'inheritance';
  return (parents ?? []).map(({ name: parent, columns }) => ({ kind, child, parent, columns: columns ?? [] }));
}

export async function readWith(client: ClientBase, schemas: readonly string[]): Promise<Catalog> {
  await client.query(BEGIN);
  // A pooler may know the database by another name.
  const database = (await client.query<{ name: string }>('SELECT current_database() AS name')).rows[0]?.name;
  const prefixes = schemas.length > 0 ? unique(schemas).map((schema) => `${database}.${schema}.`) : [`${database}.`];
  const { rows } = await client.query<RelationRow>(RELATIONS, [prefixes]);
  await client.query('ROLLBACK');

  const views = await readDefinitions<RelationRow, DefinitionRow>(
    client,
    DEFINITIONS,
    rows.filter(({ is_view }) => is_view),
  );
  const programs = await readPrograms(client, prefixes);
  const locked = [...views.locked.map(({ name }) => name), ...programs.unread];
  const message = 'locked, so its definition could not be read. Its lineage stays as it was.';
  return {
    database,
    scopes: prefixes.map((prefix) => ({
      prefix,
      complete: true,
      showsPrograms: true,
      datasets: rows.filter(({ name }) => name.startsWith(prefix)).map(datasetOf),
    })),
    views: views.read.map(({ name, sql, inputs, is_updatable, is_granted }) => ({
      name,
      sql,
      inputs,
      isUpdatable: is_updatable,
      isGranted: is_granted === true,
    })),
    ...programs,
    unread: locked,
    inheritances: rows.flatMap(inheritancesOf),
    problems: locked.length > 0 ? [{ kind: 'warning', where: listed(locked), message }] : [],
  };
}

export async function readCatalog(address: HostAddress, schemas: readonly string[]): Promise<Catalog> {
  const client = await connect(address, 'headwater scan');
  try {
    return await readWith(client, schemas);
  } finally {
    await client.end();
  }
}
