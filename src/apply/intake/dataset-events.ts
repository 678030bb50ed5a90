import { timeOf } from '../../base/stamp.js';
import type { DatasetEvent } from '../../model/facts/reports.js';
import type { Cause } from '../../model/feed/cause.js';
import { DATASET_EVENTS } from '../../model/graph/sources.js';
import { keyedLifecycle } from '../../model/runs/absorb.js';
import { ASPECT, datedValue } from '../../store/documents/subjects.js';
import type { Step } from '../graph/step.js';
import { recordClaims } from '../lineage/record-claims.js';
import { describedAspects, mentionReported, writtenAspects } from './aspects.js';
import { recordAspects } from './record-aspects.js';

/** A dataset event counts as a completed write by no job. */
export async function applyDatasetEvent(step: Step, { stamp, dataset }: DatasetEvent, cause: Cause): Promise<void> {
  const source = DATASET_EVENTS;
  const subject = await mentionReported(step, dataset, stamp, cause);
  const lifecycle = keyedLifecycle(dataset, step.naming);
  const mode = lifecycle?.change === 'OVERWRITE' && !dataset.subset ? 'REPLACES' : undefined;
  const written = writtenAspects({ stamp, schema: dataset.schema?.digest, lifecycle, dropsAt: stamp, mode });
  await recordAspects(step, { source, stamp }, [[subject, { ...describedAspects(step, dataset), ...written }]], cause);
  if (lifecycle?.change === 'RENAME' && lifecycle.previous !== subject.key) {
    const aspects = { [ASPECT.renamedTo]: datedValue(stamp, subject.key) };
    await recordAspects(step, { source, stamp }, [[await step.dataset(lifecycle.previous), aspects]], cause);
  }

  const ends = dataset.partial ? undefined : timeOf(stamp);
  const claimant = { scope: source, stamp, ends, endsShared: ends };
  const origins = {
    columnLineage: dataset.columnLineage ? [dataset.columnLineage.digest] : [],
    explicitLineage: dataset.explicitLineage ? [dataset.explicitLineage.digest] : [],
    inputs: [],
    hasSiblings: false,
  };
  await recordClaims(step, subject, claimant, origins, cause);
}
