import type { Command } from 'commander';
import { readEntries } from '../../ingestors/files/read-entries.js';
import { findSources, STANDARD_INPUT } from '../../ingestors/files/sources.js';
import type { Client } from '../client/client.js';
import { type Tally, Upload } from '../client/upload.js';
import { InvalidInput } from '../errors.js';
import { type ConnectionOptions, clientCommand, connect } from './options.js';
import { startProgress } from './progress.js';
import { notify, print } from './terminal.js';
import { counts } from './text.js';

interface IngestOptions extends ConnectionOptions {
  force?: boolean;
}

export function ingestCommand(): Command {
  return clientCommand('ingest', 'send OpenLineage events and schema snapshots from files')
    .argument('[file...]', 'JSON, JSON arrays or NDJSON, gzipped or not; a folder; or - for standard input')
    .option('--force', 'accept a complete snapshot that has no datasets')
    .action(ingest);
}

async function ingest(paths: string[], options: IngestOptions): Promise<void> {
  if (paths.length === 0 && process.stdin.isTTY) {
    throw new InvalidInput('Name the files or folders to ingest, or pipe events in.');
  }
  const tally = await sendFiles(connect(options), paths.length > 0 ? paths : [STANDARD_INPUT], {
    force: options.force,
    onInterrupted: reportInterruption,
  });
  if (tally.errors === 0 && describeRecords(tally) === '') throw new InvalidInput('Found no records to ingest.');
  print([summarise(tally)]);
  if (tally.errors > 0) process.exitCode = 1;
}

function reportInterruption(tally: Tally): void {
  const sent = describeRecords(tally);
  if (sent) notify(`Stopped after ${sent}. It is safe to send the same files again: repeats are ignored.`);
}

/** Sends files to the server, with their progress and problems on standard error. */
export async function sendFiles(
  client: Client,
  paths: string[],
  { force, onInterrupted }: { force?: boolean; onInterrupted?: (tally: Tally) => void } = {},
): Promise<Tally> {
  const sources = await findSources(paths);
  const upload = new Upload(client, {
    force,
    onProblem: (kind, where, message) => notify(`${where}: ${kind}: ${message}`),
  });
  const sizes = sources.map((source) => ('open' in source ? source.size : 0));
  const progress = await startProgress(sizes, () => describeRecords(upload.tally));
  try {
    await upload.send(readEntries(sources, progress.advance));
    return upload.tally;
  } catch (error) {
    onInterrupted?.(upload.tally);
    throw error;
  } finally {
    progress.stop();
  }
}

function describeRecords({ events, snapshots }: Tally): string {
  return counts({ event: events, snapshot: snapshots });
}

function summarise(tally: Tally): string {
  const known = tally.duplicates > 0 ? ` (${tally.duplicates.toLocaleString('en')} already known)` : '';
  const problems = counts({ error: tally.errors, warning: tally.warnings });
  return `Ingested ${describeRecords(tally) || 'nothing'}${known}${problems && `, with ${problems}`}.`;
}
