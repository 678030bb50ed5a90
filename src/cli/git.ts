// Where a policy or a change came from.
import { execFile } from 'node:child_process';
import { statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { promisify } from 'node:util';
import type { Command } from 'commander';

export interface Origin {
  commit?: string;
  author?: string;
}

export function withOriginOptions(command: Command): Command {
  return command
    .option('--commit <hash>', 'the commit that this came from (default: from git)')
    .option('--author <name>', 'who wrote it (default: from git)');
}

/** Runs git and returns its output, which is empty if git is missing or `near` is in no repository. */
async function git(near: string, ...args: string[]): Promise<string> {
  const cwd = statSync(near, { throwIfNoEntry: false })?.isDirectory() ? near : dirname(near);
  const answer = await promisify(execFile)('git', ['--literal-pathspecs', ...args], { cwd }).catch(() => undefined);
  return answer?.stdout.trim() ?? '';
}

/**
 * The last commit of `paths`, or of the whole repository that `near` is in. Uncommitted changes are not that
 * commit's work, so they get the current user as author, and `-dirty` after the hash.
 */
export async function originOf(given: Origin, near: string, paths: readonly string[] = []): Promise<Origin> {
  const scope = ['--', ...paths.map((path) => resolve(path))];
  const [hash, committed] = (await git(near, 'log', '-1', '--format=%H%n%an <%ae>', ...scope)).split('\n');
  const untracked = paths.length > 0 ? 'all' : 'no';
  const isDirty = (await git(near, 'status', '--porcelain', `--untracked-files=${untracked}`, ...scope)) !== '';
  const author = isDirty ? (await git(near, 'var', 'GIT_AUTHOR_IDENT')).replace(/(?<=>) [^>]*$/, '') : committed;
  const commit = hash && (isDirty ? `${hash}-dirty` : hash);
  return { commit: given.commit ?? (commit || undefined), author: given.author ?? (author || undefined) };
}

/** `by Ann <ann@example.com> in 1a2b3c4`, or nothing. */
export function describeOrigin({ commit, author }: Record<keyof Origin, string | null>): string {
  const short = commit?.replace(/^([\da-f]{7})[\da-f]{33,}/, '$1');
  return [author && `by ${author}`, short && `in ${short}`].filter(Boolean).join(' ');
}
