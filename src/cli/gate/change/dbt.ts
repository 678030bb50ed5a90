import { dirname, join } from 'node:path';
import type { Node } from '../../../../ingestors/formats/dbt/artifacts.js';
import type { DbtOptions } from '../../../../ingestors/formats/dbt/index.js';
import { proposeDbt } from '../../../../ingestors/formats/dbt/proposal/index.js';
import type { Client } from '../../../client/client.js';
import type { SqlColumn } from '../../../model/facts/sql.js';
import { type FileEntry, isRecord } from '../../../model/files/entries.js';
import { dbtLookups, ServerCatalog } from '../../ingest/server-catalog.js';
import { type Change, recordIn } from './change.js';

async function fullSchemas(
  known: ServerCatalog,
  namespace: string,
  tables: string[],
): Promise<Map<string, SqlColumn[]>> {
  const schemas = [...(await known.schemas(namespace, tables))].filter(([, { partial }]) => !partial);
  return new Map(schemas.map(([name, { fields }]) => [name, fields]));
}

export async function addDbt(
  change: Change,
  client: Client,
  folder: string,
  options: Omit<DbtOptions, 'environment'>,
): Promise<void> {
  const known = new ServerCatalog(client);
  const proposal = await proposeDbt(folder, {
    ...options,
    environment: process.env,
    ...dbtLookups(client),
    schemas: (namespace, tables) => fullSchemas(known, namespace, tables),
  });
  const { project, namespace } = proposal;
  const { manifestPath } = project.target;
  const fileOf = (node: Node | undefined): string =>
    node?.original_file_path ? join(options.projectDir ?? dirname(folder), node.original_file_path) : manifestPath;
  const add = (entry: FileEntry, background: boolean): void => {
    if (isRecord(entry)) {
      change.records.push({ record: recordIn(entry), file: fileOf(project.byId.get(entry.where)), background });
    } else if (entry.kind === 'error') change.unread.push({ file: entry.where, message: entry.message });
    else change.warnings.push(entry);
  };
  for (const entry of proposal.background) add(entry, true);
  for (const entry of proposal.change) add(entry, false);
  for (const { node, ...obstacle } of proposal.obstacles) change.unread.push({ file: fileOf(node), ...obstacle });
  // Otherwise the change would seem to make new tables that nothing reads.
  if (!proposal.isKnown) {
    const message = `The server knows none of this project's models in ${namespace}. Ingest production first, or name its warehouse with --namespace.`;
    change.unread.push({ file: manifestPath, message });
  }
}
