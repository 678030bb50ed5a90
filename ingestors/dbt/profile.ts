// Finds the connection that dbt used. profiles.yml holds passwords, so no message quotes it.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { LineCounter, parseDocument } from 'yaml';
import { isDefined, unique } from '../../src/common/collections.js';
import { readTextFile } from '../../src/common/files.js';
import { InvalidInput } from '../../src/errors.js';
import { dig, isObject, textAt } from '../../src/facts/json.js';
import { scrubText } from '../../src/facts/secrets.js';
import { type Connection, namespaceOf } from './namespaces.js';
import type { Target } from './read-target.js';
import { type Environment, render } from './render.js';

/** As dbt's flags of the same names. */
export interface ProfileOptions {
  projectDir?: string;
  profilesDir?: string;
  profile?: string;
  target?: string;
}

interface YamlFile {
  path: string;
  content: unknown;
}

// It is all that is needed of a project, whose hooks may be indented more laxly than YAML allows.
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

async function findConnection(target: Target, options: ProfileOptions, environment: Environment): Promise<Connection> {
  const ranWith = (flag: string): string | undefined => textAt(target.runResults?.args, flag);
  const projectDirs = options.projectDir
    ? [options.projectDir]
    : [join(dirname(target.manifestPath), '..'), ranWith('project_dir'), environment.DBT_PROJECT_DIR, '.'];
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
  return connection;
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
