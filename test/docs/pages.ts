import { readdirSync, readFileSync } from 'node:fs';
import { packagePath } from '../../src/base/package-root.js';

export const MANUAL = readdirSync(packagePath('docs'), { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`)
  .toSorted();
export const TUTORIAL = 'docs/tutorial.md';
export const PAGES = ['README.md', 'CONTRIBUTING.md', 'examples/README.md', 'bench/README.md', ...MANUAL];
export const textOf = (page) => readFileSync(packagePath(page), 'utf8');

/** The fenced code blocks of a page. A block inside a list item loses its indentation. */
export const fencesIn = (page) =>
  [...textOf(page).matchAll(/^( *)```(\w*)\n([^]*?)^\1```/gm)].map(([, indent, language, code]) => ({
    language,
    code: code.replace(new RegExp(`^${indent}`, 'gm'), ''),
  }));
export const blocksIn = (page, language) =>
  fencesIn(page)
    .filter((fence) => language.test(fence.language))
    .map(({ code }) => code);
export const all = (language) => PAGES.flatMap((page) => blocksIn(page, language).map((block) => [page, block]));

/** Splits a command as a shell would. */
export const wordsOf = (command) =>
  command.match(/"[^"]*"|'[^']*'|\S+/g).map((word) => word.replace(/^["']|["']$/g, ''));
