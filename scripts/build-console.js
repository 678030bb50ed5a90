// Bundles the console into dist/console. It is the slow part of the build, so it is skipped while its inputs are unchanged.
import { fileURLToPath } from 'node:url';
import { beginBuild, isBuilt } from './stamps.js';

const INPUTS = ['console', 'schema.graphql', 'package-lock.json'];
const STAMP = 'dist/console/.built-from';

if (!isBuilt(STAMP, INPUTS)) {
  const stamp = beginBuild(STAMP, INPUTS);
  // Under another value, such as a shell's `development`, Vite would bundle React's debugging build.
  process.env.NODE_ENV = 'production';
  await import('../console/generate-types.js');
  const { build } = await import('vite');
  await build({ root: fileURLToPath(new URL('../console', import.meta.url)), logLevel: 'warn' });
  stamp();
}
