// A policy from the YAML files of a repository.
import { readdir, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { flatMapAll, uniqueBy } from '../../base/collections.js';
import { SetupError } from '../../base/errors.js';
import { type FileKind, openYamlFile, type YamlFile } from '../../base/yaml-file.js';
import type { Policy } from '../../model/policy/format.js';
import { policySchema, typedKeys } from './schema.js';
import { type Path, problemsOf } from './validate.js';

const POLICY_FILE: FileKind<Policy> = {
  name: 'policy file',
  schema: policySchema,
  choices: ['severity', 'flow'],
  typed: typedKeys(),
  foldsKeys: true,
  hints: { '': ' For no policy, write {}.' },
};

export interface PolicyFiles {
  policy: Policy;
  files: string[];
  /** Such as `policy/rules.yml:12`. */
  whereIs: (path: readonly (string | number)[]) => string;
}

async function filesAt(path: string): Promise<string[]> {
  const found = await stat(path).catch(() => undefined);
  if (!found) throw new SetupError(`There is no ${path}. \`headwater init\` writes a policy to start from.`);
  if (!found.isDirectory()) return [path];
  const names = (await readdir(path, { recursive: true })).filter(
    (name) => /\.ya?ml$/i.test(name) && !/(?:^|[\\/])\./.test(name),
  );
  if (names.length === 0) throw new SetupError(`${path} has no .yml or .yaml file.`);
  return names.sort().map((name) => join(path, name));
}

/** Joins files: their lists in turn, and their other sections key by key. */
class Merger {
  readonly policy: Record<string, object> = {};
  readonly problems: string[] = [];
  /** For each section and key, the file and line where it, or a path under it, was written. */
  private readonly origins = new Map<string, (rest: Path) => string>();

  add(file: string, { data, lineOf }: YamlFile<Policy>): void {
    const origin =
      (...start: Path): ((rest: Path) => string) =>
      (rest) =>
        `${file}:${lineOf([...start, ...rest])}`;
    for (const [section, value] of Object.entries(data)) {
      if (section === 'tiers') {
        if (this.claim(section, '', origin(section))) this.policy[section] = value;
      } else if (Array.isArray(value)) {
        const earlier = (this.policy[section] ?? []) as unknown[];
        for (const index of value.keys()) this.claim(section, earlier.length + index, origin(section, index));
        this.policy[section] = [...earlier, ...value];
      } else {
        for (const key of Object.keys(value)) this.claim(section, key, origin(section, key));
        this.policy[section] = { ...this.policy[section], ...value };
      }
    }
  }

  whereIs([section, key = '', ...rest]: readonly (string | number)[]): string {
    return this.origins.get(`${section} ${key}`)?.(rest) ?? 'the policy';
  }

  private claim(section: string, key: string | number, origin: (rest: Path) => string): boolean {
    const earlier = this.origins.get(`${section} ${key}`);
    if (earlier) this.problems.push(`${origin([])}: ${key || section} is also given at ${earlier([])}.`);
    else this.origins.set(`${section} ${key}`, origin);
    return !earlier;
  }
}

export async function readPolicyFiles(paths: readonly string[]): Promise<PolicyFiles> {
  const files = uniqueBy(await flatMapAll(paths, filesAt), (file) => resolve(file));
  const [merger, faults] = [new Merger(), [] as string[]];
  for (const file of files) {
    try {
      merger.add(file, await openYamlFile(file, POLICY_FILE));
    } catch (error) {
      if (!(error instanceof SetupError)) throw error;
      faults.push(error.message);
    }
  }
  if (faults.length > 0) throw new SetupError(faults.join('\n'));
  const policy: Policy = merger.policy;
  const problems = [
    ...merger.problems,
    ...problemsOf(policy).map(({ path, message }) => `${merger.whereIs(path)}: ${message}`),
  ];
  if (problems.length > 0) throw new SetupError(['The policy is not valid.', ...problems].join('\n  '));
  return { policy, files, whereIs: (path) => merger.whereIs(path) };
}
