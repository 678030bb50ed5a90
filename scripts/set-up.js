// Brings a clone to a state in which it can run. It has to work before anything is installed.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const BUILD_INPUTS = [
  'src',
  'ingestors',
  'scripts',
  'schema.graphql',
  'tsconfig.json',
  'package.json',
  'package-lock.json',
];
const GENERATED = join(root, 'src', 'graphql', 'generated.ts');
const BUILD_STAMP = join(root, 'dist', '.built-from');

export function setUp() {
  if (!isInstalled()) {
    console.error('Installing dependencies');
    // npm hands its own flags down to scripts, and these would defeat the install.
    npm('ci', '--include=dev', '--dry-run=false', '--global=false', '--no-audit', '--no-fund', '--loglevel=error');
  }
  const inputs = digestOfInputs();
  if (readIfPresent(BUILD_STAMP) !== inputs) {
    console.error('Building');
    rmSync(BUILD_STAMP, { force: true });
    npm('run', '--silent', 'build');
    writeFileSync(BUILD_STAMP, inputs);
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

function digestOfInputs() {
  const hash = createHash('sha256');
  for (const file of BUILD_INPUTS.flatMap((input) => filesUnder(join(root, input)))) {
    if (file !== GENERATED) hash.update(`${file.slice(root.length)}\0`).update(readFileSync(file));
  }
  return hash.digest('hex');
}

function filesUnder(path) {
  if (!existsSync(path)) return [];
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .toSorted()
    .flatMap((name) => filesUnder(join(path, name)));
}

function readIfPresent(file) {
  return existsSync(file) ? readFileSync(file, 'utf8') : undefined;
}

/** Its output goes to standard error, so that standard output is the command's own. */
function npm(...args) {
  const { status } = spawnSync(`npm ${args.join(' ')}`, { cwd: root, shell: true, stdio: ['ignore', 2, 2] });
  if (status === 0) return;
  console.error(`"npm ${args.join(' ')}" failed.`);
  process.exit(status ?? 1);
}
