import { groupBy, unique } from '../../base/collections.js';
import { Refusal } from '../../base/errors.js';
import { LIMITS } from '../../base/limits.js';
import type { MutationScanResultsRecordArgs } from '../../model/generated.js';
import type { Target } from '../../model/graph/target.js';
import { allKnown, filledText } from '../checks.js';
import type { AssetsMutation } from '../definition.js';
import { auditOf } from '../targets.js';

interface ScanResults {
  scanner: string;
  assets: Target[];
  /** For each asset. */
  categories: string[][];
}

export const scanResultsRecord: AssetsMutation<MutationScanResultsRecordArgs, ScanResults> = {
  roles: ['STEWARD'],
  async prepare(reader, { scanner, results }) {
    const found = await allKnown(
      reader,
      results.map(({ asset }) => asset),
    );
    const job = found.find(({ target }) => target.kind === 'job');
    if (job) throw Refusal.of('INVALID', job.field, `${job.target.name} is a job, which holds no data.`);
    const byAsset = [...groupBy(found, ({ asset }) => asset.key).values()];
    const categoryAt = ([, index = '']: string[]): string =>
      filledText(results[Number(index)]?.category ?? '', ['results', index, 'category'], LIMITS.labelLength);
    return {
      scanner: filledText(scanner, ['scanner'], LIMITS.labelLength),
      assets: byAsset.map(([{ target }]) => target),
      categories: byAsset.map((alike) => unique(alike.map(({ field }) => categoryAt(field))).sort()),
    };
  },
  async apply({ scanner, assets, categories }, { step }) {
    for (const [index, target] of assets.entries()) {
      step.touched.detections.push({ scanner, target, categories: categories[index] ?? [] });
    }
  },
  audit: auditOf,
  result: ({ results }) => ({ named: results.map(({ asset }) => asset) }),
};
