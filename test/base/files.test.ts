import { execFileSync } from 'node:child_process';
import { lstatSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { writeAtomically } from '../../src/base/files.js';
import { scratch } from '../cli/harness.js';

test('a write that breaks off leaves the old file, and nothing beside it', async () => {
  const path = join(scratch, 'new', 'backup');
  await writeAtomically(path, 'old');
  async function* broken() {
    yield 'half';
    throw new Error('cut');
  }
  await expect(writeAtomically(path, broken())).rejects.toThrow('cut');
  expect([readFileSync(path, 'utf8'), readdirSync(join(scratch, 'new'))]).toEqual(['old', ['backup']]);
});

test('a link or a pipe is written through, and not replaced', async () => {
  const [target, link, pipe] = ['target', 'link', 'pipe'].map((name) => join(scratch, name));
  await writeAtomically(target, 'old');
  symlinkSync(target, link);
  execFileSync('mkfifo', [pipe]);
  const [piped] = await Promise.all([
    readFile(pipe, 'utf8'),
    writeAtomically(pipe, 'new'),
    writeAtomically(link, 'new'),
  ]);
  expect([piped, lstatSync(pipe).isFIFO(), readFileSync(target, 'utf8'), lstatSync(link).isSymbolicLink()]).toEqual([
    'new',
    true,
    'new',
    true,
  ]);
});
