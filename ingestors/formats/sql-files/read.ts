// Finds SQL files, and gives each a path that is the same wherever the command is run from.
import { existsSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { dirname, join, relative, sep } from 'node:path';
import { InvalidInput } from '../../../src/base/errors.js';
import type { FileProblem } from '../../../src/model/files/entries.js';
import { textOf } from '../csv/text.js';
import { findSources, STANDARD_INPUT, unreadable } from '../files/sources.js';

export interface SqlFile {
  /** The file's name as the user gave it. */
  name: string;
  /** The path that the file's jobs are named after. */
  path: string;
  text: string;
}

export const SQL_FILES = {
  name: 'SQL',
  matches: ({ name }: { name: string }) => /\.(?:sql|ddl|hql)(?:\.gz)?$/i.test(name),
};

function repositoryOf(path: string): string | undefined {
  const folder = dirname(path);
  if (existsSync(join(folder, '.git'))) return folder;
  return folder === path ? undefined : repositoryOf(folder);
}

async function realRoot(root: string): Promise<string> {
  return realpath(root).catch((error: unknown) => {
    throw new InvalidInput(`--root ${root}: ${unreadable(root, error).message}.`);
  });
}

export async function readFiles(
  paths: string[],
  root: string | undefined,
  problems: FileProblem[],
): Promise<SqlFile[]> {
  if (paths.includes(STANDARD_INPUT)) {
    throw new InvalidInput('SQL cannot come from standard input, since its jobs are named after its file.');
  }
  const given = root === undefined ? undefined : await realRoot(root);
  const files = new Map<string, SqlFile>();
  for (const source of await findSources(paths, SQL_FILES)) {
    if (!('open' in source)) {
      // A folder of SQL often has other files too, so warnings about skipped files are dropped.
      if (source.kind === 'error') problems.push(source);
      continue;
    }
    try {
      const real = await realpath(source.name);
      if (files.has(real)) continue;
      const base = given ?? repositoryOf(real);
      const { text, problems: remarks } = await textOf(source);
      problems.push(...remarks);
      files.set(real, { name: source.name, path: (base ? relative(base, real) : real).replaceAll(sep, '/'), text });
    } catch (error) {
      problems.push(unreadable(source.name, error));
    }
  }
  return [...files.values()];
}
