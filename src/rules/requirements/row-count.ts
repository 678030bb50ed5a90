import { z } from 'zod';
import { count } from '../../base/text.js';
import { maybe } from '../../model/policy/fields.js';
import { type Volume, volumeOf } from '../../query/runs/volumes.js';
import type { Requirement } from './requirement.js';

interface Bounds {
  min?: number;
  max?: number;
}

const amount = z.number().min(0, 'it is negative').optional();

function isOutside({ min = 0, max = Number.POSITIVE_INFINITY }: Bounds, { rows }: Volume): boolean {
  return rows < min || rows > max;
}

export const rowCount: Requirement<Bounds> = {
  schema: maybe(z.strictObject({ min: amount, max: amount }), 'Bounds for the rows of a write.'),
  kind: 'ROW_COUNT',
  appliesToJobs: false,
  validate({ min, max }, check) {
    if ((min ?? max) === undefined || (min ?? 0) > (max ?? Number.POSITIVE_INFINITY)) {
      check.report('rowCount needs a min or a max, and the min cannot be the larger.');
    }
  },
  staleOn: 'runs',
  suspectsIn: async (_, { counted }, bounds) =>
    counted.filter((volume) => isOutside(bounds, volume)).map(({ name }) => name),
  async evaluate({ reader }, asset, bounds) {
    const volume = await volumeOf(reader.records, asset.state);
    if (!volume || !isOutside(bounds, volume)) return [];
    const { min = 0, max = 0 } = bounds;
    const bound = volume.rows < min ? `at least ${min.toLocaleString('en')}` : `at most ${max.toLocaleString('en')}`;
    return [
      {
        asset,
        message: `${asset.state.name} got ${count(volume.rows, 'row')}, and needs ${bound}.`,
        causedAt: volume.at,
      },
    ];
  },
};
