import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf, SetupError } from '../../base/errors.js';
import { tryLockFolder } from '../../store/neo4j/embedded/folder-lock.js';

export interface DemoFolder {
  path: string;
  release: () => Promise<void>;
}

const MARKER = 'DEMO';
const PREFIX = 'headwater-demo-';
/** This file is written once the folder is locked, so an unlocked folder that has it was left by a dead demo. */
const THROWAWAY = 'THROWAWAY';

export async function temporaryFolder(parent: string = tmpdir()): Promise<DemoFolder> {
  await removeLeftovers(parent);
  const path = await mkdtemp(join(parent, PREFIX));
  const lock = await tryLockFolder(path);
  await writeFile(join(path, THROWAWAY), '');
  return {
    path,
    async release() {
      await rm(path, { recursive: true, force: true });
      await lock?.release();
    },
  };
}

/** A demo that is killed, or stopped while Neo4j starts, cannot clear up after itself. */
async function removeLeftovers(parent: string): Promise<void> {
  const paths = (await readdir(parent)).filter((name) => name.startsWith(PREFIX)).map((name) => join(parent, name));
  for (const path of paths.filter((folder) => existsSync(join(folder, THROWAWAY)))) {
    const lock = await tryLockFolder(path).catch(() => undefined);
    if (!lock) continue;
    await rm(path, { recursive: true, force: true }).catch(() => undefined);
    await lock.release();
  }
}

/** Takes a folder that is new, empty or an earlier demo's. Sample data could never be removed from a real store. */
export async function claimFolder(path: string): Promise<DemoFolder> {
  try {
    await mkdir(path, { recursive: true });
    const names = await readdir(path);
    if (names.length > 0 && !names.includes(MARKER)) throw new Error('it is not empty, and may hold a real store');
    await writeFile(join(path, MARKER), 'This store was made by `headwater demo`, and holds its sample data.\n');
  } catch (error) {
    throw new SetupError(
      `The demo cannot use ${path}: ${messageOf(error)}. Name a new folder, or leave out --data-dir.`,
    );
  }
  return { path, release: () => Promise.resolve() };
}
