import { Command } from 'commander';
import { type AssetOptions, assetCommand, findAsset, fullName } from './assets.js';
import { type MutationOptions, mutate, reportEffect, withMutationOptions } from './mutation.js';
import { connect } from './options.js';

export function renameCommand(): Command {
  return new Command('rename')
    .description('review a likely rename of a column')
    .addCommand(verdict('confirm', 'renameConfirm', "agree: the column keeps the old one's tags and owners"))
    .addCommand(verdict('reject', 'renameReject', "the column is new: it loses the old one's tags and owners"));
}

function verdict(name: 'confirm' | 'reject', field: string, description: string): Command {
  return withMutationOptions(assetCommand(name, description, ['column']))
    .argument('<column>', 'the column under its new name')
    .action(async (columnName: string, options: AssetOptions & MutationOptions) => {
      const client = connect(options);
      const column = await findAsset(client, columnName, options);
      const effect = await mutate(client, { field, arguments: { column: ['AssetRef!', { id: column.id }] } }, options);
      reportEffect({ verb: name, object: `the rename to ${fullName(column)}` }, effect, options);
    });
}
