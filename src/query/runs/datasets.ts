import type { RunDataset } from '../../model/runs/run.js';
import { datasetsNamed } from '../reader/find.js';
import type { Moment } from '../reader/moment.js';
import type { Dataset, Reader } from '../reader/reader.js';

/** The datasets behind a run's inputs or outputs, each once and in order of name. */
export function datasetsUsed(reader: Reader, uses: readonly RunDataset[], moment: Moment): Promise<Dataset[]> {
  const names = uses.map(({ key }) => key);
  return datasetsNamed(reader, names, moment);
}
