import { KEY_LENGTH, keyOf } from '../../base/digest.js';
import { keysOf } from '../../base/fields.js';
import { type Stamp, timeOf } from '../../base/stamp.js';
import { type Micros, PRESENT } from '../../base/time.js';
import type { JobReport, Materialization } from '../facts/reports.js';
import type { KeyedName } from '../identity/naming.js';
import { isDefaultName } from './programs.js';

export type RunState = 'RUNNING' | 'COMPLETED' | 'FAILED' | 'ABORTED';

/** The value from the newest event that gave one. */
export type Newest<T> = [stamp: Stamp, value: T];

export function newer<T>(kept: Newest<T> | undefined, stamp: Stamp, value: T | undefined): Newest<T> | undefined {
  return value !== undefined && (!kept || kept[0] <= stamp) ? [stamp, value] : kept;
}

/** For each facet, its key and the newest digest, which is empty where it was deleted. */
export type NewestFacets = [key: string, ...Newest<string>][];

export interface RunDataset {
  /** The key of the name that the dataset was sent under. */
  key: string;
  usage: NewestFacets;
  rowCount?: Newest<number>;
  /** Counts for each selection of tests that an event reported. A failure that only warns is in neither count. */
  tests?: [selection: string, ...Newest<[passed: number, failed: number]>][];
}

export type KeyedLifecycle = { change: 'WRITE' | 'OVERWRITE' | 'DROP' } | { change: 'RENAME'; previous: string };

export interface RunOutput extends RunDataset {
  schema?: Newest<string>;
  lifecycle?: Newest<KeyedLifecycle>;
  materialization?: Newest<Materialization>;
  subset?: boolean;
  /** Digests of lineage statements. */
  columnLineage: string[];
  explicitLineage: string[];
  /** The statements of `columnLineage` that came only with SQL. What they name exists only if the parse agrees. */
  withSql?: string[];
}

/** The stamps of a run's entries on timelines, stored as `posted`, so a late event can move those entries. */
export interface RecordedStamps {
  start: Stamp;
  completion?: Stamp;
  /** The keys of names that a RENAME took away. */
  renamed: string[];
}

export interface KnownParse {
  /** The position of the parse in the journal. */
  fact: number;
  /** The digest of its SqlAnswer. */
  answer: string;
  /** The release of the parser that gave the answer. */
  release: number;
}

export interface RunParse {
  /** The digest of the request, until today's parser answers it. `applied` is then an earlier parse that stands in. */
  pending?: string;
  applied?: KnownParse;
  /** The digest of its gaps and disagreements. */
  remarks?: string;
  /** Some gap or disagreement was not settled by replacing an edge. */
  doubtful?: true;
}

/** The union of a run's events. Adding an event to it gives the same result in any order. */
export interface Run {
  key: string;
  job: KeyedName;
  runId: string;
  /** The run stands for a job event, which has no run of its own. */
  static?: boolean;
  /** Its earliest and latest event. Absent while only children have named it. */
  span?: [first: Stamp, last: Stamp];
  firstRunning?: Stamp;
  /** Its terminal events, oldest first. */
  endings: [Stamp, RunState][];
  streaming?: Newest<boolean>;
  definition?: JobReport['definition'];
  namedByPlan?: Newest<boolean>;
  partial?: boolean;
  fullRefresh?: boolean;
  dynamicOverwrite?: boolean;
  /** Its job has a `lineage` facet, so inputs are not tied to outputs by default. */
  explicit?: boolean;
  parent?: Newest<{ run: string; job: string; hasDefaultName?: boolean }>;
  /** The path of the notebook that it ran. */
  notebook?: Newest<string>;
  /** The earliest and latest start that any of its children has had. */
  children?: [first: Stamp, last: Stamp];
  facets: NewestFacets;
  sql?: Newest<string>;
  inputs: RunDataset[];
  outputs: RunOutput[];
  posted?: RecordedStamps;
  /** Where the run's claims are recorded. `outputs` are the keys of names. */
  claimed?: { scope: string; start: Stamp; outputs: string[] };
  parse?: RunParse;
}

/** A mark among the keys that a partial run read: its job may still read all that it read before. */
export const EARLIER_READS = '';

export function runKey(job: string, runId: string): string {
  return keyOf('run', job, runId);
}

export function blankRun(job: KeyedName, runId: string): Run {
  const { key, namespace, name } = job;
  const empty = { endings: [], facets: [], inputs: [], outputs: [] };
  return { key: runKey(key, runId), job: { key, namespace, name }, runId, ...empty };
}

export function endingOf(run: Run, at: Micros = PRESENT): [Stamp, RunState] | undefined {
  return run.endings.findLast(([stamp]) => timeOf(stamp) <= at);
}

export function stateOf(run: Run, at: Micros = PRESENT): RunState {
  return endingOf(run, at)?.[1] ?? 'RUNNING';
}

/** The stamp of the event that completed the run, unless a later event says that it failed. */
export function completionOf(run: Run): Stamp | undefined {
  const [stamp, state] = endingOf(run) ?? [];
  return state === 'COMPLETED' ? stamp : undefined;
}

/** What a run's events say of the program behind it, apart from its own name: its notebook, or the job that started it. */
export function programOf({ notebook, parent }: Run): string | undefined {
  return notebook?.[1] ?? (parent?.[1].hasDefaultName ? undefined : parent?.[1].job);
}

/**
 * The scope of the runs that replace each other's claims, which is usually their job. Under a default name they must
 * also be of one program or, if that is unknown, make the same claims. `reconciled` has the parsed statements by
 * output.
 */
export function scopeOf(run: Run, parent?: Run, reconciled: Record<string, string> = {}): string {
  const application = run.namedByPlan?.[1] ? run.parent?.[1] : undefined;
  const job = application?.job ?? run.job.key;
  if (!(application ? application.hasDefaultName : isDefaultName(run.job.name))) return job;
  const program = programOf(run) ?? (parent && programOf(parent));
  const claims = (): unknown[] => [
    keysOf(run.inputs),
    run.outputs.map(({ key, columnLineage, explicitLineage }) => [reconciled[key] ?? columnLineage, explicitLineage]),
  ];
  return `${job}/${keyOf(program ?? claims())}`;
}

/** The key of the job that a scope of runs belongs to. */
export function jobOfScope(scope: string): string {
  return scope.slice(0, KEY_LENGTH);
}

export function testCounts({ inputs, outputs }: Run): number[] | null {
  const counts = [...inputs, ...outputs].flatMap(({ tests = [] }) => tests.map(([, , count]) => count));
  if (counts.length === 0) return null;
  return counts.reduce(([passed, failed], more) => [passed + more[0], failed + more[1]]);
}
