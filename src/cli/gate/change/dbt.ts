import { dirname, join } from 'node:path';
import type { Node } from '../../../../ingestors/formats/dbt/artifacts.js';
import { type DbtOptions, readDbt } from '../../../../ingestors/formats/dbt/index.js';
import { tableName } from '../../../../ingestors/formats/dbt/project.js';
import type { Client } from '../../../client/client.js';
import { isRecord } from '../../../model/files/entries.js';
import { dbtLookups, ServerCatalog } from '../../ingest/server-catalog.js';
import { type Change, recordIn } from './change.js';

const UNREAD: Record<string, string> = {
  uncompiled: 'has no compiled SQL. Run `dbt compile`',
  unbuilt: 'failed or was skipped in this run of dbt',
};

/** dbt's catalog describes the warehouse before the change, so it is sent as background and only fills gaps. */
export async function addDbt(
  change: Change,
  client: Client,
  folder: string,
  options: Omit<DbtOptions, 'environment'>,
): Promise<void> {
  const known = new ServerCatalog(client);
  const { project, builds, namespace, schemas, definitions } = await readDbt(folder, {
    ...options,
    environment: process.env,
    ...dbtLookups(client),
    isProposal: true,
  });
  const { manifestPath } = project.target;
  const fileOf = (node: Node | undefined): string =>
    node?.original_file_path ? join(options.projectDir ?? dirname(folder), node.original_file_path) : manifestPath;
  const nodes = new Map(project.nodes.map((node) => [node.unique_id, node]));
  for (const entry of [...schemas, ...definitions]) {
    if (isRecord(entry)) {
      const background = entry.kind === 'snapshot' && schemas.includes(entry);
      change.records.push({ record: recordIn(entry), file: fileOf(nodes.get(entry.where)), background });
    } else if (entry.kind === 'error') change.unread.push({ file: entry.where, message: entry.message });
    else change.warnings.push(entry);
  }
  for (const { node, lacking } of builds) {
    const fault = lacking && UNREAD[lacking];
    if (fault) change.unread.push({ file: fileOf(node), message: `The model ${node.name} ${fault}.` });
  }
  // Compiled for a schema of its own, a change would seem to make new tables that nothing reads.
  const tables = new Set((await known.names('datasets', namespace)).map((name) => name.toLowerCase()));
  if (project.built.length > 0 && !project.built.some((node) => tables.has(tableName(node).toLowerCase()))) {
    const message = `The server knows none of this project's models in ${namespace}. Compile it with the production target.`;
    change.unread.push({ file: manifestPath, message });
  }
}
