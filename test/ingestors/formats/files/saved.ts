import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from '@jest/globals';

const folder = mkdtempSync(join(tmpdir(), 'headwater-csv-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** Writes a file, and returns its path. */
export function saved(content, name = 'a.csv') {
  writeFileSync(join(folder, name), content);
  return join(folder, name);
}

/** As the CLI prints them, without the folder. */
export function linesOf(problems) {
  return problems.map(({ where, kind, message }) => `${where}: ${kind}: ${message}`.replaceAll(join(folder, '/'), ''));
}
