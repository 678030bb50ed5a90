import { Command } from 'commander';
import { describeRecords, finishIngest } from '../ingest/send.js';
import { type ConnectionOptions, clientCommand, connect } from '../options.js';
import { awaitParses } from '../parses.js';
import { startProgress } from '../progress.js';
import { notify, print } from '../terminal.js';
import { counts } from '../text.js';

interface MarquezOptions extends ConnectionOptions {
  database?: string;
  state: string;
  removeDeleted?: boolean;
}

export function importCommand(): Command {
  return new Command('import')
    .description('move over from another lineage server')
    .addCommand(
      clientCommand('marquez', "move a running Marquez's events, tags, owners and descriptions over")
        .argument('<marquez-url>', 'its API, such as http://marquez:5000')
        .option('--database <url>', 'its PostgreSQL, to move job and dataset events exactly (password: PGPASSWORD)')
        .option('--state <file>', 'where to remember what was moved', 'marquez-import.json')
        .option('--remove-deleted', 'remove the datasets and retire the jobs that were deleted in Marquez')
        .addHelpText(
          'after',
          '\nRun it again to resume, or to pick up what is new. MARQUEZ_API_KEY is sent as a bearer token.',
        )
        .action(importMarquez),
    );
}

async function importMarquez(url: string, options: MarquezOptions): Promise<void> {
  const { MarquezImport } = await import('./marquez.js');
  const client = connect(options);
  const moving = new MarquezImport(client, {
    url,
    apiKey: process.env.MARQUEZ_API_KEY,
    database: options.database,
    stateFile: options.state,
    removeDeleted: options.removeDeleted,
    awaitParses: () => awaitParses(client),
    onProblem: (kind, where, message) => notify(`${where}: ${kind}: ${message}`),
  });
  const { totals } = moving;
  const progress = await startProgress([undefined], () => describeRecords(totals));
  const { tags, owners, descriptions, removed } = await moving
    .run()
    .catch((error: unknown) => {
      if (totals.events > 0) notify(`Stopped after ${describeRecords(totals)}. Run it again to go on from there.`);
      throw error;
    })
    .finally(progress.stop);

  if (totals.events + totals.errors > 0) await finishIngest(client, totals);
  else print(['Found no new events.']);
  const declared = counts({ tag: tags, owner: owners, description: descriptions });
  if (declared) print([`Declared ${declared}.`]);
  if (removed > 0) print([`Removed ${counts({ 'deleted asset': removed })}.`]);
}
