// How long the rows that an ended edge brought stay in its target, and whether that is known or only possible.
import { greatest, groupBy, isDefined, least, mapAll, unique } from '../../base/collections.js';
import { startOf, timeOf } from '../../base/stamp.js';
import { FOREVER, holds, type Micros, valueAt } from '../../base/time.js';
import { CARRIES, narrowedCarries, retained } from '../../model/facts/reports.js';
import { type DatasetView, datasetKeyOf, type Edge } from '../../model/graph/state.js';
import { endingOf } from '../../model/runs/run.js';
import { columnFinder } from '../../model/schemas/spellings.js';
import { hasRetained } from '../../query/labels/definitions.js';
import { ASPECT, type Retention, timelinesOf } from '../../store/documents/subjects.js';
import type { Timeline } from '../../store/documents/timeline.js';
import type { Step } from '../graph/step.js';
import type { Group } from '../identity/links.js';

/** What an edge left behind when it ended. */
export interface OldRows {
  edge: Edge;
  /** When the rows went, or a later edge began to account for them. */
  until: Micros;
  retaining: Edge[];
}

/** What became of a dataset's rows from the time that an edge ended. */
interface RowsAfterEdge {
  /** The write that ended the edge is known to have kept the rows. */
  wereKept: boolean;
  goneAt: Micros;
}

/** When a source first reported an aspect since an edge ended. Runs whose parent ended the edge count as then. */
async function firstReportedFrom(
  step: Step,
  timeline: Timeline,
  aspect: string,
  end: Micros,
): Promise<Micros | undefined> {
  const { run: key } = (await timeline.lastWithRun(aspect, startOf(end))) ?? {};
  const run = key === undefined ? undefined : await step.runs.get(key);
  const parent = run?.parent && (await step.runs.get(run.parent[1].run));
  const [ending] = (parent && endingOf(parent)) ?? [];
  if (ending !== undefined && timeOf(ending) === end) return end;
  const next = await timeline.next(aspect, startOf(end));
  return next && timeOf(next.stamp);
}

async function rowsAfter(
  step: Step,
  timelines: readonly Timeline[],
  { dataset }: DatasetView,
  end: Micros,
): Promise<RowsAfterEdge> {
  const firstReported = async (aspect: string): Promise<Micros> =>
    least(
      (await mapAll(timelines, (timeline) => firstReportedFrom(step, timeline, aspect, end))).filter(isDefined),
      FOREVER,
    );
  // A view has no rows of its own.
  const viewAt = [end, ...dataset.kinds.map(({ at }) => at)].filter(
    (at) => at >= end && valueAt(dataset.kinds, at)?.endsWith('VIEW'),
  );
  const goneAt = least(viewAt, await firstReported(ASPECT.overwritten));
  return { goneAt, wereKept: goneAt > end && (await firstReported(ASPECT.appended)) === end };
}

/** When the same job's edge next carries all that this one did. The later edge then accounts for the old rows. */
function resumedAt(edge: Edge, sameEnds: readonly Edge[]): Micros {
  const covers = ({ carries }: Edge): boolean => Boolean(carries & CARRIES.values) || (edge.carries & ~carries) === 0;
  const starts = sameEnds.filter((other) => other.since >= edge.until && covers(other)).map(({ since }) => since);
  return least(starts, FOREVER);
}

/**
 * True if a column was left out of a job's lineage only between two of its writes, as when a scan sees a new column
 * before the job's next run fills it. No row is in doubt then.
 */
async function wasNeverWritten(edge: Edge, edges: readonly Edge[], timelines: readonly Timeline[]): Promise<boolean> {
  const { doubt, job, from, since, until } = edge;
  const goesOn = (other: Edge): boolean =>
    other.type === 'FLOWS' && other.job === job && other.from === datasetKeyOf(from) && holds(other, until);
  if (doubt !== 'NO_LINEAGE' || !edges.some(goesOn)) return false;
  const own = timelines.filter(({ source }) => source === job);
  const writes = await mapAll(own, (timeline) => timeline.next(ASPECT.alive, startOf(since)));
  return !writes.some((write) => write && timeOf(write.stamp) < until);
}

/**
 * Makes an edge for the old rows of each edge that has ended: RETAINS if they are known to remain, and else MAY_FEED.
 * It lasts until the rows are overwritten or released, or the job's edge holds again. A declared edge leaves no rows.
 */
export async function oldRowsOf(
  step: Step,
  group: Group,
  view: DatasetView,
  edges: readonly Edge[],
): Promise<OldRows[]> {
  const bringing = edges.filter(({ type, declaration }) => (type === 'FEEDS' || type === 'MAY_FEED') && !declaration);
  const identity = ({ doubt, job, from, to }: Edge): string => JSON.stringify([doubt, job, from, to]);
  const hasEnded = bringing.some(({ until }) => until < FOREVER);
  const ended = [...groupBy(hasEnded ? bringing : [], identity).values()]
    .flatMap((sameEnds) => sameEnds.map((edge) => ({ edge, resumed: resumedAt(edge, sameEnds) })))
    .filter(({ edge, resumed }) => edge.until < resumed);
  const timelines = ended.length > 0 ? await timelinesOf(step, group) : [];
  const ends = unique(ended.map(({ edge }) => edge.until));
  const rowsByEnd = new Map(
    await mapAll(ends, async (end) => [end, await rowsAfter(step, timelines, view, end)] as const),
  );

  const presumes = ended.length > 0 && (await hasRetained(step.records));
  const releases = group.flatMap((subject) => subject.releases ?? []);
  const find = columnFinder(releases.length > 0 ? view.columns : []);
  return mapAll(ended, async ({ edge, resumed }): Promise<OldRows> => {
    const { to, since, until: end, carries, transformations } = edge;
    const { wereKept, goneAt } = rowsByEnd.get(end) as RowsAfterEdge;
    const released = releases
      .filter(({ at, column }) => at >= end && (column === undefined || find(column).some(({ key }) => key === to)))
      .map(({ at }) => at);
    const until = (await wasNeverWritten(edge, edges, timelines)) ? end : least([resumed, ...released], goneAt);
    if (until === end) return { edge, until, retaining: [] };
    const oldRows = retained(narrowedCarries(carries, transformations));
    const common = { ...edge, carries: oldRows, since: end, until, firstSince: since };
    const isFeed = edge.type === 'FEEDS';
    if (isFeed && wereKept) return { edge, until, retaining: [{ ...common, type: 'RETAINS' }] };
    const retaining: Edge[] = [{ ...common, type: 'MAY_FEED', doubt: 'OLD_ROWS' }];
    if (presumes && isFeed && carries & CARRIES.values) {
      retaining.push({ ...common, type: 'RETAINS', carries: CARRIES.presumed });
    }
    return { edge, until, retaining };
  });
}

export function retentionOf(oldRows: readonly OldRows[]): Retention | undefined {
  if (oldRows.length === 0) return undefined;
  const ends = oldRows.map(({ edge, until }) => (until < FOREVER ? until : edge.until));
  return { isOpen: oldRows.some(({ until }) => until === FOREVER), settledAt: greatest(ends) };
}
