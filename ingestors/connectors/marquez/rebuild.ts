// Marquez's API leaves out job and dataset events, and an asset made with PUT has none. This rebuilds such events
// from the versions of jobs and datasets that the API does show.
import { by, groupBy } from '../../../src/base/collections.js';
import { shortDigest } from '../../../src/base/digest.js';
import { dig, type JsonObject } from '../../../src/base/json.js';
import { formatTime, type Micros } from '../../../src/base/time.js';
import { canonical } from '../../../src/model/facts/content.js';
import type { Name } from '../../../src/model/facts/reports.js';
import type { MarquezApi } from './api.js';
import type { Catalog, MarquezJob } from './catalog.js';
import type { EventLog } from './event-log.js';
import { describe, jobFinder, keyOf, type Subject } from './names.js';
import { total } from './spans.js';
import type { State } from './state.js';
import { currentJob, type DatasetVersion, datasetVersions, declaredJob, type JobVersion } from './versions.js';

export interface Rebuilt {
  id: string;
  at: Micros;
  /** Without its time and producer. */
  body: JsonObject;
  /** The versions of datasets that a job's event tells of, which then need no event of their own. */
  covers?: string[];
}

export function eventOf({ at, body }: Pick<Rebuilt, 'at' | 'body'>): JsonObject {
  return { ...body, eventTime: formatTime(at), producer: 'urn:headwater:import:marquez' };
}

function digestOf({ body }: Rebuilt): string {
  return shortDigest(canonical(body));
}

export function remember({ rebuilt }: State, event: Rebuilt): void {
  rebuilt[event.id] = { digest: digestOf(event), at: event.at };
  for (const id of event.covers ?? []) rebuilt[id] = { digest: null, at: event.at };
}

const datasetKey = ({ namespace, name }: Name): string => keyOf({ kind: 'dataset', namespace, name });

/** Marquez does not say which job made a version. So this picks the last lineage that uses only the job's datasets. */
function columnLineageFrom(datasets: Name[], versions: DatasetVersion[]): unknown {
  const isOfJob = (source: unknown): boolean =>
    datasets.some(({ namespace, name }) => namespace === dig(source, 'namespace') && name === dig(source, 'name'));
  const sourcesIn = (facet: unknown): unknown[] =>
    Object.values(dig(facet, 'fields') ?? {}).flatMap((field) => dig(field, 'inputFields') ?? []);
  return versions
    .map(({ facets }) => facets.columnLineage)
    .findLast((facet) => facet && sourcesIn(facet).every(isOfJob));
}

/** Takes from `versions` those that the job's event made. */
function jobEvent(
  job: MarquezJob,
  subject: Subject,
  { inputs, outputs, facets }: JobVersion,
  versions: Map<string, DatasetVersion[]>,
): Rebuilt {
  const covers: string[] = [];
  const withFacets = (names: Name[], areOutputs: boolean): JsonObject[] =>
    names.toSorted(by(datasetKey)).map((name) => {
      const own = versions.get(datasetKey(name)) ?? [];
      const columnLineage = areOutputs ? columnLineageFrom([...inputs, ...outputs], own) : undefined;
      const index = own.findIndex(({ at }) => at === job.createdAt);
      const [born] = index < 0 ? [] : own.splice(index, 1);
      if (born) covers.push(born.id);
      return { ...name, facets: { ...born?.facets, columnLineage } };
    });
  const { namespace, name } = subject;
  return {
    id: keyOf(subject),
    covers,
    // Marquez dates a job event's version by the job's first event. This one is current, so it came after the last run.
    at: job.latestRun ? job.latestRun.updatedAt + 1 : job.createdAt,
    body: {
      job: { namespace, name, facets: facets ?? {} },
      inputs: withFacets(inputs, false),
      outputs: withFacets(outputs, true),
    },
  };
}

/** Column lineage is left to the job's event, since edges that a dataset event states would never be ended. */
function datasetEvent({ id, at, namespace, name, facets }: DatasetVersion): Rebuilt {
  return { id, at, body: { dataset: { namespace, name, facets: { ...facets, columnLineage: undefined } } } };
}

/** The events that are new since `state`. The same Marquez always gives the same ones. */
export async function rebuildEvents(
  api: MarquezApi,
  log: EventLog,
  { namespaces }: Catalog,
  state: State,
  warn: (where: string, message: string) => void,
): Promise<Rebuilt[]> {
  const hidesMore = total(state.events, 'hidden') > state.hiddenWhenRebuilt;
  const found: DatasetVersion[] = [];
  for (const dataset of namespaces.flatMap(({ datasets }) => datasets.items)) {
    found.push(...(await datasetVersions(api, log, dataset, hidesMore)));
  }
  const versions = groupBy(found, datasetKey);

  const findJob = jobFinder(state.named);
  const events: Rebuilt[] = [];
  for (const job of namespaces.flatMap(({ jobs }) => jobs.items)) {
    const [named] = findJob(job);
    const subject: Subject = named ?? { kind: 'job', namespace: job.namespace, name: job.name };
    const version = named ? hidesMore && (await declaredJob(api, job)) : await currentJob(api, job);
    if (!version) continue;
    if (!named && job.latestRun) {
      // A parent that only its children have named.
      if (version.inputs.length + version.outputs.length === 0) continue;
      warn(describe(subject), 'Its runs are in no event, so only its inputs and outputs are moved.');
    }
    events.push(jobEvent(job, subject, version, versions));
  }
  events.push(...[...versions.values()].flat().map(datasetEvent));

  return events.flatMap((event) => {
    const earlier = state.rebuilt[event.id];
    if (!earlier) return [event];
    // Runs that read a version also change its facets, which needs no new event.
    // A revision must outrank the event that it revises.
    const isNews = hidesMore && earlier.digest !== null && earlier.digest !== digestOf(event);
    return isNews ? [{ ...event, at: Math.max(event.at, earlier.at + 1) }] : [];
  });
}
