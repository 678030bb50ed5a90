import { by, flatMapAll, groupBy, isDefined, mapAll, required, unique } from '../../base/collections.js';
import { shortDigest } from '../../base/digest.js';
import { keysOf } from '../../base/fields.js';
import { dig, type JsonObject, textAt } from '../../base/json.js';
import { endOf, FIRST_STAMP, startOf, timeOf } from '../../base/stamp.js';
import { EARLIEST, type Micros } from '../../base/time.js';
import type { JobEvent, Name } from '../../model/facts/reports.js';
import { BY_NAME } from '../../model/graph/sort-keys.js';
import { jobOf } from '../../model/graph/sources.js';
import type { DatasetState } from '../../model/graph/state.js';
import { absorb } from '../../model/runs/absorb.js';
import { blankRun, type NewestFacets, type Run, type RunState, runKey } from '../../model/runs/run.js';
import type { DatasetSubject } from '../../store/documents/subjects.js';
import { Timeline } from '../../store/documents/timeline.js';
import { loadFacts, observationOf, payloadOfFact } from '../../store/journal/facts.js';
import { statement } from '../../store/neo4j/statements.js';
import { subjectsOf } from '../lineage/neighbours.js';
import { findAsset, findSubject } from '../reader/find.js';
import { decodeId } from '../reader/ids.js';
import { type Moment, NOW } from '../reader/moment.js';
import { countIn, type Listing, upperBound } from '../reader/pages.js';
import type { Dataset, Reader } from '../reader/reader.js';

/** A run, read for a moment. */
export interface RunAt {
  run: Run;
  moment: Moment;
}

/** Conditions by key. Each that is set must hold. */
export interface RunChoice {
  jobs?: string[];
  id?: string;
  parent?: string;
  namespace?: string;
  states?: RunState[] | null;
  datasets?: string[];
  batchOnly?: boolean;
  since?: Micros | null;
  until?: Micros | null;
}

const UNNARROWED = { jobs: null, parent: null, namespace: null, states: null, datasets: null, batchOnly: false };

/** Cypher picks its index when it plans, so each way to start has a statement of its own. */
const STATEMENTS = new Map(
  ['with-id', 'of-parent', 'of-job', 'of-jobs', 'all'].map((start) => [
    start,
    {
      page: statement<{ key: string; start: string }>(`query/runs/${start}`, 'query/runs/filter', 'query/runs/page'),
      count: statement<{ count: number }>(`query/runs/${start}`, 'query/runs/filter', 'query/runs/count'),
    },
  ]),
);

function bestStart({ id, parent, jobs }: RunChoice): string {
  if (id !== undefined) return 'with-id';
  if (parent !== undefined) return 'of-parent';
  if (!jobs) return 'all';
  return jobs.length === 1 ? 'of-job' : 'of-jobs';
}

export function listRuns(reader: Reader, choice: RunChoice, moment: Moment): Listing<RunAt> {
  const { page, count } = required(STATEMENTS.get(bestStart(choice)), 'a statement');
  const given = Object.fromEntries(Object.entries(choice).filter(([, value]) => isDefined(value)));
  const [from, before] = [startOf(choice.since ?? EARLIEST), endOf(Math.min(choice.until ?? moment.at, moment.at))];
  const parameters = { ...UNNARROWED, ...given, from, before };
  return {
    name: 'runs',
    async read(after, limit) {
      const rows = await reader.cypher.run(page, { ...parameters, before: upperBound(after, before), limit });
      const runs = await mapAll(rows, ({ key }) => reader.runs.get(key));
      return rows.map(({ start }, index) => [start, { run: required(runs[index], 'a run'), moment }]);
    },
    count: () => countIn(reader.cypher.run(count, parameters)),
  };
}

export async function findRun(reader: Reader, id: string): Promise<RunAt | undefined> {
  const identity = decodeId(id);
  const job = identity?.kind === 'run' ? await findSubject(reader, 'job', identity) : undefined;
  const run = identity && job && (await reader.runs.get(runKey(job.key, identity.part)));
  return run && { run, moment: identity.moment };
}

export interface RunFilter extends Pick<RunChoice, 'states' | 'since' | 'until'> {
  runId?: string | null;
  job?: Name | null;
  namespace?: string | null;
  parent?: string | null;
  dataset?: Name | null;
}

/** A name that is unknown matches no run. */
export async function choiceOf(
  reader: Reader,
  { runId, job, namespace, parent, dataset, ...rest }: RunFilter,
): Promise<RunChoice> {
  const choice: RunChoice = rest;
  if (isDefined(runId)) choice.id = shortDigest(runId);
  if (isDefined(namespace)) choice.namespace = reader.naming.namespace(namespace);
  if (isDefined(parent)) choice.parent = (await findRun(reader, parent))?.run.key ?? '';
  if (dataset) {
    const found = await findAsset<Dataset>(reader, { dataset }, NOW);
    const subjects = found ? await subjectsOf(reader, found.state) : [];
    choice.datasets = keysOf(subjects);
    choice.jobs = unique(subjects.flatMap(({ sources }) => sources.map(jobOf)).filter(isDefined));
  }
  if (job) choice.jobs = [(await findSubject(reader, 'job', job))?.key ?? ''];
  return choice;
}

export function startedAt({ span, children }: Run): Micros {
  return timeOf((span ?? children)?.[0] ?? FIRST_STAMP);
}

async function replayUpTo(reader: Reader, { run, moment }: RunAt, first: string): Promise<Run> {
  const timeline = await Timeline.open(reader, run.job.key, run.job.key);
  const facts = await loadFacts(reader.cypher, await timeline.factsOf(run.key, first, endOf(moment.at)));
  const earlier = blankRun(run.job, run.runId);
  const observations = await mapAll(facts, async (fact) =>
    observationOf(reader.reread, fact, await payloadOfFact(reader.contents, fact)),
  );
  for (const { report } of observations) absorb(earlier, report as JobEvent, reader.naming);
  return earlier;
}

/** The run as it was at its moment. Only the newest of each facet is stored, so its events may be read again. */
export async function runAsOf(reader: Reader, runAt: RunAt): Promise<Run> {
  const { run, moment } = runAt;
  const { span } = run;
  if (!span || timeOf(span[1]) <= moment.at) return run;
  return reader.memo(`run ${run.key} ${moment.at}`, () => replayUpTo(reader, runAt, span[0]));
}

export async function facetsIn(reader: Reader, facets: NewestFacets): Promise<JsonObject> {
  const oldestFirst = facets.filter(([, , digest]) => digest !== '').sort(by(([, stamp]) => stamp));
  const kept = oldestFirst.sort(by(([key]) => key));
  return Object.fromEntries(await mapAll(kept, async ([key, , digest]) => [key, await reader.contents.get(digest)]));
}

export interface RunDatasetAt {
  dataset: Dataset;
  usage: NewestFacets;
}

export async function usesOf(reader: Reader, runAt: RunAt, list: 'inputs' | 'outputs'): Promise<RunDatasetAt[]> {
  const usages = new Map((await runAsOf(reader, runAt))[list].map(({ key, usage }) => [key, usage]));
  const uses = await flatMapAll(runAt.run[list], async ({ key }) => {
    const dataset = (await reader.records.get<DatasetSubject>(key))?.dataset;
    return dataset === undefined ? [] : [{ dataset, usage: usages.get(key) ?? [] }];
  });
  const byDataset = groupBy(uses, ({ dataset }) => dataset);
  const datasets = await mapAll(byDataset, async ([key, group]) => ({
    dataset: await reader.get<DatasetState>(key, runAt.moment),
    usage: group.flatMap(({ usage }) => usage),
  }));
  return datasets.sort((a, b) => BY_NAME(a.dataset.state, b.dataset.state));
}

export function rowCountIn(facets: JsonObject): number | undefined {
  const counts = ['outputStatistics', 'inputStatistics', 'dataQualityMetrics'].map((key) =>
    dig(facets, key, 'rowCount'),
  );
  return counts
    .map((count) => (typeof count === 'string' ? Number(count) : count))
    .find((count): count is number => Number.isFinite(count));
}

export async function errorOf(
  reader: Reader,
  runAt: RunAt,
): Promise<{ message: string; stackTrace?: string } | undefined> {
  const errors = (await runAsOf(reader, runAt)).facets.filter(([key]) => key === 'errorMessage');
  const facets = await facetsIn(reader, errors);
  const message = textAt(facets, 'errorMessage', 'message');
  return message === undefined ? undefined : { message, stackTrace: textAt(facets, 'errorMessage', 'stackTrace') };
}

export async function sqlOf(reader: Reader, runAt: RunAt): Promise<string | undefined> {
  const digest = (await runAsOf(reader, runAt)).sql?.[1];
  return digest === undefined ? undefined : textAt(await reader.contents.get(digest), 'query');
}
