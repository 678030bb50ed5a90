// Brings a clone to a state in which it can run. It has to work before anything is installed.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isNodeTooOld, NODE_NEEDED } from '../bin/node-version.js';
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
const PINNED_NODE = '22.24.0';
// npm hands its own flags down to scripts, and some of those would defeat an install.
const INSTALL_FLAGS = '--include=dev --dry-run=false --global=false --no-audit --no-fund --loglevel=error';

export function setUp() {
  if (!isInstalled()) {
    console.error('Installing dependencies');
    npm('ci', INSTALL_FLAGS);
  }
  if (isNodeTooOld) installPinnedNode();
  if (!isBuilt(BUILD_STAMP, BUILD_INPUTS)) {
    console.error('Building');
    const stamp = beginBuild(BUILD_STAMP, BUILD_INPUTS);
    npm('run', '--silent', 'build');
    stamp();
  }
}

/**
 * Puts a Node into node_modules/.bin, where npm's scripts and npx look first. The `pre` scripts of package.json get
 * here before the script that they precede has started, so even a first run uses that Node.
 */
function installPinnedNode() {
  const system = `${process.platform.replace('win32', 'win')}-${process.arch}`;
  // These are the packages behind npm's `node` package, which would need an install script to choose among them.
  const name = system === 'darwin-arm64' ? `node-bin-${system}` : `node-${system}`;
  if (installedVersion(`node_modules/${name}`) === PINNED_NODE) return;
  if (process.platform === 'linux' && !process.report.getReport().header.glibcVersionRuntime) {
    console.error(`${NODE_NEEDED} Upgrade Node: npm has no build of it for a Linux without glibc.`);
    process.exit(1);
  }
  console.error(`${NODE_NEEDED} Installing Node ${PINNED_NODE} in node_modules, for this clone only`);
  npm('install', '--no-save', '--ignore-scripts', INSTALL_FLAGS, `${name}@${PINNED_NODE}`);
}

function installedVersion(path) {
  const manifest = readIfPresent(join(root, path, 'package.json'));
  return manifest && JSON.parse(manifest).version.replace(/^v/, '');
}

/** Compares what is installed with the lockfile, so it does not matter which npm command installed it. */
export function isInstalled() {
  // npm writes this last, so an interrupted install lacks it.
  if (!existsSync(join(root, 'node_modules', '.package-lock.json'))) return false;
  const { packages } = JSON.parse(readFileSync(join(root, 'package-lock.json'), 'utf8'));
  return Object.entries(packages).every(([path, { version, optional }]) => {
    if (path === '') return true;
    const installed = installedVersion(path);
    return installed ? installed === version : optional;
  });
}

/** npm's output goes to standard error, so that standard output holds only what the user's command prints. */
function npm(...args) {
  const { status } = spawnSync(`npm ${args.join(' ')}`, { cwd: root, shell: true, stdio: ['ignore', 2, 2] });
  if (status === 0) return;
  console.error(`"npm ${args.join(' ')}" failed.`);
  process.exit(status ?? 1);
}
