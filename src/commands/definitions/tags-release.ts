import { flatMapAll, mapAll } from '../../base/collections.js';
import { Refusal } from '../../base/errors.js';
import { CARRIES } from '../../model/facts/reports.js';
import type { MutationTagsReleaseArgs } from '../../model/generated.js';
import type { Target } from '../../model/graph/target.js';
import { dottedName } from '../../query/catalog/lookup.js';
import { edgesOn } from '../../query/reader/edges.js';
import { NOW } from '../../query/reader/moment.js';
import { type Asset, isA, type Reader } from '../../query/reader/reader.js';
import { allKnown, filledText } from '../checks.js';
import type { AssetsMutation } from '../definition.js';
import { auditOf, datasetAt, distinct } from '../targets.js';

async function retainsRows(reader: Reader, asset: Asset): Promise<boolean> {
  const columns = isA('dataset', asset) ? await reader.columnsOf(asset) : [];
  const edgesOf = edgesOn(reader, { side: 'UPSTREAM', types: ['RETAINS', 'MAY_FEED'], moment: NOW });
  const edges = await flatMapAll([asset, ...columns], ({ key }) => edgesOf(key));
  return edges.some(({ carries }) => carries & CARRIES.retained);
}

export const tagsRelease: AssetsMutation<MutationTagsReleaseArgs, { assets: Target[] }> = {
  roles: ['STEWARD'],
  async prepare(reader, { assets, reason }) {
    filledText(reason, ['reason']);
    const found = await allKnown(reader, assets);
    const clean = found[(await mapAll(found, ({ asset }) => retainsRows(reader, asset))).indexOf(false)];
    if (clean) {
      throw Refusal.of(
        'NOT_FOUND',
        clean.field,
        `${dottedName(clean.asset)} retains no rows of an edge that has ended.`,
      );
    }
    return { assets: distinct(found.map(({ target }) => target)) };
  },
  async apply({ assets }, context) {
    for (const target of assets) {
      const subject = await datasetAt(context, target);
      subject.releases = [...(subject.releases ?? []), { at: context.at, column: target.column }];
      context.step.changed(subject, 'edges', context.cause);
    }
  },
  audit: auditOf,
  result: ({ assets }) => ({ named: assets }),
};
