// How well each domain is governed, week by week.
import { by, getOrAdd, mapAll, unique } from '../../base/collections.js';
import { InvalidInput } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import { startOf } from '../../base/stamp.js';
import { HOUR, holds, isLive, type Micros, now, type Period, PRESENT } from '../../base/time.js';
import type { DatasetState, JobState } from '../../model/graph/state.js';
import { type Label, nameOf, namesOf, sortOf } from '../../model/labels/labels.js';
import { DAY } from '../../model/policy/durations.js';
import type { Policy } from '../../model/policy/format.js';
import { tierOf, valuesOf } from '../../model/policy/vocabulary.js';
import { labelsOfAllDatasets } from '../../query/labels/all-datasets.js';
import { policyAt } from '../../query/policy/versions.js';
import type { Reader } from '../../query/reader/reader.js';
import { median } from '../../query/runs/volumes.js';
import { statement } from '../../store/neo4j/statements.js';

type EdgeRow = [source: string, job: string | null, since: Micros, until: Micros, blind: boolean];
type RunCounts = Record<'completed' | 'failed' | 'testsPassed' | 'testsFailed', number>;

const ASSETS = statement<{ detail: string; labels: Label[]; edges: EdgeRow[] }>('features/reports/assets');
const RUNS = statement<RunCounts & { job: string }>('features/reports/runs');
const DRIFT = statement<{ key: string; changes: number; breaking: number }>('features/reports/drift');
const FINDINGS = statement<{ subject: string; times: [caused: Micros, opened: Micros, closed: Micros] }>(
  'features/reports/findings',
);

const WEEK = 7 * DAY;
const A_MONDAY = 4 * DAY;

/** One domain's figures for one week. A share or a median is absent if nothing was counted. */
export interface Score {
  week: Micros;
  domain?: string;
  datasets: number;
  ownerCoverage?: number;
  tierCoverage?: number;
  columnLineageCoverage?: number;
  runs: number;
  runSuccess?: number;
  tests: number;
  testPassRate?: number;
  schemaChanges: number;
  schemaStability?: number;
  newSources: number;
  findingsOpened: number;
  findingsClosed: number;
  hoursToDetect?: number;
  hoursToResolve?: number;
}

interface DomainAsset {
  state: DatasetState | JobState;
  labels: Label[];
  domains: string[];
  edges: EdgeRow[];
}

interface WeekLabels {
  policy: Policy;
  /** By dataset. Absent for the present week, whose labels are stored. */
  past?: Map<string, Label[]>;
}

function share(part: number, whole: number): number | undefined {
  return whole > 0 ? part / whole : undefined;
}

class Tally implements RunCounts {
  datasets = 0;
  owned = 0;
  tiered = 0;
  edges = 0;
  described = 0;
  completed = 0;
  failed = 0;
  testsPassed = 0;
  testsFailed = 0;
  changes = 0;
  unstable = 0;
  newSources = 0;
  readonly toDetect: number[] = [];
  readonly toResolve: number[] = [];

  score(week: Micros, domain: string): Score {
    const { datasets, completed, testsPassed } = this;
    const [runs, tests] = [completed + this.failed, testsPassed + this.testsFailed];
    return {
      week,
      domain: domain || undefined,
      datasets,
      ownerCoverage: share(this.owned, datasets),
      tierCoverage: share(this.tiered, datasets),
      columnLineageCoverage: share(this.described, this.edges),
      runs,
      runSuccess: share(completed, runs),
      tests,
      testPassRate: share(testsPassed, tests),
      schemaChanges: this.changes,
      schemaStability: share(Math.max(datasets - this.unstable, 0), datasets),
      newSources: this.newSources,
      findingsOpened: this.toDetect.length,
      findingsClosed: this.toResolve.length,
      hoursToDetect: median(this.toDetect),
      hoursToResolve: median(this.toResolve),
    };
  }
}

/** Datasets and jobs by the key of each name. A job with no domain gets those of its outputs, or else inputs. */
async function membersOf(reader: Reader): Promise<Map<string, DomainAsset>> {
  const members = new Map<string, DomainAsset>();
  for (const { detail, labels, edges } of await reader.cypher.run(ASSETS)) {
    const state = JSON.parse(detail) as DomainAsset['state'];
    const member = { state, labels, edges, domains: valuesOf('domain', namesOf(labels, 'tag')) };
    for (const { key } of state.kind === 'dataset' ? state.names : [state]) members.set(key, member);
  }
  const written = new Map<string | null, string[]>();
  for (const { state, edges, domains } of members.values()) {
    for (const [, job] of state.kind === 'dataset' ? edges : []) getOrAdd(written, job, () => []).push(...domains);
  }
  for (const member of members.values()) {
    const { state, edges, domains } = member;
    if (state.kind === 'dataset' || domains.length > 0) continue;
    member.domains = unique(written.get(state.key) ?? edges.flatMap(([source]) => members.get(source)?.domains ?? []));
  }
  return members;
}

class Week implements Period {
  readonly until: Micros;
  /** The time at which its datasets are counted. */
  readonly end: Micros;
  private readonly tallies = new Map<string, Tally>();

  constructor(
    private readonly reader: Reader,
    private readonly members: ReadonlyMap<string, DomainAsset>,
    readonly since: Micros,
  ) {
    this.until = since + WEEK;
    this.end = this.until > now() ? PRESENT : this.until - 1;
  }

  async scores(labels: WeekLabels | undefined): Promise<Score[]> {
    const { end } = this;
    const live = unique(this.members.values()).filter(
      ({ state }) => state.kind === 'dataset' && state.confirmedAt <= end && isLive(state.life, end),
    );
    this.countDatasets(live, end);
    if (labels) this.countLabels(live, labels);
    await this.countEvents();
    return [...this.tallies]
      .sort(
        by(
          ([domain]) => (domain ? 0 : 1),
          ([domain]) => domain,
        ),
      )
      .map(([domain, tally]) => tally.score(this.since, domain));
  }

  private talliesOf(key: string): Tally[] {
    const { domains = [] } = this.members.get(key) ?? {};
    return (domains.length > 0 ? domains : ['']).map((domain) => getOrAdd(this.tallies, domain, () => new Tally()));
  }

  private countDatasets(live: DomainAsset[], end: Micros): void {
    for (const { state, edges } of live) {
      const holding = edges.filter(([, , since, until]) => holds({ since, until }, end));
      for (const tally of this.talliesOf(state.key)) {
        tally.datasets += 1;
        tally.edges += holding.length;
        tally.described += holding.filter(([, , , , blind]) => !blind).length;
        tally.newSources += Number(holds(this, state.since) && holding.length === 0);
      }
    }
  }

  private countLabels(live: DomainAsset[], { policy, past }: WeekLabels): void {
    for (const { state, labels: present } of live) {
      const labels = past ? (past.get(state.key) ?? []) : present;
      for (const tally of this.talliesOf(state.key)) {
        tally.owned += Number(namesOf(labels, 'owner').length > 0);
        tally.tiered += Number(tierOf(policy, namesOf(labels, 'tag')) !== undefined);
      }
    }
  }

  private async countEvents(): Promise<void> {
    const [{ cypher }, { since, until }] = [this.reader, this];
    const stamps = { from: startOf(since), before: startOf(until) };
    for (const { job, ...counts } of await cypher.run(RUNS, stamps)) {
      const sums = Object.entries(counts).filter(([, amount]) => amount > 0) as [keyof RunCounts, number][];
      for (const [name, amount] of sums) for (const tally of this.talliesOf(job)) tally[name] += amount;
    }
    for (const { key, changes, breaking } of await cypher.run(DRIFT, stamps)) {
      for (const tally of this.talliesOf(key)) {
        tally.changes += changes;
        tally.unstable += Math.min(breaking, 1);
      }
    }
    for (const { subject, times } of await cypher.run(FINDINGS, { since, until })) {
      const [caused, opened, closed] = times;
      for (const tally of this.talliesOf(subject)) {
        if (holds(this, opened)) tally.toDetect.push((opened - caused) / HOUR);
        if (holds(this, closed)) tally.toResolve.push((closed - opened) / HOUR);
      }
    }
  }
}

async function* labelsByWeek(
  reader: Reader,
  members: ReadonlyMap<string, DomainAsset>,
  weeks: readonly Week[],
): AsyncGenerator<WeekLabels, undefined> {
  const ends = await mapAll(weeks, async ({ end: at }) => {
    const policy = await policyAt(reader, at);
    const isWanted = (label: Label): boolean => sortOf(label) === 'owner' || Boolean(tierOf(policy, [nameOf(label)]));
    return { at, policy, isWanted };
  });
  const datasets = unique(members.values()).flatMap(({ state }) => (state.kind === 'dataset' ? [state] : []));
  const answers = labelsOfAllDatasets(
    reader,
    datasets,
    ends.filter(({ at }) => at !== PRESENT),
  );
  for (const { at, policy } of ends) yield { policy, past: at === PRESENT ? undefined : (await answers.next()).value };
}

export interface ScorecardRequest {
  weeks: number;
  /** Any time in the last week of the scorecard. */
  until?: Micros | null;
  domain?: string | null;
}

/**
 * Gives the oldest week first. Weeks start on Monday, in UTC, and assets are in the domains that they have today.
 * Past labels take most of the time, so `withLabels` can turn off the coverage of owners and tiers.
 */
export async function scorecardOf(
  reader: Reader,
  { weeks, until, domain }: ScorecardRequest,
  withLabels = true,
): Promise<Score[]> {
  if (weeks < 1 || weeks > LIMITS.scorecardWeeks) {
    throw new InvalidInput(`weeks must be from 1 to ${LIMITS.scorecardWeeks}, but it is ${weeks}.`);
  }
  const last = Math.floor((Math.min(until ?? now(), now()) - A_MONDAY) / WEEK) * WEEK + A_MONDAY;
  const [members, scores] = [await membersOf(reader), [] as Score[][]];
  const all = Array.from({ length: weeks }, (_, index) => new Week(reader, members, last - (weeks - 1 - index) * WEEK));
  const labels = withLabels ? labelsByWeek(reader, members, all) : undefined;
  for (const week of all) scores.push(await week.scores((await labels?.next())?.value));
  return scores.flat().filter((score) => !domain || score.domain === domain.toLowerCase());
}
