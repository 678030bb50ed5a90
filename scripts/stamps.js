// A stamp is a file that holds the digest of what a build was made from. Paths are from the package's root.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));

export function isBuilt(stamp, inputs) {
  return readIfPresent(join(root, stamp)) === digestOf(inputs);
}

/** Call what it returns once the build has succeeded. A file that is edited meanwhile then counts as not built. */
export function beginBuild(stamp, inputs) {
  const digest = digestOf(inputs);
  rmSync(join(root, stamp), { force: true });
  return () => writeFileSync(join(root, stamp), digest);
}

export function readIfPresent(file) {
  return existsSync(file) ? readFileSync(file, 'utf8') : undefined;
}

function digestOf(inputs) {
  const hash = createHash('sha256');
  for (const file of inputs.flatMap((input) => filesUnder(join(root, input)))) {
    if (basename(file) !== 'generated.ts') hash.update(`${file.slice(root.length)}\0`).update(readFileSync(file));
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
