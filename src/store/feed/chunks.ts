// The nodes that the feed is stored in.
import { chunks, unique } from '../../base/collections.js';
import type { Micros } from '../../base/time.js';
import { type Bundle, type Change, type Named, sizeOf, tagsOf } from '../../model/feed/entries.js';
import type { Naming } from '../../model/identity/naming.js';
import { addressOf } from '../../model/identity/platforms.js';
import { type Packed, Packer, subjectsIn, unpacked } from './packing.js';

export const CHUNK_SIZE = 1000;

export interface StoredChunk {
  first: number;
  last: number;
  recordedAt: Micros;
  json: string;
}

export function subjectKeys({ json }: StoredChunk, naming: Naming): string[] {
  return nameKeysOf(subjectsIn(JSON.parse(json) as Packed), naming);
}

function nameKeysOf(subjects: readonly Named[], naming: Naming): string[] {
  const keys = new Set<string>();
  for (const subject of subjects) for (const { key } of naming.candidates(subject.kind, subject)) keys.add(key);
  return [...keys];
}

/** Splits entries into batches of at most CHUNK_SIZE changes. */
function batchesOf(bundles: readonly Bundle[]): { entries: Bundle[]; size: number }[] {
  const batches: ReturnType<typeof batchesOf> = [];
  const add = (piece: Bundle): void => {
    let batch = batches.at(-1);
    if (!batch || batch.size + sizeOf(piece) > CHUNK_SIZE) {
      batch = { entries: [], size: 0 };
      batches.push(batch);
    }
    batch.entries.push(piece);
    batch.size += sizeOf(piece);
  };
  for (const bundle of bundles) {
    if (sizeOf(bundle) <= CHUNK_SIZE) add(bundle);
    else for (const columns of chunks(bundle.columns ?? [], CHUNK_SIZE)) add({ ...bundle, columns });
  }
  return batches;
}

/** The properties of one chunk: its entries, and lists that let a filter skip the whole chunk. */
export function chunkOf(
  entries: readonly Bundle[],
  { first, last, recordedAt }: Omit<StoredChunk, 'json'>,
  naming: Naming,
): object {
  const { packed, subjects } = new Packer(entries);
  return {
    first,
    last,
    recordedAt,
    json: JSON.stringify(packed),
    kinds: unique(packed.headings.map(([kind]) => kind)),
    namespaces: unique(packed.homes.flatMap(([, namespace]) => [namespace, addressOf(namespace)])),
    subjects: nameKeysOf(subjects, naming),
    tags: unique(entries.flatMap(tagsOf)),
    actors: unique(packed.causes.map(({ actor }) => actor)),
  };
}

/** The nodes for entries that follow the change `after`. */
export function chunkProperties(
  entries: readonly Bundle[],
  after: number,
  recordedAt: Micros,
  naming: Naming,
): object[] {
  let last = after;
  return batchesOf(entries).map(({ entries: some, size }) => {
    last += size;
    return chunkOf(some, { first: last - size + 1, last, recordedAt }, naming);
  });
}

export function bundlesIn({ json }: StoredChunk): Bundle[] {
  return unpacked(JSON.parse(json) as Packed);
}

export function unpack(chunk: StoredChunk): Change[] {
  const { recordedAt } = chunk;
  let sequence = chunk.first;
  return bundlesIn(chunk).flatMap(({ kind, cause, places, labels, note, columns }) => {
    const placesOfEach = columns?.map((column) => places.map(({ subject }) => ({ subject, column }))) ?? [places];
    return placesOfEach.map((own) => ({ sequence: sequence++, recordedAt, kind, cause, places: own, labels, note }));
  });
}
