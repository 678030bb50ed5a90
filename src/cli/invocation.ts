import { existsSync, realpathSync } from 'node:fs';
import { delimiter, join, relative } from 'node:path';
import { packagePath } from '../base/package-root.js';

/** What to type in a new shell, in this folder, to run this program. */
export function invocation(): string {
  const program = realpathSync(packagePath('bin', 'headwater.js'));
  // npm and npx add node_modules/.bin to PATH only for the command that they run.
  const onPath = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((folder) => !folder.includes('node_modules'))
    .map((folder) => join(folder, 'headwater'))
    .find((path) => existsSync(path));
  if (onPath && realpathSync(onPath) === program) return 'headwater';
  const nearby = relative(process.env.INIT_CWD ?? process.cwd(), program);
  return `node ${shellWord(nearby.startsWith('..') ? program : nearby)}`;
}

/** Text as one word of a POSIX shell's command line. */
export function shellWord(text: string): string {
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** A command that can be pasted into a shell. */
export function commandLine(words: string[], url?: string): string {
  return [invocation(), ...[...words, ...(url ? ['--url', url] : [])].map(shellWord)].join(' ');
}
