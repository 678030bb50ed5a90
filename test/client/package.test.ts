// `headwater/client` as a program that has installed the package meets it.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { packagePath } from '../../src/base/package-root.js';

const project = mkdtempSync(join(tmpdir(), 'headwater-user-'));
afterAll(() => rmSync(project, { recursive: true }));

// Neither the server's code nor any dependency is copied, so importing one would fail.
beforeAll(() => {
  const installed = join(project, 'node_modules', 'headwater');
  mkdirSync(installed, { recursive: true });
  for (const path of [
    'package.json',
    'dist/src/client',
    'dist/src/base',
    'dist/src/model/files',
    'dist/src/model/openlineage',
  ]) {
    cpSync(packagePath(path), join(installed, path), { recursive: true });
  }
});

function node(...args) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd: project, encoding: 'utf8' });
  return { status, output: stdout + stderr };
}

test('loads without the server and without any dependency', () => {
  const program = "console.log(Object.keys(await import('headwater/client')).join())";
  expect(node('--input-type=module', '-e', program)).toEqual({
    status: 0,
    output: 'EmitError,Emitter,Headwater,InvalidInput,SetupError,Unavailable\n',
  });
});

test('its declarations take right programs and refuse wrong ones', () => {
  writeFileSync(
    join(project, 'program.mts'),
    `import { Emitter, Headwater } from 'headwater/client';
    const name = { namespace: 'db', name: 'people' };
    const emitter = new Emitter({ producer: 'urn:test', onFailure: ({ event }) => emitter.emit(event) });
    emitter.emit({ dataset: { ...name, facets: { schema: { fields: [{ name: 'id' }] }, tags: { _deleted: true }, my_own: { a: 1 } } } });
    emitter.startRun({ job: { ...name, facets: { sql: { query: 'select 1' } } } }).complete({ outputs: [name] });
    // @ts-expect-error
    emitter.emit({ dataset: { ...name, facets: { schema: { fields: [{ type: 'int' }] } } } });
    // @ts-expect-error
    emitter.emit({ dataset: name, job: name });
    // @ts-expect-error
    emitter.emit({ eventType: 'DONE', run: { runId: '' }, job: name });
    for await (const { asset } of new Headwater().changes({ filter: { kinds: ['TAG_ADDED'] } })) {
      if (asset?.__typename === 'Column') asset.dataset.name.trim();
      // @ts-expect-error
      asset?.dataset;
    }`,
  );
  const compiler = packagePath('node_modules', 'typescript', 'bin', 'tsc');
  const flags = '--noEmit --strict --exactOptionalPropertyTypes --module nodenext --target es2022'.split(' ');
  expect(node(compiler, ...flags, 'program.mts')).toEqual({ status: 0, output: '' });
});
