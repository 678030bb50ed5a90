import { execFile } from 'node:child_process';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { GRACE_SECONDS } from './tethered-process.js';

export async function recordProcess(home: string, pid: number | undefined): Promise<void> {
  await writeFile(join(home, 'neo4j.pid'), `${pid ?? ''}\n`);
}

/**
 * Stops the Neo4j of a Headwater that was killed, which may still be writing its last checkpoint. The caller holds the
 * data folder's lock, so no living Headwater is using that Neo4j.
 */
export async function stopPredecessor(home: string, report: (message: string) => void): Promise<void> {
  const pid = Number(await readFile(join(home, 'neo4j.pid'), 'utf8').catch(() => ''));
  // The command line is checked, since another process may have been given the same id.
  const isAlive = async (): Promise<boolean> => (await commandLine(pid)).includes(`--home-dir=${home} `);
  if (!(pid > 0 && (await isAlive()))) return;

  report('Waiting for the Neo4j of an earlier run to stop');
  const deadline = Date.now() + GRACE_SECONDS * 1000;
  signal(pid, 'SIGTERM');
  while (await isAlive()) {
    if (Date.now() > deadline) signal(pid, 'SIGKILL');
    await sleep(100);
  }
}

/** Empty if there is no such process, and on Windows, where Neo4j ends at once with Headwater. */
async function commandLine(pid: number): Promise<string> {
  try {
    if (process.platform === 'linux') return (await readFile(`/proc/${pid}/cmdline`, 'utf8')).replaceAll('\0', ' ');
    return (await promisify(execFile)('ps', ['-ww', '-o', 'command=', '-p', String(pid)])).stdout;
  } catch {
    return '';
  }
}

function signal(pid: number, name: NodeJS.Signals): void {
  try {
    process.kill(pid, name);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ESRCH') throw error;
  }
}
