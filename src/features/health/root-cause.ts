// What happened upstream of a dataset since it was last good, the likeliest cause first.
import { by, flatMapAll, groupBy, indexBy, isDefined, mapAll, unique, uniqueBy } from '../../base/collections.js';
import { timeOf } from '../../base/stamp.js';
import { EARLIEST, type Micros } from '../../base/time.js';
import type { Run } from '../../model/runs/run.js';
import { jobsOf } from '../../query/lineage/neighbours.js';
import { policyVersions } from '../../query/policy/versions.js';
import { edgesOn, type ReadEdge } from '../../query/reader/edges.js';
import { isLiveThen } from '../../query/reader/find.js';
import type { Dataset, Job, Reader } from '../../query/reader/reader.js';
import { closure, pathBack, type Visit } from '../../query/reader/walk.js';
import { startedAt } from '../../query/runs/read.js';
import { writesOf } from '../../query/runs/record.js';
import { isBlocking, testsOf } from '../../query/runs/tests.js';
import { driftIn, driftIncident, lateness, sqlChanges } from './changes.js';
import { ancestryOf, type Incident, type IncidentKind, problemsOf } from './health.js';

export interface PossibleCause {
  incident: Incident;
  depth: number;
  /** The edges from the dataset of the incident down to the dataset that was asked about. */
  path: ReadEdge[];
  /** A fault further upstream may explain the incident. */
  isSymptom: boolean;
}

export interface RootCause {
  lastGoodRun?: Run;
  since?: Micros;
  causes: PossibleCause[];
  /** The jobs to run again, each after the jobs that it reads from. */
  rerun: Job[];
}

const WEIGHTS: Record<IncidentKind, number> = {
  RUN_FAILED: 100,
  DRIFT: 90,
  TEST_FAILED: 80,
  VOLUME: 70,
  LATE: 60,
  SQL_CHANGED: 50,
  POLICY_CHANGED: 20,
};
const MILD_WEIGHT = 10;
const SYMPTOM_SHARE = 0.45;
const MOST_BAD_WRITES = 30;
const FAULTS = new Set<IncidentKind>(['RUN_FAILED', 'TEST_FAILED', 'LATE', 'VOLUME']);

function weightOf({ incident: { kind, isMild }, isSymptom }: PossibleCause): number {
  return (isMild ? MILD_WEIGHT : WEIGHTS[kind]) * (isSymptom ? SYMPTOM_SHARE : 1);
}

/** The newest write after which no test or row count failed before the next write. */
async function lastGoodWrite(reader: Reader, dataset: Dataset): Promise<{ run?: Run; at: Micros } | undefined> {
  const miscounted = (await problemsOf(reader, dataset)).filter(({ kind }) => kind === 'VOLUME').map(({ at }) => at);
  for (let [upTo, passed] = [dataset.moment.at, 0]; passed < MOST_BAD_WRITES; passed += 1) {
    const [write] = await writesOf(reader, dataset, 1, upTo);
    if (!write) break;
    const [at, run] = [timeOf(write.stamp), write.run === undefined ? undefined : await reader.runs.get(write.run)];
    const failed = (await testsOf(reader, dataset, upTo)).some((test) => isBlocking(test) && test.at >= at);
    if (!failed && !miscounted.includes(at) && !run?.static) return { run, at };
    upTo = at - 1;
  }
  return undefined;
}

async function policyChanges(reader: Reader, dataset: Dataset, since: Micros): Promise<Incident[]> {
  const versions = (await policyVersions(reader)).filter(({ at }) => since < at && at <= dataset.moment.at);
  return versions.map(({ number, at, actor, author, reason }) => {
    const message = `Version ${number} of the policy was applied by ${author ?? actor}${reason ? `: ${reason}` : '.'}`;
    return { kind: 'POLICY_CHANGED', dataset, at, message };
  });
}

/** Sorts datasets topologically, sources first. A cycle is cut where it is met. */
function inOrderOfFlow(keys: readonly string[], sources: ReadonlyMap<string, readonly ReadEdge[]>): string[] {
  const [wanted, ordered] = [new Set(keys), [] as string[]];
  const pending = keys.map((key) => ({ key, isEntered: false }));
  for (let next = pending.pop(); next; next = pending.pop()) {
    if (next.isEntered) ordered.push(next.key);
    else if (wanted.delete(next.key)) {
      pending.push({ key: next.key, isEntered: true });
      for (const { from } of sources.get(next.key) ?? []) pending.push({ key: from, isEntered: false });
    }
  }
  return ordered;
}

/** Looks for causes since the time `given` or, without one, since the last good run. */
export async function rootCauseOf(reader: Reader, target: Dataset, given?: Micros): Promise<RootCause> {
  const { moment } = target;
  const good = given === undefined ? await lastGoodWrite(reader, target) : undefined;
  const since = given ?? (good?.run && startedAt(good.run));
  const ancestry = indexBy(await ancestryOf(reader, target), ({ visit }) => visit.key);
  const datasetAt = (key: string): Dataset => ancestry.get(key)?.dataset as Dataset;

  // The search starts after the good run's write, since what that run reported itself did no harm.
  const after = given ?? good?.at;
  const drift = await driftIn(reader, [...ancestry.keys()], after === undefined ? undefined : after + 1, moment.at);
  const incidents = [
    ...(await flatMapAll(ancestry.values(), async ({ dataset }) => {
      const problems = await problemsOf(reader, dataset);
      const isKnown = !isLiveThen(dataset) || problems.some(({ kind }) => kind === 'LATE' || kind === 'RUN_FAILED');
      const changes = after === undefined ? [] : await sqlChanges(reader, dataset, after);
      return [...problems, ...(isKnown ? [] : await lateness(reader, dataset)), ...changes];
    })),
    ...(await mapAll(drift, (change) => driftIncident(reader, datasetAt(change.dataset), change))),
    ...(await policyChanges(reader, target, since ?? EARLIEST)),
  ];

  const edges = await flatMapAll(ancestry.keys(), edgesOn(reader, { side: 'UPSTREAM', types: ['FLOWS'], moment }));
  const withoutLoops = edges.filter(({ from, to }) => from !== to);
  const leaving = groupBy(withoutLoops, ({ from }) => from);
  const below = async (found: readonly Incident[]): Promise<Set<string>> => {
    const next = found.flatMap(({ dataset }) => leaving.get(dataset.key) ?? []).map(({ to }) => to);
    return new Set(await closure(next, 'DOWNSTREAM', async (key) => leaving.get(key) ?? []));
  };
  const serious = incidents.filter(({ kind, isMild }) => FAULTS.has(kind) || (kind === 'DRIFT' && !isMild));
  const tainted = await below(serious);
  const broken = await below(serious.filter(({ kind }) => kind !== 'LATE'));
  const isExplained = async ({ kind, dataset: { key }, at }: Incident): Promise<boolean> => {
    if (!FAULTS.has(kind) || !tainted.has(key)) return false;
    // A table that became late only after a failure did not cause that failure.
    return kind === 'LATE' || broken.has(key) || (await below(serious.filter((other) => other.at <= at))).has(key);
  };
  const explained = await mapAll(incidents, isExplained);
  const causes = incidents
    .map((incident, index): PossibleCause => {
      const visit = ancestry.get(incident.dataset.key)?.visit as Visit;
      return { incident, depth: visit.depth, path: pathBack(visit), isSymptom: explained[index] === true };
    })
    // Everything downstream of a late table is late too, so only the first late table is listed.
    .filter(({ incident, isSymptom }) => incident.kind !== 'LATE' || !isSymptom)
    .sort(
      by(
        (cause) => -weightOf(cause),
        ({ depth }) => -depth,
        ({ incident }) => incident.at,
      ),
    );

  const faulty = serious.filter(({ kind }) => kind !== 'DRIFT').map(({ dataset }) => dataset.key);
  const entering = groupBy(edges, ({ to }) => to);
  const stale = inOrderOfFlow(unique([...faulty, ...tainted]).sort(), entering);
  const jobs = await flatMapAll(stale.map(datasetAt).filter(isDefined), async (dataset) => [
    ...(await jobsOf(reader, dataset, 'UPSTREAM')),
    ...(await problemsOf(reader, dataset)).flatMap(({ job }) => job ?? []),
  ]);
  // Each job keeps its last place, so that one with several outputs runs after the sources of them all.
  const rerun = uniqueBy(jobs.toReversed(), ({ key }) => key).reverse();
  return { lastGoodRun: good?.run, since, causes, rerun };
}
