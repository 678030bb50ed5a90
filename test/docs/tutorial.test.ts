// Follows the tutorial on an empty server with the sample shop, and compares each command's output with the page.
import { cpSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { packagePath } from '../../src/base/package-root.js';
import { save, scratch, start, steady } from '../cli/harness.js';
import { useServer } from '../support/server.js';
import { blocksIn, fencesIn, TUTORIAL, wordsOf } from './pages.js';

const FENCES = fencesIn(TUTORIAL);
const STEPS = FENCES.flatMap(({ code }, index) =>
  code.startsWith('headwater ') ? [[code.trim(), FENCES[index + 1].code]] : [],
);

/** On the page, `…` stands for any text that is left out. */
function patternOf(shown) {
  const pieces = shown.split('…').map((piece) => piece.replace(/[$()*+.?[\\\]^{|}]/g, '\\$&'));
  return new RegExp(`^${pieces.join('[^]*')}$`);
}

const server = useServer();
beforeAll(() => {
  cpSync(packagePath('examples', 'shop', 'dbt'), scratch, { recursive: true });
  cpSync(packagePath('examples', 'shop', 'dbt-target'), join(scratch, 'target'), { recursive: true });
  mkdirSync(join(scratch, 'policy'));
  save('policy/policy.yml', blocksIn(TUTORIAL, /^yaml$/)[0]);
  save('change.sql', blocksIn(TUTORIAL, /^sql$/)[0]);
});

test('every output on the page belongs to a command that is run', () => {
  expect(STEPS.length).toBeGreaterThan(8);
  expect(STEPS.map(([, shown]) => shown)).toEqual(blocksIn(TUTORIAL, /^text$/));
});

test.each(STEPS)('%s', async (command, shown) => {
  const running = start(wordsOf(command).slice(1), { HEADWATER_URL: server.url, PGPORT: '5432' });
  const { code, stdout, stderr } = await running.finished();
  // A command prints its notices before its answer or after it, and the page shows only those that come before.
  expect(steady(command.includes(' ingest ') ? stderr + stdout : stdout)).toMatch(patternOf(shown));
  expect(code).toBe(command.startsWith('headwater check') ? 2 : 0);
});
