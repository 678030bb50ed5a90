import type { Stats } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { z } from 'zod';
import { InvalidInput, messageOf } from '../../../src/base/errors.js';
import { readIfThere } from '../../../src/base/files.js';
import { parseJson, textAt } from '../../../src/base/json.js';
import type { FileProblem } from '../../../src/model/files/entries.js';
import {
  type Catalog,
  catalogSchema,
  type Freshness,
  freshnessSchema,
  type Manifest,
  manifestSchema,
  type RunResults,
  runResultsSchema,
} from './artifacts.js';
import { readExecutedSql } from './executed-sql.js';

export interface Target {
  manifestPath: string;
  manifest: Manifest;
  catalog?: Catalog;
  runResults?: RunResults;
  freshness?: Freshness;
  /** By the id of a node, SQL that only the folders `run` and `compiled` have. */
  executedSql: Map<string, string>;
  problems: FileProblem[];
}

interface ArtifactKind<T> {
  /** The artifact's name in `dbt_schema_version`. */
  name: string;
  file: string;
  /** The range of versions that can be read. */
  oldest: number;
  newest: number;
  schema: z.ZodType<T>;
}

const MANIFEST = { name: 'manifest', file: 'manifest.json', oldest: 4, newest: 12, schema: manifestSchema };
const CATALOG = { name: 'catalog', file: 'catalog.json', oldest: 1, newest: 1, schema: catalogSchema };
const RUN_RESULTS = { name: 'run-results', file: 'run_results.json', oldest: 4, newest: 6, schema: runResultsSchema };
const FRESHNESS = { name: 'sources', file: 'sources.json', oldest: 3, newest: 3, schema: freshnessSchema };

/** Just under the longest string that Node can hold. */
const LARGEST_MEGABYTES = 500;
const SCHEMA_VERSION = /\/dbt\/([\w-]+)\/v(\d+)/;

const statusOf = (path: string): Promise<Stats | undefined> => stat(path).catch(() => undefined);

async function readJson(path: string): Promise<unknown> {
  if (((await statusOf(path))?.size ?? 0) > LARGEST_MEGABYTES * 2 ** 20) {
    throw new InvalidInput(`${path} is larger than ${LARGEST_MEGABYTES} MB.`);
  }
  const text = await readIfThere(path);
  try {
    return text === undefined ? undefined : parseJson(text);
  } catch (error) {
    const cause = messageOf(error).replace(/^The body is not JSON: /, '');
    throw new InvalidInput(`${path} is not JSON, or dbt is still writing it: ${cause}`);
  }
}

async function readArtifact<T>(path: string, kind: ArtifactKind<T>, problems: FileProblem[]): Promise<T | undefined> {
  const json = await readJson(path);
  if (json === undefined) return undefined;
  const [, name, version] = SCHEMA_VERSION.exec(textAt(json, 'metadata', 'dbt_schema_version') ?? '') ?? [];
  const { oldest, newest } = kind;
  if (name !== kind.name) {
    const found = name ? `it is dbt's ${name}` : 'it has no metadata.dbt_schema_version';
    throw new InvalidInput(`${path} is not dbt's ${kind.file}: ${found}.`);
  }
  if (Number(version) < oldest) throw new InvalidInput(`${path} is of version ${version}. Use dbt 1.0 or newer.`);
  if (Number(version) > newest) {
    problems.push({ kind: 'warning', where: path, message: `version ${version} is read as if it were ${newest}` });
  }
  const { data, error } = kind.schema.safeParse(json);
  if (!error) return data;
  const [issue] = error.issues;
  throw new InvalidInput(`${path} is not valid at ${issue?.path.join('.')}: ${issue?.message}.`);
}

async function findManifest(path: string): Promise<string> {
  const status = await statusOf(path);
  if (!status) throw new InvalidInput(`Cannot read ${path}: no such file or folder. Name dbt's target folder.`);
  if (!status.isDirectory()) return path;
  const inProject = join(path, 'target', MANIFEST.file);
  const direct = join(path, MANIFEST.file);
  return !(await statusOf(direct)) && (await statusOf(inProject)) ? inProject : direct;
}

/** Reads a target folder, which may be named by its project's folder or by its manifest too. */
export async function readTarget(path: string): Promise<Target> {
  const manifestPath = await findManifest(path);
  const problems: FileProblem[] = [];
  const manifest = await readArtifact(manifestPath, MANIFEST, problems);
  if (!manifest) {
    throw new InvalidInput(`${path} has no ${basename(manifestPath)}. Run \`dbt docs generate\`, and name its target.`);
  }
  const beside = <T>(kind: ArtifactKind<T>): Promise<T | undefined> =>
    readArtifact(join(dirname(manifestPath), kind.file), kind, problems);
  return {
    manifestPath,
    manifest,
    catalog: await beside(CATALOG),
    runResults: await beside(RUN_RESULTS),
    freshness: await beside(FRESHNESS),
    executedSql: await readExecutedSql(dirname(manifestPath), manifest),
    problems,
  };
}
