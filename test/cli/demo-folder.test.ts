import { cpSync, mkdirSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { claimFolder, temporaryFolder } from '../../src/cli/demo/folder.js';
import { save, scratch } from './harness.js';

test("a temporary folder goes when released, and a killed demo's goes when the next starts", async () => {
  const parent = join(scratch, 'temporary');
  mkdirSync(join(parent, 'headwater-demo-of-a-user'), { recursive: true });
  const running = await temporaryFolder(parent);
  cpSync(running.path, join(parent, 'headwater-demo-killed'), { recursive: true });

  const next = await temporaryFolder(parent);
  expect(new Set(readdirSync(parent))).toEqual(
    new Set(['headwater-demo-of-a-user', basename(running.path), basename(next.path)]),
  );
  await running.release();
  await next.release();
  expect(readdirSync(parent)).toEqual(['headwater-demo-of-a-user']);
});

test("a named folder must be new, empty or an earlier demo's", async () => {
  const path = join(scratch, 'named');
  await claimFolder(path);
  save('named/data', '');
  expect((await claimFolder(path)).path).toBe(path);
  await expect(claimFolder(scratch)).rejects.toThrow('it is not empty, and may hold a real store');
});
