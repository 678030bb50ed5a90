import { keyOf, shortDigest } from '../common/digest.js';
import { FIRST_STAMP, type Stamp, timeOf } from '../common/stamp.js';
import { type Micros, PRESENT } from '../common/time.js';
import type { KeyedName } from '../identity/naming.js';
import { statement } from '../neo4j/statements.js';
import type { Table } from '../store/records.js';

export type RunState = 'RUNNING' | 'COMPLETED' | 'FAILED' | 'ABORTED';

/** The value from the newest event that gave one. */
export type Newest<T> = [stamp: Stamp, value: T];

export function newer<T>(kept: Newest<T> | undefined, stamp: Stamp, value: T | undefined): Newest<T> | undefined {
  return value !== undefined && (!kept || kept[0] <= stamp) ? [stamp, value] : kept;
}

/** For each facet, its key and the newest digest, which is empty where it was deleted. */
export type NewestFacets = [key: string, ...Newest<string>][];

export interface RunDataset {
  /** The key of the name that it was sent under. */
  key: string;
  usage: NewestFacets;
}

export type KeyedLifecycle = { change: 'WRITE' | 'DROP' } | { change: 'RENAME'; previous: string };

export interface RunOutput extends RunDataset {
  schema?: Newest<string>;
  lifecycle?: Newest<KeyedLifecycle>;
  /** Digests of lineage statements. */
  columnLineage: string[];
  explicitLineage: string[];
}

/** Where a run has put entries, so that it can take them back when a late event moves them. */
export interface Postings {
  scope: string;
  start: Stamp;
  completion?: Stamp;
  /** The keys of names that have its claims, and of those that a RENAME took away. */
  claimed: string[];
  renamed: string[];
}

/** The union of a run's events. Adding an event to it gives the same result in any order. */
export interface Run {
  key: string;
  job: KeyedName;
  runId: string;
  /** It stands for a job event. */
  static?: boolean;
  /** Its earliest and latest event. Absent while only children have named it. */
  span?: [first: Stamp, last: Stamp];
  firstRunning?: Stamp;
  /** Its terminal events, oldest first. */
  endings: [Stamp, RunState][];
  streaming?: Newest<boolean>;
  namedByPlan?: Newest<boolean>;
  partial?: boolean;
  /** Its job has a `lineage` facet, so inputs are not tied to outputs by default. */
  explicit?: boolean;
  parent?: Newest<{ run: string; job: string }>;
  /** The earliest and latest start that any of its children has had. */
  children?: [first: Stamp, last: Stamp];
  facets: NewestFacets;
  sql?: Newest<string>;
  inputs: RunDataset[];
  outputs: RunOutput[];
  posted?: Postings;
}

export function runKey(job: string, runId: string): string {
  return keyOf('run', job, runId);
}

export function blankRun(job: KeyedName, runId: string): Run {
  const { key, namespace, name } = job;
  return {
    key: runKey(key, runId),
    job: { key, namespace, name },
    runId,
    endings: [],
    facets: [],
    inputs: [],
    outputs: [],
  };
}

export function endingOf(run: Run, at: Micros = PRESENT): [Stamp, RunState] | undefined {
  return run.endings.findLast(([stamp]) => timeOf(stamp) <= at);
}

export function stateOf(run: Run, at: Micros = PRESENT): RunState {
  return endingOf(run, at)?.[1] ?? 'RUNNING';
}

/** The event that completed it, unless a later one says otherwise. */
export function completionOf(run: Run): Stamp | undefined {
  const [stamp, state] = endingOf(run) ?? [];
  return state === 'COMPLETED' ? stamp : undefined;
}

/** The job whose runs replace each other's claims. */
export function scopeOf(run: Run): string {
  return (run.namedByPlan?.[1] && run.parent?.[1].job) || run.job.key;
}

export const RUNS: Table<Run> = {
  load: statement('runs/load'),
  properties: (run) => ({
    job: run.job.key,
    namespace: run.job.namespace,
    id: shortDigest(run.runId),
    parent: run.parent?.[1].run ?? null,
    start: run.span?.[0] ?? FIRST_STAMP,
    listed: Boolean(run.span) && !run.static,
    state: stateOf(run),
    streaming: run.streaming?.[1] || null,
    datasets: [...run.inputs, ...run.outputs].map(({ key }) => key),
  }),
};
