import { Command } from 'commander';
import { type AssetOptions, assetCommand, findAsset, fullName } from './assets.js';
import { ASSETS_PAYLOAD, type MutationOptions, mutate, reportEffect, withMutationOptions } from './mutation.js';
import { connect } from './options.js';

const MUTATIONS = {
  confirm: `mutation RenameConfirm($column: AssetRef!, $reason: String, $dryRun: Boolean) {
    result: renameConfirm(column: $column, reason: $reason, dryRun: $dryRun) { ${ASSETS_PAYLOAD} } }`,
  reject: `mutation RenameReject($column: AssetRef!, $reason: String, $dryRun: Boolean) {
    result: renameReject(column: $column, reason: $reason, dryRun: $dryRun) { ${ASSETS_PAYLOAD} } }`,
} as const;

export function renameCommand(): Command {
  return new Command('rename')
    .description('review a likely rename of a column')
    .addCommand(answerCommand('confirm', "agree: the column keeps the old one's tags and owners"))
    .addCommand(answerCommand('reject', "the column is new: it loses the old one's tags and owners"));
}

function answerCommand(name: keyof typeof MUTATIONS, description: string): Command {
  return withMutationOptions(assetCommand(name, description, ['column']))
    .argument('<column>', 'the column under its new name')
    .action(async (columnName: string, options: AssetOptions & MutationOptions) => {
      const client = connect(options);
      const column = await findAsset(client, columnName, options);
      const effect = await mutate(client, MUTATIONS[name], { column: { id: column.id } }, options);
      reportEffect({ verb: name, object: `the rename to ${fullName(column)}` }, effect, options);
    });
}
