// What is wrong with a dataset now, and with what it is made from.

import { by, flatMapAll, isDefined, mapAll, unique } from '../../base/collections.js';
import { keysOf } from '../../base/fields.js';
import { collect } from '../../base/iterators.js';
import { listed } from '../../base/text.js';
import type { Micros } from '../../base/time.js';
import type { FindingKind } from '../../model/generated.js';
import { jobOf } from '../../model/graph/sources.js';
import type { DatasetState } from '../../model/graph/state.js';
import { namesOf } from '../../model/labels/labels.js';
import type { Run } from '../../model/runs/run.js';
import { labelsOf } from '../../query/labels/labelling.js';
import { subjectsOf } from '../../query/lineage/neighbours.js';
import { edgesOn, type ReadEdge, readAhead } from '../../query/reader/edges.js';
import { isLiveThen } from '../../query/reader/find.js';
import { isNow, type Moment, momentKey } from '../../query/reader/moment.js';
import type { Dataset, Job, Reader } from '../../query/reader/reader.js';
import { type Visit, walk } from '../../query/reader/walk.js';
import { lastWrittenAt } from '../../query/runs/record.js';
import { isBlocking, resultsOf, testName, testsOf } from '../../query/runs/tests.js';
import { activeRunFindingsOn } from '../../rules/findings/read.js';
import { hasEverFailed } from '../../store/documents/failed-subjects.js';
import { failuresOf } from './failures.js';

export type IncidentKind =
  'RUN_FAILED' | 'TEST_FAILED' | 'LATE' | 'VOLUME' | 'DRIFT' | 'SQL_CHANGED' | 'POLICY_CHANGED';

/** Something that happened to a dataset. */
export interface Incident {
  kind: IncidentKind;
  dataset: Dataset;
  at: Micros;
  message: string;
  job?: Job;
  run?: Run;
  /** The incident is no fault in itself, such as an added column. */
  isMild?: boolean;
}

export type HealthStatus = 'FAILING' | 'AT_RISK' | 'HEALTHY' | 'UNKNOWN';

const LONGEST_ERROR = 200;
/** Any further ancestors are read a level at a time. */
const MOST_READ_AHEAD = 20_000;
const KIND_OF_FINDING: Partial<Record<FindingKind, IncidentKind>> = {
  STALE: 'LATE',
  ROW_COUNT: 'VOLUME',
  VOLUME: 'VOLUME',
};

function flowsInto(reader: Reader, moment: Moment): (key: string) => Promise<ReadEdge[]> {
  return edgesOn(reader, { side: 'UPSTREAM', types: ['FLOWS'], moment });
}

async function failures(reader: Reader, dataset: Dataset): Promise<Incident[]> {
  return (await failuresOf(reader, dataset)).map(({ job, run, at, state, error: sent }) => {
    const error = sent?.replace(/\s+/g, ' ').trim();
    const why = error
      ? `: ${error.slice(0, LONGEST_ERROR).toWellFormed()}${error.length > LONGEST_ERROR ? '…' : ''}`
      : '.';
    const message = `${job.state.name} ${state === 'FAILED' ? 'failed' : 'was aborted'}${why}`;
    return { kind: 'RUN_FAILED', dataset, at, message, job, run };
  });
}

async function failedTests(reader: Reader, dataset: Dataset): Promise<Incident[]> {
  const failed = (await testsOf(reader, dataset)).filter(isBlocking);
  const [newest] = failed.toSorted(by(({ at }) => -at));
  const message = `Failed ${failed.length === 1 ? 'the test' : 'the tests'} ${listed(failed.map(testName))}.`;
  return newest ? [{ kind: 'TEST_FAILED', dataset, at: newest.at, message }] : [];
}

async function breaches(reader: Reader, dataset: Dataset): Promise<Incident[]> {
  const findings = isNow(dataset.moment) ? await activeRunFindingsOn(reader, dataset) : [];
  return findings.flatMap(({ kind: own, causedAt, message }) => {
    const kind = KIND_OF_FINDING[own];
    return kind ? [{ kind, dataset, at: causedAt, message }] : [];
  });
}

/** False if neither the dataset nor any job that it has met has ever reported a failure. */
async function mayHaveFailed(reader: Reader, { key, state, moment }: Dataset): Promise<boolean> {
  const [subjects, edges] = await Promise.all([subjectsOf(reader, state), flowsInto(reader, moment)(key)]);
  const jobs = [...subjects.flatMap(({ sources }) => sources.map(jobOf)), ...edges.map(({ job }) => job)];
  const keys = unique([...keysOf(subjects), ...jobs.filter(isDefined)]);
  return (await mapAll(keys, (one) => hasEverFailed(reader.records, one))).includes(true);
}

export function problemsOf(reader: Reader, dataset: Dataset): Promise<Incident[]> {
  return reader.memo(`problems ${dataset.key} ${momentKey(dataset.moment)}`, async () => {
    if (!isLiveThen(dataset)) return [];
    const finders = (await mayHaveFailed(reader, dataset)) ? [failures, failedTests, breaches] : [breaches];
    return flatMapAll(finders, (find) => find(reader, dataset));
  });
}

/** The dataset, and then all that it is made from, nearest first. */
export async function ancestryOf(
  reader: Reader,
  { key, moment }: Dataset,
): Promise<{ visit: Visit; dataset: Dataset }[]> {
  await readAhead(reader, [key], 'UPSTREAM', moment, MOST_READ_AHEAD);
  const visits = (await collect(walk([key], 'UPSTREAM', flowsInto(reader, moment)))).flat();
  return mapAll(visits, async (visit) => ({ visit, dataset: await reader.get<DatasetState>(visit.key, moment) }));
}

export function upstreamProblemsOf(reader: Reader, dataset: Dataset): Promise<Incident[]> {
  return reader.memo(`upstream problems ${dataset.key} ${momentKey(dataset.moment)}`, async () =>
    flatMapAll((await ancestryOf(reader, dataset)).slice(1), (above) => problemsOf(reader, above.dataset)),
  );
}

export async function statusOf(reader: Reader, dataset: Dataset): Promise<HealthStatus> {
  if ((await problemsOf(reader, dataset)).length > 0) return 'FAILING';
  if ((await upstreamProblemsOf(reader, dataset)).length > 0) return 'AT_RISK';
  const { current, lapsed } = await resultsOf(reader, dataset);
  // A failed test that is no longer reported may have been deleted, or may still fail.
  if (lapsed.some(isBlocking)) return 'UNKNOWN';
  const isKnown = current.length > 0 || (await lastWrittenAt(reader, dataset)) !== undefined;
  return isKnown ? 'HEALTHY' : 'UNKNOWN';
}

export async function ownersOfIncident(reader: Reader, { job, dataset }: Incident): Promise<string[]> {
  const ofJob = job ? namesOf(await labelsOf(reader, job), 'owner') : [];
  return ofJob.length > 0 ? ofJob : namesOf(await labelsOf(reader, dataset), 'owner');
}
