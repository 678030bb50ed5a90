// The commands that answer whether a new column is an old one renamed.

import { Refusal } from '../../base/errors.js';
import type { MutationRenameConfirmArgs } from '../../model/generated.js';
import type { RenameStatus } from '../../model/graph/state.js';
import type { Target } from '../../model/graph/target.js';
import { dottedName } from '../../query/catalog/lookup.js';
import { isA } from '../../query/reader/reader.js';
import { known } from '../checks.js';
import type { AssetsMutation } from '../definition.js';
import { auditOf, datasetAt } from '../targets.js';

function answering(value: RenameStatus): AssetsMutation<MutationRenameConfirmArgs, { assets: [Target] }> {
  return {
    roles: ['STEWARD', 'APPROVER'],
    async prepare(reader, { column }) {
      const { asset, target } = await known(reader, column, ['column']);
      if (!isA('column', asset)) throw Refusal.of('INVALID', ['column'], `${dottedName(asset)} is not a column.`);
      if (asset.state.rename) return { assets: [target] };
      throw Refusal.of('NOT_FOUND', ['column'], `${dottedName(asset)} is not the new name of a likely rename.`);
    },
    async apply({ assets: [target] }, context) {
      const subject = await datasetAt(context, target);
      subject.renameVerdicts.push({ at: context.at, value, column: target.column ?? '' });
      context.step.changed(subject, 'labels', context.cause);
    },
    audit: auditOf,
    result: ({ column }) => ({ named: [column] }),
  };
}

export const renameConfirm = answering('CONFIRMED');
export const renameReject = answering('REJECTED');
