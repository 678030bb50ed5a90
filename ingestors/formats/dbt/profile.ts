// Finds the connection that dbt used. profiles.yml holds passwords, so no message quotes it.
import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { LineCounter, parseDocument } from 'yaml';
import { isDefined, mapAll, unique } from '../../../src/base/collections.js';
import { InvalidInput } from '../../../src/base/errors.js';
import { readTextFile } from '../../../src/base/files.js';
import { dig, isObject, textAt } from '../../../src/base/json.js';
import { scrubText } from '../../../src/model/facts/secrets.js';
import { type Connection, namespaceOf } from './namespaces.js';
import { type Environment, render } from './profile-template.js';
import type { Project } from './project.js';
import type { Target } from './read-target.js';

/** As dbt's flags of the same names. */
export interface ProfileOptions {
  projectDir?: string;
  profilesDir?: string;
  profile?: string;
  target?: string;
}

/** What templates may ask for, as far as it can be found. */
export interface RunSettings {
  environment: Environment;
  /** The variables from `--vars`, from dbt_project.yml, and from each package's own. Each is absent if it is not known. */
  vars: { given?: unknown; declared?: unknown; packages?: ReadonlyMap<string | undefined, unknown> };
  target: { name?: string; database?: string; schema?: string; searchPath?: string };
}

interface YamlFile {
  path: string;
  content: unknown;
}

// Only this line of dbt_project.yml is parsed here, since dbt accepts hooks that are indented more laxly than YAML.
const PROFILE_LINE = /^profile: +[^\s#|>*].*$/m;

/** Reads a file as dbt does: with merge keys, and with the last of two equal keys. */
async function readFirst(
  file: string,
  folders: readonly (string | undefined)[],
  flag: string,
  only?: RegExp,
): Promise<YamlFile> {
  const tried = unique(folders.filter(isDefined).map((folder) => resolve(folder)));
  const path = tried.map((folder) => join(folder, file)).find((candidate) => existsSync(candidate));
  if (!path) throw new InvalidInput(`There is no ${file} in ${tried.join(' or ')}. ${flag} names its folder.`);
  const lineCounter = new LineCounter();
  const text = (await readTextFile(path)).replace(/\r\n?/g, '\n');
  const document = parseDocument(only?.exec(text)?.[0] ?? text, { lineCounter, merge: true, uniqueKeys: false });
  const [fault] = document.errors;
  if (fault) throw new InvalidInput(`${path} is not valid YAML at line ${lineCounter.linePos(fault.pos[0]).line}.`);
  try {
    return { path, content: document.toJS({ maxAliasCount: 10_000 }) };
  } catch {
    throw new InvalidInput(`${path} is not valid YAML: a value that starts with * needs quotes, or an anchor.`);
  }
}

function settingsAt({ path, content }: YamlFile, keys: string[], environment: Environment): Connection {
  const has = (key: string): boolean => ['string', 'number'].includes(typeof dig(content, ...keys, key));
  return {
    has,
    get(key) {
      const what = `${[...keys, key].join('.')} in ${path}`;
      const value = has(key) && render(String(dig(content, ...keys, key)), environment, what);
      if (!value) throw new InvalidInput(`${what} has no value.`);
      return value;
    },
  };
}

function requireKey({ path, content }: YamlFile, keys: string[], key: string, what: string): void {
  const holder = dig(content, ...keys);
  if (isObject(dig(holder, key))) return;
  const others = Object.keys(isObject(holder) ? holder : {}).filter((other) => isObject(dig(holder, other)));
  throw new InvalidInput(`${path} has no ${what} ${key}. It has ${others.join(', ') || 'none'}.`);
}

function ranWithIn({ runResults }: Target): (flag: string) => string | undefined {
  return (flag) => textAt(runResults?.args, flag);
}

export function projectFolders(
  target: Target,
  { projectDir }: ProfileOptions,
  environment: Environment,
): (string | undefined)[] {
  if (projectDir) return [projectDir];
  return [join(dirname(target.manifestPath), '..'), ranWithIn(target)('project_dir'), environment.DBT_PROJECT_DIR, '.'];
}

async function findConnection(
  target: Target,
  options: ProfileOptions,
  environment: Environment,
): Promise<Connection & { name: string }> {
  const ranWith = ranWithIn(target);
  const projectDirs = projectFolders(target, options, environment);
  const profilesDirs = options.profilesDir
    ? [options.profilesDir]
    : [ranWith('profiles_dir'), environment.DBT_PROFILES_DIR, ...projectDirs, join(homedir(), '.dbt')];

  const name =
    (options.profile ?? ranWith('profile') ?? environment.DBT_PROFILE) ||
    settingsAt(await readFirst('dbt_project.yml', projectDirs, '--project-dir', PROFILE_LINE), [], environment).get(
      'profile',
    );
  const profiles = await readFirst('profiles.yml', profilesDirs, '--profiles-dir');
  requireKey(profiles, [], name, 'profile');
  const profile = settingsAt(profiles, [name], environment);
  const output =
    (options.target ?? ranWith('target') ?? environment.DBT_TARGET) ||
    (profile.has('target') ? profile.get('target') : 'default');
  requireKey(profiles, [name, 'outputs'], output, 'target');

  const connection = settingsAt(profiles, [name, 'outputs', output], environment);
  const [type, built] = [connection.get('type'), target.manifest.metadata.adapter_type];
  if (built && type.toLowerCase() !== built) {
    throw new InvalidInput(`The target ${output} in ${profiles.path} is for ${type}, and the manifest for ${built}.`);
  }
  return { ...connection, name: output };
}

/** The options for the profile's target that is called `prod` or `production`, if it has one. */
export async function productionOptions(
  target: Target,
  options: ProfileOptions,
  environment: Environment,
): Promise<ProfileOptions | undefined> {
  for (const named of ['prod', 'production'].map((name) => ({ ...options, target: name }))) {
    if (await ifFound(() => findConnection(target, named, environment))) return named;
  }
  return undefined;
}

export async function findNamespace(
  target: Target,
  options: ProfileOptions,
  environment: Environment,
): Promise<string> {
  try {
    // MotherDuck's token may be part of the path.
    return scrubText(namespaceOf(await findConnection(target, options, environment)));
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
    throw new InvalidInput(
      `Cannot tell which warehouse this is. ${error.message}\nOr name it yourself, as in --namespace postgres://db:5432.`,
    );
  }
}

export async function ifFound<T>(find: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await find();
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
    return undefined;
  }
}

/** The variables that each installed package declares, by its name. A package's folder may have another. */
async function packageVariables({ path, content }: YamlFile): Promise<Map<string | undefined, unknown>> {
  const folder = resolve(dirname(path), textAt(content, 'packages-install-path') ?? 'dbt_packages');
  const names = await readdir(folder).catch((): string[] => []);
  const files = await mapAll(names, (name) => ifFound(() => readFirst('dbt_project.yml', [join(folder, name)], '')));
  return new Map(
    files.filter(isDefined).map((file) => [textAt(file.content, 'name'), dig(file.content, 'vars') ?? {}]),
  );
}

/** Finds the run's settings. A missing file is no error: its settings are just unknown to the templates. */
export async function findSettings(
  { target, name: projectName }: Project,
  options: ProfileOptions,
  environment: Environment,
): Promise<RunSettings> {
  const file = await ifFound(() =>
    readFirst('dbt_project.yml', projectFolders(target, options, environment), '--project-dir'),
  );
  const declared = textAt(file?.content, 'name') === projectName ? (dig(file?.content, 'vars') ?? {}) : undefined;
  const { vars = target.runResults && {} } = target.runResults?.args ?? {};
  // Before dbt 1.5, the run results have `--vars` as the text that was typed.
  const given: unknown = typeof vars === 'string' ? parseDocument(vars).toJS() : vars;
  const connection = await ifFound(() => findConnection(target, options, environment));
  const setting = (...keys: string[]): Promise<string | undefined> =>
    ifFound(() => keys.filter((key) => connection?.has(key)).map((key) => connection?.get(key))[0]);
  return {
    environment,
    vars: { given, declared, packages: file && declared ? await packageVariables(file) : undefined },
    target: {
      name: connection?.name ?? options.target ?? ranWithIn(target)('target'),
      database: await setting('database', 'dbname', 'project', 'catalog'),
      schema: await setting('schema', 'dataset'),
      searchPath: await setting('search_path'),
    },
  };
}
