import { mkdir, mkdtemp, readdir, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { messageOf, SetupError } from '../../errors.js';

export interface DemoFolder {
  path: string;
  release: () => Promise<void>;
}

const MARKER = 'DEMO';

export async function temporaryFolder(): Promise<DemoFolder> {
  const path = await mkdtemp(join(tmpdir(), 'headwater-demo-'));
  return { path, release: () => rm(path, { recursive: true, force: true }) };
}

/** Takes a folder that is new, empty or an earlier demo's. The journal forgets nothing, so no other will do. */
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
