import { type FileRecord, recordOf } from '../files/entries.js';

export interface SnapshotField {
  name: string;
  type?: string;
  nullable?: boolean;
  description?: string;
  fields?: SnapshotField[];
}

export interface SnapshotDataset {
  name: string;
  kind?: string;
  description?: string;
  /** All of its columns, or none. */
  fields?: SnapshotField[];
}

export interface SnapshotDocument {
  source: string;
  takenAt: string;
  namespace: string;
  complete?: { prefix: string };
  datasets: SnapshotDataset[];
}

// Too few for more columns than the server takes at once, and other writers get their turn.
const PART_CHARACTERS = 1024 * 1024;

/** A snapshot of any size. A large one goes in parts, and then a list of its names says what is gone. */
export function snapshotRecords(
  where: string,
  snapshot: SnapshotDocument,
  partCharacters: number = PART_CHARACTERS,
): FileRecord[] {
  const parts: SnapshotDataset[][] = [];
  let room = 0;
  for (const dataset of snapshot.datasets) {
    const size = JSON.stringify(dataset).length;
    if (size > room) {
      parts.push([]);
      room = partCharacters;
    }
    parts.at(-1)?.push(dataset);
    room -= size;
  }
  if (parts.length <= 1) return [recordOf('snapshot', where, snapshot)];

  const { complete, ...header } = snapshot;
  const documents: SnapshotDocument[] = parts.map((datasets) => ({ ...header, datasets }));
  if (complete) documents.push({ ...snapshot, datasets: snapshot.datasets.map(({ name }) => ({ name })) });
  return documents.map((document) => recordOf('snapshot', where, document));
}
