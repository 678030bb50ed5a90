// Brings a clone to a state in which it can run. It has to work before anything is installed.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { beginBuild, isBuilt, readIfPresent } from './stamps.js';

const root = fileURLToPath(new URL('..', import.meta.url));
const BUILD_INPUTS = [
  'src',
  'ingestors',
  'console',
  'scripts',
  'schema.graphql',
  'tsconfig.json',
  'package.json',
  'package-lock.json',
];
const BUILD_STAMP = 'dist/.built-from';

export function setUp() {
  if (!isInstalled()) {
    console.error('Installing dependencies');
    // npm hands its own flags down to scripts, and these would defeat the install.
    npm('ci', '--include=dev', '--dry-run=false', '--global=false', '--no-audit', '--no-fund', '--loglevel=error');
  }
  if (!isBuilt(BUILD_STAMP, BUILD_INPUTS)) {
    console.error('Building');
    const stamp = beginBuild(BUILD_STAMP, BUILD_INPUTS);
    npm('run', '--silent', 'build');
    stamp();
  }
}

/** Compares what is installed with the lockfile, so it does not matter which npm command installed it. */
export function isInstalled() {
  // npm writes this last, so an interrupted install lacks it.
  if (!existsSync(join(root, 'node_modules', '.package-lock.json'))) return false;
  const { packages } = JSON.parse(readFileSync(join(root, 'package-lock.json'), 'utf8'));
  return Object.entries(packages).every(([path, { version, optional }]) => {
    if (path === '') return true;
    const manifest = readIfPresent(join(root, path, 'package.json'));
    return manifest ? JSON.parse(manifest).version.replace(/^v/, '') === version : optional;
  });
}

/** Its output goes to standard error, so that standard output is the command's own. */
function npm(...args) {
  const { status } = spawnSync(`npm ${args.join(' ')}`, { cwd: root, shell: true, stdio: ['ignore', 2, 2] });
  if (status === 0) return;
  console.error(`"npm ${args.join(' ')}" failed.`);
  process.exit(status ?? 1);
}
