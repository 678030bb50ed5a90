import { readEntries } from '../../../ingestors/formats/files/read-entries.js';
import { findSources } from '../../../ingestors/formats/files/sources.js';
import { InvalidInput } from '../../base/errors.js';
import type { Client } from '../../client/client.js';
import { type Tally, Upload } from '../../client/upload.js';
import type { Entry } from '../../model/files/entries.js';
import { awaitParses } from '../parses.js';
import { startProgress } from '../progress.js';
import { notify, print } from '../terminal.js';
import { counts } from '../text.js';

export function reportInterruption(tally: Tally): void {
  const sent = describeRecords(tally);
  if (sent) notify(`Stopped after ${sent}. It is safe to send the same files again: repeats are ignored.`);
}

function uploadTo(client: Client, force: boolean | undefined): Upload {
  return new Upload(client, { force, onProblem: (kind, where, message) => notify(`${where}: ${kind}: ${message}`) });
}

/** Sends what an ingestor has made, with its problems on standard error. */
export async function sendEntries(
  client: Client,
  entries: Iterable<Entry> | AsyncIterable<Entry>,
  { force }: { force?: boolean } = {},
): Promise<Tally> {
  async function* inTurn(): AsyncGenerator<Entry> {
    yield* entries;
  }
  const upload = uploadTo(client, force);
  await upload.send(inTurn());
  return upload.tally;
}

/** Ends a command that has sent records. */
export async function conclude(client: Client, tally: Tally): Promise<void> {
  if (tally.errors === 0 && describeRecords(tally) === '') throw new InvalidInput('Found no records to ingest.');
  if (tally.events + tally.snapshots > 0) await awaitParses(client);
  print([summarise(tally)]);
  if (tally.errors > 0) process.exitCode = 1;
}

/** Sends files to the server, with their progress and problems on standard error. */
export async function sendFiles(
  client: Client,
  paths: string[],
  { force, onInterrupted }: { force?: boolean; onInterrupted?: (tally: Tally) => void } = {},
): Promise<Tally> {
  const sources = await findSources(paths);
  const upload = uploadTo(client, force);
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

export function describeRecords({ events, snapshots }: Tally): string {
  return counts({ event: events, snapshot: snapshots });
}

export function summarise(tally: Tally): string {
  const known = tally.duplicates > 0 ? ` (${tally.duplicates.toLocaleString('en')} already known)` : '';
  const problems = counts({ error: tally.errors, warning: tally.warnings });
  return `Ingested ${describeRecords(tally) || 'nothing'}${known}${problems && `, with ${problems}`}.`;
}
