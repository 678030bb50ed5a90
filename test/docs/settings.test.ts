import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { packagePath } from '../../src/base/package-root.js';
import { misspeltVariables, VARIABLES } from '../../src/base/settings.js';

const namesIn = (text) => new Set(text.match(/\b(?:HEADWATER|NEO4J|MARQUEZ)_\w*[A-Z]\b/g));

test('the manual lists every setting, and no other', () => {
  expect(namesIn(readFileSync(packagePath('docs', 'reference', 'settings.md'), 'utf8'))).toEqual(new Set(VARIABLES));
});

test('the source names no variable that is not a setting', () => {
  const source = ['src', 'ingestors'].flatMap((folder) =>
    readdirSync(packagePath(folder), { recursive: true })
      .filter((file) => file.endsWith('.ts'))
      .map((file) => readFileSync(packagePath(folder, file), 'utf8')),
  );
  // Those are handed to Neo4j, or are constants.
  expect(namesIn(source.join('\n'))).toEqual(new Set([...VARIABLES, 'NEO4J_CONF', 'NEO4J_HOME', 'NEO4J_VERSION']));
});

test('a misspelt variable is pointed out, and those of other programs are not', () => {
  const names = [
    'HEADWATER_ADMINKEY',
    'NEO4J_URL',
    'headwater_naming',
    'HEADWATER_SERVICE_HOST',
    'HEADWATER_PORT',
    'HEADWATER_URL',
    'HEADWATER_URI',
    'PATH',
  ];
  expect(misspeltVariables(Object.fromEntries(names.map((name) => [name, 'x'])))).toEqual([
    'HEADWATER_ADMINKEY is not a setting. Did you mean HEADWATER_ADMIN_KEY?',
    'NEO4J_URL is not a setting. Did you mean NEO4J_URI?',
    'headwater_naming is not a setting. Did you mean HEADWATER_NAMING?',
  ]);
});
