import { flatMapAll, mapAll, required, unique } from '../../base/collections.js';
import { FOREVER, type Life, mergePeriods, type Period } from '../../base/time.js';
import type { Edge, JobState } from '../../model/graph/state.js';
import { EARLIER_READS } from '../../model/runs/run.js';
import type { Watch } from '../../store/documents/replay.js';
import { ASPECT, ENDED } from '../../store/documents/subjects.js';
import { Timeline } from '../../store/documents/timeline.js';
import type { Step } from '../graph/step.js';
import { assignedTo } from './assigned-labels.js';
import { datedTexts, declarationsOf, overlay, valuePeriods } from './value-periods.js';

/** A job at all times, and the edges from what it reads while it writes nothing. */
export async function deriveJob(step: Step, key: string): Promise<{ job: JobState; isNew: boolean; edges: Edge[] }> {
  const subject = await step.job(key);
  const timeline = await Timeline.open(step, key, key);
  const watches: Watch[] = [];
  const active = (await valuePeriods(step, timeline, ASPECT.alive, watches)).filter(({ value }) => value !== ENDED);
  const life: Life = active.flatMap(({ since, until }) => (until === FOREVER ? [since] : [since, until]));
  const declarations = await declarationsOf(step, [subject], [timeline], watches);
  const assigned = await assignedTo(step.records, 'job', [subject]);
  const listed: (Period & { names: string[] })[] = [];
  for (const { value, since, until } of await valuePeriods(step, timeline, ASPECT.reads, watches)) {
    const before = listed.at(-1)?.until === since ? listed.at(-1)?.names : undefined;
    const keys = await step.contents.get<string[]>(value);
    const names = unique(keys.flatMap((name) => (name === EARLIER_READS ? (before ?? []) : name)));
    listed.push({ since, until, names });
  }
  const reads = await flatMapAll(listed, ({ names, since, until }) =>
    mapAll(names, async (name) => ({ from: required((await step.dataset(name)).dataset, 'a dataset'), since, until })),
  );
  const isNew = !subject.derived;
  step.update(subject, { watches, derived: true });

  const periods = mergePeriods(reads, ({ from }) => from);
  const firstSince = new Map(periods.toReversed().map(({ from, since }) => [from, since]));
  const { namespace, name, since } = subject;
  return {
    isNew,
    job: {
      kind: 'job',
      key,
      namespace,
      name,
      since,
      life,
      declarations: [...declarations.map(({ column: _, ...declaration }) => declaration), ...assigned()],
      descriptions: overlay(await datedTexts(step, [timeline], ASPECT.description), subject.descriptions),
    },
    edges: periods.map((period) => ({
      ...period,
      type: 'READ_BY',
      to: key,
      job: key,
      carries: 0,
      transformations: [],
      firstSince: firstSince.get(period.from) ?? period.since,
      scopes: [],
    })),
  };
}
