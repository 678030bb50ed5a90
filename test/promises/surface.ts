import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { readdirSync, readFileSync } from 'node:fs';
import { packagePath } from '../../src/base/package-root.js';
import { VARIABLES } from '../../src/base/settings.js';
import { program } from '../../src/cli/main.js';
import { startServer } from '../support/server.js';

function wordsOf(command, path) {
  const own = command.options.flatMap(({ short, long }) =>
    [short, long].filter(Boolean).map((flag) => `${path} ${flag}`),
  );
  return [
    path,
    ...own,
    ...command.commands.flatMap((child) =>
      [child.name(), ...child.aliases()].flatMap((name) => wordsOf(child, `${path} ${name}`)),
    ),
  ];
}

/** The commands, flags, settings, metrics and exports that a program may rely on. */
export function surface() {
  const source = readdirSync(packagePath('src'), { recursive: true })
    .filter((file) => file.endsWith('.ts') && !file.endsWith('generated.ts'))
    .map((file) => readFileSync(packagePath('src', file), 'utf8'))
    .join('\n');
  const { exports } = JSON.parse(readFileSync(packagePath('package.json'), 'utf8'));
  const all = [
    ...wordsOf(program(), 'headwater'),
    ...source.match(/\bheadwater_[a-z_]+/g),
    ...VARIABLES,
    ...Object.keys(exports).map((path) => `export ${path}`),
  ];
  return [...new Set(all.map(String))].sort();
}

/** The methods and paths that a running server has. A path that only the source still mentions does not count. */
export async function routes() {
  const found: string[] = [];
  const listen = ({ fastify }) =>
    fastify.addHook('onRoute', ({ method, url }) => void found.push(...[method].flat().map((one) => `${one} ${url}`)));
  subscribe('fastify.initialization', listen);
  try {
    await (await startServer()).stop();
  } finally {
    unsubscribe('fastify.initialization', listen);
  }
  return found.sort();
}
