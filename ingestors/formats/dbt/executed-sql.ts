// The SQL that dbt leaves in files, and not in its manifest.
import { readdir, stat } from 'node:fs/promises';
import { basename, join, relative } from 'node:path';
import { by, mapAll, mapInBatches } from '../../../src/base/collections.js';
import { readIfThere } from '../../../src/base/files.js';
import type { Manifest, Node } from './artifacts.js';

const FILES_AT_ONCE = 50;

export function isMicrobatch({ config }: Node): boolean {
  return config?.materialized === 'incremental' && config.incremental_strategy === 'microbatch';
}

/** A node's file, as dbt's `get_target_write_path` names it, or undefined if that would be outside the folder. */
function pathOf(folder: string, node: Node): string | undefined {
  const [own = '', original = ''] = [node.path, node.original_file_path].map((path) => path?.replaceAll('\\', '/'));
  const path = join(folder, node.package_name ?? '', original, basename(own) === basename(original) ? '' : own);
  return relative(folder, path).startsWith('..') ? undefined : path;
}

/** A microbatch model is compiled once for each batch, into a folder of its name. Older batches may have older SQL. */
async function newestBatch(modelPath: string): Promise<string | undefined> {
  const folder = modelPath.replace(/\.sql$/, '');
  const names = (await readdir(folder).catch((): string[] => [])).filter((name) => name.endsWith('.sql'));
  const files = await mapAll(names.sort(), async (name) => ({ name, time: (await stat(join(folder, name))).mtimeMs }));
  const newest = files.sort(by(({ time }) => time)).at(-1);
  return newest && join(folder, newest.name);
}

async function fileOf(folder: string, node: Node): Promise<string | undefined> {
  if (node.resource_type === 'test') return node.config?.store_failures ? undefined : pathOf(join(folder, 'run'), node);
  const compiled = isMicrobatch(node) ? pathOf(join(folder, 'compiled'), node) : undefined;
  return compiled && newestBatch(compiled);
}

export async function readExecutedSql(folder: string, { nodes }: Manifest): Promise<Map<string, string>> {
  const found = await mapInBatches(Object.values(nodes), FILES_AT_ONCE, async (node): Promise<[string, string][]> => {
    const path = await fileOf(folder, node);
    // A name too long for the file system is one that dbt could not write either.
    const sql = path && (await readIfThere(path).catch(() => undefined));
    return sql ? [[node.unique_id, sql]] : [];
  });
  return new Map(found.flat());
}
