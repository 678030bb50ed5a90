import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

// The root is searched for, since this module is one level deeper once compiled.
function findRoot(folder: string): string {
  return existsSync(join(folder, 'schema.graphql')) ? folder : findRoot(dirname(folder));
}

const root = findRoot(dirname(fileURLToPath(import.meta.url)));

/** The path of a file that ships with the package. */
export function packagePath(...segments: string[]): string {
  return join(root, ...segments);
}
