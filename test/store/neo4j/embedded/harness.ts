import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll } from '@jest/globals';
import { packagePath } from '../../../../src/base/package-root.js';

const owners: { kill(): Promise<void> }[] = [];
export const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'headwater-embedded-')));

afterAll(async () => {
  for (const owner of owners) await owner.kill();
  await until(() => processesNaming(scratch).length === 0);
  rmSync(scratch, { recursive: true, force: true });
});

export async function until(condition: () => unknown) {
  while (!condition()) await sleep(50);
}

export function processesNaming(text: string) {
  return execFileSync('ps', ['-A', '-ww', '-o', 'pid=,command='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(text))
    .map((line) => Number.parseInt(line));
}

/** Runs owner.js as the leader of a process group, as a shell would run Headwater. */
export function startOwner(dataDir: string, env: NodeJS.ProcessEnv = {}) {
  const child = spawn(process.execPath, [packagePath('test/store/neo4j/embedded/owner.js'), dataDir], {
    env: { ...process.env, ...env },
    stdio: ['ignore', 'pipe', 'inherit'],
    detached: true,
  });
  const events: Record<string, any>[] = [];
  createInterface({ input: child.stdout }).on('line', (line) => events.push(JSON.parse(line)));
  let running = true;
  const closed = once(child, 'close').then(() => {
    running = false;
  });

  const owner = {
    pid: child.pid!,
    events,
    closed,
    /** The first event of this kind. Fails if the process ends without one. */
    async next(kind: string) {
      const find = () => events.find((event) => kind in event);
      await until(() => find() || !running);
      if (!find()) throw new Error(`No ${kind} among ${JSON.stringify(events)}`);
      return find()![kind];
    },
    signalGroup: (signal: NodeJS.Signals) => process.kill(-child.pid!, signal),
    async kill() {
      if (running) owner.signalGroup('SIGKILL');
      await closed;
    },
  };
  owners.push(owner);
  return owner;
}
