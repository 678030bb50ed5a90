// The files of a proposed change, as the records that ingesting them would send.
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { DbtOptions } from '../../../../ingestors/formats/dbt/index.js';
import { readEntries } from '../../../../ingestors/formats/files/read-entries.js';
import { findSources, STANDARD_INPUT } from '../../../../ingestors/formats/files/sources.js';
import type { SqlOptions } from '../../../../ingestors/formats/sql-files/index.js';
import { SQL_FILES } from '../../../../ingestors/formats/sql-files/read.js';
import { InvalidInput } from '../../../base/errors.js';
import type { Client } from '../../../client/client.js';
import { type FileEntry, isRecord } from '../../../model/files/entries.js';
import { ServerCatalog } from '../../ingest/server-catalog.js';
import { type Change, type Location, recordIn } from './change.js';

export type { Change };
export type ChangeOptions = Partial<SqlOptions> & Omit<DbtOptions, 'environment' | 'known'>;

function locationOf(where: string): Location {
  const [, file = where, line] = /^(.*?):(\d+)(?::\d+)?$/s.exec(where) ?? [];
  return { file, line: line === undefined ? undefined : Number(line) };
}

function add(change: Change, entry: FileEntry): void {
  if (isRecord(entry)) change.records.push({ record: recordIn(entry), ...locationOf(entry.where) });
  else if (entry.kind === 'error') change.unread.push({ message: entry.message, ...locationOf(entry.where) });
  else change.warnings.push(entry);
}

function dbtTargetAt(path: string): string | undefined {
  if (basename(path) === 'manifest.json') return dirname(path);
  if (existsSync(join(path, 'manifest.json'))) return path;
  return existsSync(join(path, 'dbt_project.yml')) ? join(path, 'target') : undefined;
}

/** A folder with any SQL in it is taken for SQL alone, since its JSON is some tool's settings. */
async function holdsSql(path: string): Promise<boolean> {
  if (path === STANDARD_INPUT) return false;
  if (!statSync(path).isDirectory()) return SQL_FILES.matches({ name: path });
  return (await findSources([path], SQL_FILES)).some((source) => 'open' in source);
}

export async function readChange(client: Client, paths: readonly string[], options: ChangeOptions): Promise<Change> {
  const missing = paths.filter((path) => path !== STANDARD_INPUT && !existsSync(path));
  if (missing.length > 0) throw new InvalidInput(missing.map((path) => `${path}: no such file or folder.`).join('\n'));
  const change: Change = { records: [], unread: [], warnings: [] };
  const [sql, json]: [string[], string[]] = [[], []];
  for (const path of paths) {
    const target = dbtTargetAt(path);
    if (target === undefined) ((await holdsSql(path)) ? sql : json).push(path);
    else await (await import('./dbt.js')).addDbt(change, client, target, options);
  }
  if (sql.length > 0) {
    const { namespace } = options;
    if (!namespace) throw new InvalidInput('SQL files need --namespace: the warehouse, such as postgres://db:5432.');
    const { proposeSql } = await import('../../../../ingestors/formats/sql-files/propose.js');
    for (const entry of await proposeSql(new ServerCatalog(client), sql, { ...options, namespace })) add(change, entry);
  }
  for await (const entry of readEntries(await findSources(json))) add(change, entry);
  if (change.records.length + change.unread.length === 0) {
    throw new InvalidInput(`Found no SQL, dbt target, snapshot or event in ${paths.join(', ')}.`);
  }
  return change;
}
