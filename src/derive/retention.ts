// How long the rows that an ended edge brought stay in its target.
import { groupBy, isDefined, least, mapAll, unique } from '../common/collections.js';
import { startOf, timeOf } from '../common/stamp.js';
import { FOREVER, isLive, jointLife, type Micros, valueAt } from '../common/time.js';
import { CARRIES } from '../facts/reports.js';
import type { DatasetView, Edge } from '../graph/state.js';
import type { Step } from '../graph/step.js';
import { ASPECT, timelinesOf } from '../graph/subjects.js';
import type { Group } from '../identity/links.js';
import { endingOf } from '../runs/run.js';
import { columnFinder } from '../schemas/spellings.js';
import type { Timeline } from '../store/timeline.js';

/** When one source first overwrote the dataset, from the end of an edge. The run that ended it may have done so just before. */
async function overwriteFrom(step: Step, timeline: Timeline, end: Micros): Promise<Micros | undefined> {
  const { run: key } = (await timeline.last(ASPECT.overwritten, startOf(end))) ?? {};
  const run = key === undefined ? undefined : await step.runs.get(key);
  const parent = run?.parent && (await step.runs.get(run.parent[1].run));
  const [ending] = (parent && endingOf(parent)) ?? [];
  if (ending !== undefined && timeOf(ending) === end) return end;
  const next = await timeline.next(ASPECT.overwritten, startOf(end));
  return next && timeOf(next.stamp);
}

/** A RETAINS edge for each ended edge that brought values, until those are overwritten, dropped, released or fed again. */
export async function retainingEdges(
  step: Step,
  group: Group,
  view: DatasetView,
  edges: readonly Edge[],
): Promise<Edge[]> {
  const { dataset, columns } = view;
  const feeding = edges.filter(({ type, carries }) => type === 'FEEDS' && carries & CARRIES.values);
  const ended = feeding.filter(({ until }) => until < FOREVER && !valueAt(dataset.kinds, until)?.endsWith('VIEW'));
  const timelines = ended.length > 0 ? await timelinesOf(step, group) : [];
  const overwrites = new Map(
    await mapAll(unique(ended.map(({ until }) => until)), async (end) => {
      const times = await mapAll(timelines, (timeline) => overwriteFrom(step, timeline, end));
      return [end, least(times.filter(isDefined), FOREVER)] as const;
    }),
  );
  const [find, lives] = [columnFinder(columns), new Map(columns.map(({ key, life }) => [key, life]))];
  const releases = group.flatMap((subject) => subject.releases ?? []);
  const alike = groupBy(feeding, ({ from, to }) => JSON.stringify([from, to]));

  const stays = ended.map((edge): Edge => {
    const { from, to, since, until: end } = edge;
    const life = jointLife(dataset.life, lives.get(to) ?? []);
    const released = releases.filter(
      ({ column }) => column === undefined || find(column).some(({ key }) => key === to),
    );
    const fed = (alike.get(JSON.stringify([from, to])) ?? []).filter((other) => other.until > end);
    const ends = [
      overwrites.get(end) as Micros,
      ...(isLive(life, end) ? life : [end]),
      ...released.map(({ at }) => at),
      ...fed.map((other) => Math.max(other.since, end)),
    ];
    const until = least(
      ends.filter((time) => time >= end),
      FOREVER,
    );
    return { ...edge, type: 'RETAINS', since: end, until, firstSince: since };
  });
  const settled = stays.map(({ until }) => until).filter((until) => until < FOREVER);
  const retention = {
    isOpen: settled.length < stays.length,
    settledAt: settled.length > 0 ? -least(settled.map((until) => -until)) : undefined,
  };
  for (const subject of group) step.update(subject, { retention: stays.length > 0 ? retention : undefined });
  return stays.filter(({ since, until }) => since < until);
}
