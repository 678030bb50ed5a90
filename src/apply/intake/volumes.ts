// Keeps the row counts of the latest runs of each dataset.

import { by } from '../../base/collections.js';
import { completionOf, type Run } from '../../model/runs/run.js';
import { newestOf, type RowCount, type Volumes, volumesKey } from '../../query/runs/volumes.js';
import type { Step } from '../graph/step.js';

const KEPT = 30;

/** Records a run's row counts. They are kept only while the run counts as completed. */
export async function noteVolumes(step: Step, run: Run): Promise<void> {
  if (run.endings.length === 0) return;
  const [completion, job] = [completionOf(run), run.job.key];
  for (const { key, rowCount } of [...run.inputs, ...run.outputs]) {
    if (!rowCount) continue;
    const volumes = await step.records.open<Volumes>(volumesKey(key), () => ({}));
    const others = (volumes[job] ?? []).filter(([, other]) => other !== run.key);
    const counts: RowCount[] = completion ? [...others, [completion, run.key, rowCount[1]]] : others;
    volumes[job] = counts.sort(by(([stamp]) => stamp)).slice(-KEPT);
    step.records.put(volumesKey(key), volumes);
    const newest = newestOf(job, volumes[job]);
    if (newest) step.touched.counted.push({ ...newest, name: key });
  }
}
