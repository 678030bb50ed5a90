import { FOREVER, type Life } from '../../base/time.js';
import type { JobState } from '../../model/graph/state.js';
import type { Watch } from '../../store/documents/replay.js';
import { ASPECT, ENDED } from '../../store/documents/subjects.js';
import { Timeline } from '../../store/documents/timeline.js';
import type { Causes, Step } from '../graph/step.js';
import { assignedTo } from './assigned-labels.js';
import type { IncomingEdges } from './incoming-edges.js';
import { deriveReads } from './job-reads.js';
import { datedTexts, declarationsOf, overlay, reportedEnvironment, valuePeriods } from './value-periods.js';

/** A job at all times, and the edges into it. */
export async function deriveJob(step: Step, key: string, causes: Causes): Promise<IncomingEdges & { job: JobState }> {
  const subject = await step.job(key);
  const timeline = await Timeline.open(step, key, key);
  const watches: Watch[] = [];
  const active = (await valuePeriods(step, timeline, ASPECT.alive, watches)).filter(({ value }) => value !== ENDED);
  const life: Life = active.flatMap(({ since, until }) => (until === FOREVER ? [since] : [since, until]));
  const declarations = await declarationsOf(step, [subject], [timeline], watches);
  const assigned = await assignedTo(step.records, 'job', [subject]);
  const reads = await deriveReads(step, subject, timeline, { causes, watches });
  const isNew = !subject.derived;
  step.update(subject, { watches, derived: true });

  const { namespace, name, since } = subject;
  return {
    key,
    isNew,
    causes,
    ...reads,
    job: {
      kind: 'job',
      key,
      namespace,
      name,
      since,
      life,
      declarations: [...declarations.map(({ column: _, ...declaration }) => declaration), ...assigned()],
      descriptions: overlay(await datedTexts(step, [timeline], ASPECT.description), subject.descriptions),
      environment: await reportedEnvironment(step, [timeline]),
    },
  };
}
