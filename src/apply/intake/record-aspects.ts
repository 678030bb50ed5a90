// Records what a source reports: in its job's repeat log if nothing is new, else on each subject's timeline.
import { isDefined, unique } from '../../base/collections.js';
import { type Stamp, timeOf } from '../../base/stamp.js';
import { FOREVER } from '../../base/time.js';
import { Content } from '../../model/facts/content.js';
import type { Cause } from '../../model/feed/cause.js';
import { jobOf } from '../../model/graph/sources.js';
import { isKnownReport } from '../../store/documents/known-schemas.js';
import { type AspectsBySubject, type Repeat, RepeatLog } from '../../store/documents/repeat-log.js';
import { isWatched, watchesOver } from '../../store/documents/replay.js';
import { ASPECT, type DatasetSubject, kindOf, type Subject } from '../../store/documents/subjects.js';
import { type Aspects, type Provenance, Timeline, timelineKey, VOLATILE } from '../../store/documents/timeline.js';
import type { Concern, Step } from '../graph/step.js';

const CONCERN_OF: Record<string, Concern> = {
  [ASPECT.tags]: 'labels',
  [ASPECT.owners]: 'labels',
  [ASPECT.schema]: 'schema',
  [ASPECT.sighting]: 'schema',
  [ASPECT.dropped]: 'schema',
  [ASPECT.renamedTo]: 'schema',
  [ASPECT.renamedFrom]: 'identity',
  [ASPECT.reads]: 'reads',
};

/** The source that reports some aspects, and when it does. */
export interface AspectSource extends Provenance {
  source: string;
  stamp: Stamp;
}

/** The aspects of each subject. Undefined withdraws what was reported of that subject at the stamp. */
export type SubjectAspects = readonly (readonly [Subject, Aspects | undefined])[];

type TimelineEffect = Parameters<RepeatLog['note']>[0];

/** True if a report may end old rows, which even a repeated overwrite does. */
function bearsOnRetention([subject, aspects]: SubjectAspects[number], stamp: Stamp): boolean {
  const { retention } = subject as DatasetSubject;
  if (!retention) return false;
  const { isOpen, settledAt } = retention;
  return (isOpen && ASPECT.overwritten in (aspects ?? {})) || timeOf(stamp) <= settledAt;
}

/** True if a source's first report of an aspect leaves a dataset as derived. `familiar` has its known schemas. */
function changesNothing(subject: Subject, timeline: Timeline, aspect: string, stamp: Stamp): boolean {
  const { familiar, agreed } = subject as DatasetSubject;
  if (!familiar) return false;
  // A sign of life matters only after a removal, and the subject's `watches` cover those periods.
  if (aspect === ASPECT.alive) return true;
  const reports = timeline.changes(aspect);
  // A reader's first schema is only its baseline.
  if (aspect === ASPECT.sighting) return isKnownReport(familiar, reports, stamp);
  const known = jobOf(timeline.source) === undefined ? undefined : agreed?.[aspect];
  return known !== undefined && isKnownReport([known], reports, stamp);
}

/** A replay of a dataset's schemas can go on only if it has missed no report. */
function forgetOutdatedReplay(step: Step, subject: DatasetSubject, aspects: readonly string[], stamp: Stamp): void {
  if (!subject.replayed || stamp > subject.replayed.upTo) return;
  if (aspects.some((aspect) => CONCERN_OF[aspect] === 'schema')) step.update(subject, { replayed: undefined });
}

async function recordOnTimeline(
  step: Step,
  { source, stamp, run, fact }: AspectSource,
  [subject, aspects]: SubjectAspects[number],
  cause: Cause,
  effect: TimelineEffect,
): Promise<void> {
  const isNew = !subject.sources.includes(source);
  if (isNew) {
    subject.sources.push(source);
    step.records.put(subject.key, subject);
  }
  const timeline = await Timeline.open(step, source, subject.key, isNew);
  if (aspects?.[ASPECT.alive] !== undefined && !timeline.has(ASPECT.alive) && jobOf(source) && source !== subject.key) {
    subject.writers ??= [];
    subject.writers.push(source);
    step.records.put(subject.key, subject);
  }
  const stood = new Map(timeline.aspects.map((aspect) => [aspect, timeline.changes(aspect).at(-1)?.value]));
  const changed = await timeline.set(stamp, aspects, { run, fact });
  const watches = watchesOver(subject.watches, timeline.key, stamp);
  for (const watch of watches) watch.found = undefined;
  const watched = watches.length > 0 ? Object.keys(aspects ?? { [ASPECT.schema]: '' }) : [];
  forgetOutdatedReplay(step, subject as DatasetSubject, [...changed, ...watched], stamp);
  if (changed.includes(ASPECT.reads)) {
    step.readsChangedAt.set(subject.key, Math.min(step.readsChangedAt.get(subject.key) ?? FOREVER, timeOf(stamp)));
  }

  for (const aspect of changed) {
    const [before, newest] = [stood.get(aspect), timeline.changes(aspect).at(-1)];
    if (before !== undefined && before !== newest?.value) effect.replacesValue = true;
    if (newest && newest.stamp > effect.reach) effect.reach = newest.stamp;
    if (before === undefined && changesNothing(subject, timeline, aspect, stamp)) continue;
    step.markStale(kindOf(subject), subject.key, CONCERN_OF[aspect] ?? 'mention', cause);
  }
  for (const [aspect, value] of Object.entries(aspects ?? {})) {
    if (!aspect.startsWith(VOLATILE) && timeline.changes(aspect).at(-1)?.value !== value) effect.quiet = [];
  }
  if (bearsOnRetention([subject, aspects], stamp)) {
    step.oldRowsChanged(subject.key, timeOf(stamp), ASPECT.overwritten in (aspects ?? {}), cause);
  }
  for (const aspect of watched) step.markStale(kindOf(subject), subject.key, CONCERN_OF[aspect] ?? 'mention', cause);
}

async function recordOnTimelines(
  step: Step,
  origin: AspectSource,
  reported: SubjectAspects,
  cause: Cause,
  quiet: string[] = [],
): Promise<TimelineEffect> {
  const { source, stamp } = origin;
  // A dataset's runs are found through its sources, so even a dataset without aspects must gain this source.
  const news = reported.filter(
    ([{ sources }, aspects]) => !aspects || Object.keys(aspects).length > 0 || !sources.includes(source),
  );
  await step.records.preload(
    news.filter(([{ sources }]) => sources.includes(source)).map(([{ key }]) => timelineKey(source, key)),
  );
  const effect = { reach: stamp, replacesValue: false, quiet };
  for (const item of news) await recordOnTimeline(step, origin, item, cause, effect);
  return effect;
}

/** Moves a repeat to the timelines, where it can be replaced. */
async function expand(step: Step, repeatLog: RepeatLog, source: string, repeat: Repeat): Promise<void> {
  const { stamp, run, fact } = repeat;
  for (const [subject, aspects] of Object.entries(await repeatLog.remove(repeat))) {
    await (await Timeline.open(step, source, subject)).adopt(stamp, aspects, { run, fact });
  }
}

function contentOf(reported: SubjectAspects): Content<AspectsBySubject> | undefined {
  // Without a prototype V8 uses a hash table, and makes no hidden class for each subject's key.
  const statement = Object.create(null) as AspectsBySubject;
  for (const [{ key }, aspects] of reported) {
    if (!aspects) return undefined;
    statement[key] = aspects;
  }
  return Content.built(statement);
}

/**
 * Records what a source reports at a stamp, and marks the subjects that this changes. `likelyNext` gives the part of it
 * that the source will probably report next. The repeat log keeps both digests in `quiet`, to recognise repeats.
 */
export async function recordAspects(
  step: Step,
  origin: AspectSource,
  reported: SubjectAspects,
  cause: Cause,
  likelyNext?: () => SubjectAspects,
): Promise<void> {
  const { source, stamp } = origin;
  if (reported.length === 0) return;
  if (jobOf(source) === undefined) {
    await recordOnTimelines(step, origin, reported, cause);
    return;
  }
  const [repeatLog, statement] = [await RepeatLog.open(step, source), contentOf(reported)];
  const earlier = await repeatLog.at(stamp);
  if (earlier && earlier.digest === statement?.digest) return;
  const matters = reported.some((item) => {
    const [{ key, watches }] = item;
    return (watches.length > 0 && isWatched(watches, timelineKey(source, key), stamp)) || bearsOnRetention(item, stamp);
  });
  if (earlier) await expand(step, repeatLog, source, earlier);
  else if (statement && !matters && (await repeatLog.repeat(statement, stamp, origin))) return;
  const quiet = [statement, statement && likelyNext && contentOf(likelyNext())]
    .filter(isDefined)
    .map(({ digest }) => digest);
  repeatLog.note(await recordOnTimelines(step, origin, reported, cause, unique(quiet)));
}
