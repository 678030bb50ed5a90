import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { minVersion, satisfies } from 'semver';
import { packagePath } from '../../src/base/package-root.js';

const read = (file) => readFileSync(packagePath(file), 'utf8');
const { engines } = JSON.parse(read('package.json'));
const { packages } = JSON.parse(read('package-lock.json'));

const refusing = (node, isDev) =>
  Object.entries(packages)
    .filter(([, entry]) => Boolean(entry.dev) === isDev && !satisfies(node, entry.engines?.node ?? '*'))
    .map(([path, entry]) => `${path} needs Node ${entry.engines.node}`);

test('every production dependency accepts the oldest Node that `engines` allows', () => {
  expect(refusing(minVersion(engines.node), false)).toEqual([]);
});

test('every dependency accepts the Node that a clone installs for itself', () => {
  const [, pinned] = /PINNED_NODE = '(.+)'/.exec(read('scripts/set-up.js'));
  expect([...refusing(pinned, false), ...refusing(pinned, true)]).toEqual([]);
});

test('`engines` has the form that bin/node-version.js reads', () => {
  expect(engines.node).toMatch(/^>=\d+(\.\d+)*$/);
});
