import { readdirSync, readFileSync } from 'node:fs';
import { packagePath } from '../../src/base/package-root.js';

export const PAGES = [
  'README.md',
  'CONTRIBUTING.md',
  'examples/README.md',
  'bench/README.md',
  ...readdirSync(packagePath('docs'), { recursive: true })
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
export const textOf = (page) => readFileSync(packagePath(page), 'utf8');
export const blocksIn = (page, language) =>
  [...textOf(page).matchAll(/^```(\w*)\n([^]*?)^```/gm)]
    .filter(([, own]) => language.test(own))
    .map((block) => block[2]);
export const all = (language) => PAGES.flatMap((page) => blocksIn(page, language).map((block) => [page, block]));
