// Works out which results of a dataset's tests are current. A report may cover any selection of the tests.
import { by, flatMapAll, groupBy, isDefined, greatest, mapAll, type NonEmpty } from '../../base/collections.js';
import { dig } from '../../base/json.js';
import { endOf, type Stamp, timeOf } from '../../base/stamp.js';
import { EARLIEST, HOUR, type Micros } from '../../base/time.js';
import type { TestResult, TestRoster } from '../../model/facts/reports.js';
import { jobOf } from '../../model/graph/sources.js';
import type { JobState } from '../../model/graph/state.js';
import { anyFits } from '../../model/policy/patterns.js';
import { ASPECT } from '../../store/documents/subjects.js';
import { Timeline } from '../../store/documents/timeline.js';
import { findSubject } from '../reader/find.js';
import type { Dataset, Reader } from '../reader/reader.js';
import { lastRetirement, timelinesAbout, writesOf } from './record.js';

export interface Test extends TestResult {
  at: Micros;
  /** The key of the job that ran the test. */
  job?: string;
}

interface SelectionReport {
  stamp: Stamp;
  source: string;
  tests: Test[];
}

type Roster = TestRoster & { source: string; at: Micros };

const TABLES_ASPECT = `${ASPECT.facet}dbt_tables`;
/** Longer than a month, so that a monthly test does not lapse between its runs. */
const LAPSES_AFTER: Micros = 35 * 24 * HOUR;
/** dbt-ol calls a singular test by its id in one facet, and by its name in another. */
const DBT_ID = /^test\.\w+\.(?=\w+$)/;

export function testName({ name, type, column }: Pick<TestResult, 'name' | 'type' | 'column'>): string {
  return name ?? (column === undefined ? type : `${type}(${column})`);
}

export function isBlocking({ passed, warnsOnly }: TestResult): boolean {
  return !passed && !warnsOnly;
}

function identityOf({ name, type, column }: TestRoster['tests'][number]): string {
  return JSON.stringify([name?.replace(DBT_ID, '') ?? type, column?.toLowerCase()]);
}

/** The last report of each selection, since its job was last retired. */
async function reportsOn(reader: Reader, timeline: Timeline, at: Micros): Promise<SelectionReport[]> {
  const { source } = timeline;
  const selections = timeline.aspects.filter((aspect) => aspect.startsWith(ASPECT.tests));
  const points = (await mapAll(selections, (aspect) => timeline.last(aspect, endOf(at)))).filter(isDefined);
  const retired = points.length > 0 ? await lastRetirement(reader, source, at) : EARLIEST;
  return mapAll(
    points.filter(({ stamp }) => timeOf(stamp) >= retired),
    async ({ stamp, value }) => {
      const results = await reader.contents.get<TestResult[]>(value);
      return { stamp, source, tests: results.map((result) => ({ ...result, at: timeOf(stamp), job: jobOf(source) })) };
    },
  );
}

/** When a dbt project last listed its tables, if that list is newer than the roster and lacks its table. */
async function leftProjectAt(
  reader: Reader,
  { project }: TestRoster,
  since: Micros,
  at: Micros,
): Promise<Micros | undefined> {
  const job = project && (await findSubject(reader, 'job', project.job));
  const point = job && (await (await Timeline.open(reader, job.key, job.key)).last(TABLES_ASPECT, endOf(at)));
  if (!project || !point?.value || timeOf(point.stamp) <= since) return undefined;
  const listing = await reader.contents.get(point.value);
  const ids = dig(listing, 'ids');
  const hasLeft =
    dig(listing, 'name') === project.name && Array.isArray(ids) && !project.ids.some((id) => ids.includes(id));
  return hasLeft ? timeOf(point.stamp) : undefined;
}

/** The newest roster of each source. If its table has left the project, it has only the tests that others list. */
async function rostersIn(reader: Reader, timelines: readonly Timeline[], at: Micros): Promise<Roster[]> {
  const found = await flatMapAll(timelines, async (timeline) => {
    const point = await timeline.last(ASPECT.testRoster, endOf(at));
    if (!point) return [];
    const roster = await reader.contents.get<TestRoster>(point.value);
    const leftAt = await leftProjectAt(reader, roster, timeOf(point.stamp), at);
    return [{ ...roster, source: timeline.source, at: timeOf(point.stamp), leftAt }];
  });
  const tests = found.flatMap((roster) => (roster.leftAt === undefined ? roster.tests : []));
  return found.map(({ leftAt, ...roster }) => (leftAt === undefined ? roster : { ...roster, at: leftAt, tests }));
}

/** Removes from the reports the tests that a later roster covers and no longer lists. */
async function withoutDeleted(
  reader: Reader,
  dataset: Dataset,
  timelines: readonly Timeline[],
  reports: readonly SelectionReport[],
  at: Micros,
): Promise<void> {
  for (const { jobs, tests, source, at: listedAt } of await rostersIn(reader, timelines, at)) {
    const kept = new Set(tests.flatMap((test) => [identityOf(test), identityOf({ ...test, name: undefined })]));
    for (const report of reports.filter(({ stamp }) => timeOf(stamp) < listedAt)) {
      const job = jobs && jobOf(report.source) && (await reader.get<JobState>(report.source, dataset.moment));
      const isCovered = job ? anyFits(jobs, job.state.name) : !jobs && report.source === source;
      if (isCovered) report.tests = report.tests.filter((test) => kept.has(identityOf(test)));
    }
  }
}

/** Of tests with one name in a report, such as two ranges on one column, those that a later report did not rerun. */
function notRerun(earlier: NonEmpty<Test>, later: readonly Test[]): Test[] {
  const isRetuned = later.length >= earlier.length && later[0]?.job === earlier[0].job;
  const countLike = (tests: readonly Test[], { variant }: Test): number =>
    tests.filter((other) => !variant || !other.variant || other.variant === variant).length;
  return isRetuned ? [] : earlier.filter((test) => countLike(later, test) < countLike(earlier, test));
}

/** Among tests that cannot be told apart, a failure counts. */
function worstOf(tests: readonly Test[]): Test | undefined {
  const newestFirst = tests.toSorted(by(({ at }) => -at));
  return newestFirst.find(isBlocking) ?? newestFirst.find(({ passed }) => !passed) ?? newestFirst[0];
}

/**
 * The newest result of each test. Events do not say that a test was deleted, so a result is `lapsed` once the dataset
 * has been written or tested long after it.
 */
export async function resultsOf(
  reader: Reader,
  dataset: Dataset,
  at: Micros = dataset.moment.at,
): Promise<{ current: Test[]; lapsed: Test[] }> {
  const timelines = await timelinesAbout(reader, dataset);
  const reports = await flatMapAll(timelines, (timeline) => reportsOn(reader, timeline, at));
  if (reports.length === 0) return { current: [], lapsed: [] };
  await withoutDeleted(reader, dataset, timelines, reports, at);

  const byIdentity = new Map<string, NonEmpty<Test>[]>();
  for (const { tests } of reports.sort(by(({ stamp }) => stamp))) {
    for (const [identity, namesakes] of groupBy(tests, identityOf)) {
      // Nothing says which of two reports of one instant is the later.
      const left = (byIdentity.get(identity) ?? []).map((old) =>
        old[0].at === namesakes[0].at ? old : notRerun(old, namesakes),
      );
      // A producer that is upgraded starts to name the tests that it sent without a name.
      const [{ name, column, job, at: ranAt }] = namesakes;
      const nameless = identityOf({ ...namesakes[0], name: undefined });
      const former = name && column && nameless !== identity ? byIdentity.get(nameless) : undefined;
      const isSame = ([old, ...others]: NonEmpty<Test>): boolean =>
        others.length === 0 && old.job === job && old.at < ranAt && !old.name;
      const remaining = former?.filter((old) => !isSame(old));
      if (remaining) byIdentity.set(nameless, remaining);
      byIdentity.set(identity, [...left.filter((old): old is NonEmpty<Test> => old.length > 0), namesakes]);
    }
  }
  const latest = [...reports, ...(await writesOf(reader, dataset, 1, at))].map(({ stamp }) => timeOf(stamp));
  const oldest = greatest(latest) - LAPSES_AFTER;
  const shown = (isWanted: (test: Test) => boolean): Test[] =>
    [...byIdentity.values()].flatMap((groups) => worstOf(groups.flat().filter(isWanted)) ?? []).sort(by(testName));
  return { current: shown((test) => test.at >= oldest), lapsed: shown((test) => test.at < oldest) };
}

export async function testsOf(reader: Reader, dataset: Dataset, at?: Micros): Promise<Test[]> {
  return (await resultsOf(reader, dataset, at)).current;
}
