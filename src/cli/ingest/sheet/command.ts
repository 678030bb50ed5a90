import type { Command } from 'commander';
import { by } from '../../../base/collections.js';
import { InvalidInput } from '../../../base/errors.js';
import { count } from '../../../base/text.js';
import { withMutationOptions } from '../../mutation.js';
import { type ConnectionOptions, clientCommand, connect, type OutputOptions } from '../../options.js';
import { notify, report, style } from '../../terminal.js';
import { counts, indent, table } from '../../text.js';
import type { Outcome, SheetOptions } from './apply.js';

const KINDS = ['tag', 'owner', 'steward', 'description'];

export function sheetCommand(): Command {
  return withMutationOptions(
    clientCommand('sheet', 'apply a spreadsheet of tags, owners and descriptions')
      .argument(
        '<file...>',
        'CSV or .xlsx with the headings dataset, column, tags, owners, stewards and description; a folder; or -',
      )
      .option('-n, --namespace <name>', 'look for names only here, unless a row has its own'),
  ).action(ingestSheet);
}

async function ingestSheet(paths: string[], options: ConnectionOptions & OutputOptions & SheetOptions): Promise<void> {
  const { applySheets } = await import('./apply.js');
  const outcome = await applySheets(connect(options), paths, options);
  const { declared, unchanged, problems } = outcome;
  for (const { where, kind, message } of options.json ? [] : problems) notify(`${where}: ${kind}: ${message}`);
  if (problems.some(({ kind }) => kind === 'error')) process.exitCode = 1;
  else if (declared.length === 0 && unchanged === 0) throw new InvalidInput('Found no tags, owners or descriptions.');
  report({ dryRun: options.dryRun ?? false, ...outcome }, options, render);
}

function render({ dryRun, declared, unchanged, problems }: Outcome & { dryRun: boolean }): string[] {
  const total = declared.reduce((sum, { assets }) => sum + assets, 0);
  const verb = dryRun ? `${style.yellow('Dry run:')} would make` : 'Made';
  const known = unchanged > 0 ? ` (${unchanged.toLocaleString('en')} already there)` : '';
  const errors = counts({ error: problems.filter(({ kind }) => kind === 'error').length });
  const rows = declared
    .toSorted(
      by(
        ({ kind }) => KINDS.indexOf(kind),
        ({ name = '' }) => name,
      ),
    )
    .map(({ kind, name = '', assets }) => [kind, name, count(assets, 'asset')]);
  return [`${verb} ${count(total, 'declaration')}${known}${errors && `, with ${errors}`}.`, ...indent(table(rows))];
}
