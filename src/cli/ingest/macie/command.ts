import type { Command } from 'commander';
import { count } from '../../../base/text.js';
import { ASSETS_PAYLOAD, type MutationOptions, mutate, reportEffect, withMutationOptions } from '../../mutation.js';
import { type ConnectionOptions, clientCommand, connect } from '../../options.js';
import { notify } from '../../terminal.js';

const RECORD = `mutation ScanResultsRecord($results: [ScanResultInput!]!, $reason: String, $dryRun: Boolean) {
  result: scanResultsRecord(scanner: "Macie", results: $results, reason: $reason, dryRun: $dryRun) { ${ASSETS_PAYLOAD} } }`;

export function macieCommand(): Command {
  return withMutationOptions(clientCommand('macie', "open reviews for what Amazon Macie's findings name"))
    .argument('<file...>', 'findings or discovery results as JSON, gzipped or not; a folder; or -')
    .action(ingestMacie);
}

async function ingestMacie(paths: string[], options: ConnectionOptions & MutationOptions): Promise<void> {
  const { readMacie } = await import('./results.js');
  const client = connect(options);
  const { results, objects, problems } = await readMacie(client, paths);
  for (const { where, kind, message } of problems) notify(`${where}: ${kind}: ${message}`);
  if (problems.some(({ kind }) => kind === 'error')) process.exitCode = 1;
  const effect = results.length === 0 ? { changes: [] } : await mutate(client, RECORD, { results }, options);
  reportEffect(
    { verb: 'record', object: `${count(results.length, 'result')} from ${count(objects, 'object')}` },
    effect,
    options,
  );
}
