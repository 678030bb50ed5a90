import { REPORT_FORMATS } from '../reports/formats.js';
import { Command } from 'commander';
import { type AssetOptions, assetCommand, findAsset } from './assets.js';
import { type ConnectionOptions, clientCommand, connect, parseTag, TIME_HELP, timeOption } from './options.js';
import { type FileOptions, formatOf, formatOption, outOption, save } from './output.js';

export function reportCommand(): Command {
  const exposure = clientCommand('exposure', 'all that holds a tag or ever received it, with owners')
    .requiredOption('--tag <tag>', 'the tag', parseTag)
    .action(reportExposure);
  const access = assetCommand('access', 'the runs that read or wrote a dataset, and exports of it', ['dataset'])
    .argument('<dataset>')
    .addOption(timeOption('--since', 'from this time'))
    .addOption(timeOption('--until', 'up to this time'))
    .addHelpText('after', `\n${TIME_HELP}`)
    .action(reportAccess);
  const command = new Command('report').description('write a report for compliance, as CSV or HTML');
  for (const one of [exposure, access]) {
    command.addCommand(one.addOption(outOption()).addOption(formatOption(REPORT_FORMATS)));
  }
  return command;
}

async function reportExposure(options: ConnectionOptions & FileOptions & { tag: string }): Promise<void> {
  const client = connect(options);
  const asked = { tag: options.tag, format: formatOf(options, REPORT_FORMATS) };
  await save(options, await client.download('/api/v1/reports/exposure', asked), 'the report');
}

async function reportAccess(
  name: string,
  options: AssetOptions & FileOptions & { since?: string; until?: string },
): Promise<void> {
  const client = connect(options);
  const { id } = await findAsset(client, name, options);
  const asked = { id, since: options.since, until: options.until, format: formatOf(options, REPORT_FORMATS) };
  await save(options, await client.download('/api/v1/reports/access', asked), 'the report');
}
