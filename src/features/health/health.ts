// What is wrong with a dataset now, and with what it is made from.

import { by, flatMapAll, mapAll } from '../../base/collections.js';
import { collect } from '../../base/iterators.js';
import { listed } from '../../base/text.js';
import type { Micros } from '../../base/time.js';
import type { FindingKind } from '../../model/generated.js';
import type { DatasetState } from '../../model/graph/state.js';
import { namesOf } from '../../model/labels/labels.js';
import type { Run } from '../../model/runs/run.js';
import { labelsOf } from '../../query/labels/labelling.js';
import { edgesOn } from '../../query/reader/edges.js';
import { isLiveThen } from '../../query/reader/find.js';
import { isNow, momentKey } from '../../query/reader/moment.js';
import type { Dataset, Job, Reader } from '../../query/reader/reader.js';
import { type Visit, walk } from '../../query/reader/walk.js';
import { lastWrittenAt } from '../../query/runs/record.js';
import { isBlocking, resultsOf, testName, testsOf } from '../../query/runs/tests.js';
import { activeFindingsOn } from '../../rules/findings/read.js';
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
const KIND_OF_FINDING: Partial<Record<FindingKind, IncidentKind>> = {
  STALE: 'LATE',
  ROW_COUNT: 'VOLUME',
  VOLUME: 'VOLUME',
};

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
  const findings = isNow(dataset.moment) ? await activeFindingsOn(reader, dataset) : [];
  return findings.flatMap(({ kind: own, causedAt, message }) => {
    const kind = KIND_OF_FINDING[own];
    return kind ? [{ kind, dataset, at: causedAt, message }] : [];
  });
}

export function problemsOf(reader: Reader, dataset: Dataset): Promise<Incident[]> {
  return reader.memo(`problems ${dataset.key} ${momentKey(dataset.moment)}`, () =>
    isLiveThen(dataset)
      ? flatMapAll([failures, failedTests, breaches], (find) => find(reader, dataset))
      : Promise.resolve([]),
  );
}

/** The dataset, and then all that it is made from, nearest first. */
export async function ancestryOf(
  reader: Reader,
  { key, moment }: Dataset,
): Promise<{ visit: Visit; dataset: Dataset }[]> {
  const edgesInto = edgesOn(reader, { side: 'UPSTREAM', types: ['FLOWS'], moment });
  const visits = (await collect(walk([key], 'UPSTREAM', edgesInto))).flat();
  return mapAll(visits, async (visit) => ({ visit, dataset: await reader.get<DatasetState>(visit.key, moment) }));
}

export async function upstreamProblemsOf(reader: Reader, dataset: Dataset): Promise<Incident[]> {
  return flatMapAll((await ancestryOf(reader, dataset)).slice(1), (above) => problemsOf(reader, above.dataset));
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
