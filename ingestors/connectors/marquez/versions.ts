// The versions of datasets and jobs that no run made: all that Marquez's API shows of job and dataset events.
import { z } from 'zod';
import { by } from '../../../src/base/collections.js';
import { dig, type JsonObject } from '../../../src/base/json.js';
import type { Micros } from '../../../src/base/time.js';
import type { Name } from '../../../src/model/facts/reports.js';
import type { MarquezApi } from './api.js';
import { asSent } from './as-sent.js';
import { FACETS, type MarquezJob, NAME, routeOf, TIME } from './catalog.js';
import { type EventLog, instant } from './event-log.js';
import { readAll, readPage } from './lists.js';
import { keyOf, subjectsIn } from './names.js';

const RUN = z.object({}).nullish();
const FIELD = z.object({ name: z.string(), type: z.string().nullish(), description: z.string().nullish() });
const DATASET_VERSION = z.object({
  version: z.string(),
  createdAt: TIME,
  createdByRun: RUN,
  fields: z.array(FIELD).nullish(),
  facets: FACETS,
});
const DATASETS = z.object({ inputs: z.array(NAME), outputs: z.array(NAME) });
const JOB_VERSION = DATASETS.extend({ version: z.string(), latestRun: RUN });
const CURRENT_JOB = DATASETS.extend({ facets: FACETS });

/** Runs that read a version leave these among its own facets. */
const OF_READERS = new Set(['dataQualityAssertions', 'dataQualityMetrics', 'inputStatistics']);

export interface DatasetVersion extends Name {
  id: string;
  at: Micros;
  facets: JsonObject;
}

export type JobVersion = z.infer<typeof CURRENT_JOB>;

/** The newest facet under a key wins, so `schema` may be a later reader's. The version's own fields never change. */
function schemaOf({ fields, facets }: z.infer<typeof DATASET_VERSION>, trustsFacet: boolean): JsonObject {
  if (!fields?.length) return {};
  const outline = (list: unknown): string =>
    JSON.stringify([list].flat().map((field) => [dig(field, 'name'), dig(field, 'type')]));
  const isOwn = trustsFacet && outline(dig(facets, 'schema', 'fields')) === outline(fields);
  return { schema: isOwn ? facets?.schema : { fields } };
}

/** Oldest first. Unless `all`, only the newest version is looked at. */
export async function datasetVersions(
  api: MarquezApi,
  log: EventLog,
  { namespace, name }: Name,
  all: boolean,
): Promise<DatasetVersion[]> {
  const path = `${routeOf('dataset', { namespace, name })}/versions`;
  const list = { path, member: 'versions', item: DATASET_VERSION, idOf: ({ version }: { version: string }) => version };
  const { items } = await (all ? readAll(api, list) : readPage(api, list, 1, 0));
  const key = keyOf({ kind: 'dataset', namespace, name });
  const found: DatasetVersion[] = [];
  for (const version of items.filter(({ createdByRun }) => !createdByRun).sort(by(({ createdAt }) => createdAt))) {
    const at = version.createdAt;
    const count = await log.count(instant(at));
    const events = count > 0 ? await log.read(instant(at), count) : [];
    // Marquez also makes a version when a run is the first to read a dataset.
    if (events.flatMap(subjectsIn).some((subject) => keyOf(subject) === key)) continue;
    // With no hidden event at its time, it was PUT, and has no facets of its own.
    const isOfEvent = count > events.length;
    const own = Object.entries((isOfEvent && version.facets) || {}).filter(
      ([facet]) => facet !== 'schema' && !OF_READERS.has(facet),
    );
    const facets = asSent({ facets: { ...Object.fromEntries(own), ...schemaOf(version, isOfEvent) } })
      .facets as JsonObject;
    found.push({ id: `${key}${version.version}`, namespace, name, at, facets });
  }
  return found;
}

export function currentJob(api: MarquezApi, job: Name): Promise<JobVersion | undefined> {
  return api.find(routeOf('job', job), CURRENT_JOB);
}

/** The job's current version, if a job event made it. */
export async function declaredJob(api: MarquezApi, job: MarquezJob): Promise<JobVersion | undefined> {
  const path = `${routeOf('job', job)}/versions`;
  const { items } = await readAll(api, { path, member: 'versions', item: JOB_VERSION, idOf: ({ version }) => version });
  const runless = items.filter(({ latestRun }) => !latestRun);
  const current = runless.length > 0 ? await currentJob(api, job) : undefined;
  if (!current) return undefined;
  const listOf = (names: Name[]): string =>
    names
      .map((name) => keyOf({ kind: 'dataset', ...name }))
      .sort()
      .join();
  // Where the current version has no inputs or no outputs, Marquez shows those of the latest run.
  const agrees = (names: Name[], shown: Name[]): boolean => names.length === 0 || listOf(names) === listOf(shown);
  const version = runless.find(
    ({ inputs, outputs }) =>
      inputs.length + outputs.length > 0 && agrees(inputs, current.inputs) && agrees(outputs, current.outputs),
  );
  return version && { inputs: version.inputs, outputs: version.outputs, facets: current.facets };
}
