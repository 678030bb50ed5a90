import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from '@jest/globals';
import { packagePath } from '../../../../src/base/package-root.js';
import { spawnTethered } from '../../../../src/store/neo4j/embedded/tethered-process.js';
import { processesNaming, scratch, until } from './harness.js';

const BUILT = pathToFileURL(packagePath('dist/src/store/neo4j/embedded/tethered-process.js'));

test('leaves nothing running when killed between starting a process and its watchdog', async () => {
  const name = join(scratch, 'orphan');
  const owner = `
    import { subscribe } from 'node:diagnostics_channel';
    import { spawnTethered } from '${BUILT}';
    let started = 0;
    subscribe('child_process', () => ++started === 2 && process.kill(process.pid, 'SIGKILL'));
    spawnTethered('sh', ['-c', 'sleep 200; :', ${JSON.stringify(name)}], {});`;
  expect(spawnSync(process.execPath, ['--input-type=module'], { input: owner }).signal).toBe('SIGKILL');
  await until(() => processesNaming(name).length === 0);
});

test('passes arguments as they are, and gives the process its own id and no input', async () => {
  const words = ['a b', '$HOME', '*', '', '"'];
  const child = spawnTethered('sh', ['-c', 'cat; printf "%s\\n" $$ "$@"', 'sh', ...words], {});
  expect(await child.ended).toBe(true);
  expect(child.output().split('\n')).toEqual([String(child.pid), ...words]);
});

test('names a program that is not there', async () => {
  const child = spawnTethered('no-such-program', [], {});
  expect(await child.ended).toBe(false);
  expect(child.output()).toContain('no-such-program');
});

test('names a folder that is not there', async () => {
  const child = spawnTethered('sh', [], { cwd: join(scratch, 'nowhere') });
  expect(await child.ended).toBe(false);
  expect(child.output()).toContain('ENOENT');
});
