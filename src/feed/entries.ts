// The feed's entries, and the chunks that they are stored in.
import { chunks, getOrAdd, unique } from '../common/collections.js';
import type { Micros } from '../common/time.js';
import type { Name } from '../facts/reports.js';
import type { Cause } from '../graph/step.js';
import type { Naming, SubjectKind } from '../identity/naming.js';
import type { Drift } from '../schemas/drift.js';

export type ChangeKind =
  | `${'TAG' | 'POSSIBLE_TAG' | 'OWNER'}_${'ADDED' | 'REMOVED'}`
  | 'LINEAGE_CHANGED'
  | 'SCHEMA_CHANGED'
  | `FINDING_${'OPENED' | 'CHANGED' | 'CLOSED'}`
  | 'COMMAND';

export interface Named extends Name {
  kind: SubjectKind;
}

/** An asset, by a name and not by a key, since the feed outlives merges and rebuilds. */
export interface Place {
  subject: Named;
  /** For a column, the part of its key that follows its dataset's. Else empty. */
  column: string;
}

export interface Entry {
  kind: ChangeKind;
  cause: Cause;
  /** Only a command has none, or several. */
  places: Place[];
  /** The tags or owners that it is about. Only a command has several. */
  labels: string[];
  note?: { summary: string; drift?: Drift; aboutTags?: boolean; finding?: number; check?: number };
}

/** Stands for an entry like it at each of several columns of its one place, since a tag may reach millions. */
export interface Bundle extends Entry {
  columns?: string[];
}

export function sizeOf({ columns }: Bundle): number {
  return columns?.length ?? 1;
}

export interface Change extends Entry {
  /** Counted from 1, without gaps. */
  sequence: number;
  /** The same for all changes of one commit, and for no others. */
  recordedAt: Micros;
  /** No later change of its commit matches the filter that it was read with. */
  endsCommit?: boolean;
}

export const CHUNK_SIZE = 1000;

export interface StoredChunk {
  first: number;
  last: number;
  recordedAt: Micros;
  json: string;
}

/** Causes and subjects repeat, so entries give them by index. */
interface Packed {
  causes: Cause[];
  subjects: Named[];
  entries: [
    kind: ChangeKind,
    cause: number,
    places: [subject: number, column: string][],
    labels: string[],
    rest: Pick<Bundle, 'note' | 'columns'>,
  ][];
}

export function tagsOf({ kind, labels, note }: Entry): string[] {
  return kind.includes('TAG') || note?.aboutTags ? labels : [];
}

export function subjectKeys({ json }: StoredChunk, naming: Naming): string[] {
  return keysOf((JSON.parse(json) as Packed).subjects, naming);
}

function keysOf(subjects: readonly Named[], naming: Naming): string[] {
  const keys = new Set<string>();
  for (const subject of subjects) for (const { key } of naming.candidates(subject.kind, subject)) keys.add(key);
  return [...keys];
}

function indexIn<T>(indexes: Map<T, number>, item: T): number {
  return getOrAdd(indexes, item, () => indexes.size);
}

function pack(entries: readonly Bundle[]): Packed {
  const [causes, subjects] = [new Map<Cause, number>(), new Map<Named, number>()];
  const packed = entries.map(({ kind, cause, places, labels, note, columns }): Packed['entries'][number] => {
    const indexed = places.map(({ subject, column }): [number, string] => [indexIn(subjects, subject), column]);
    return [kind, indexIn(causes, cause), indexed, labels, { note, columns }];
  });
  return { causes: [...causes.keys()], subjects: [...subjects.keys()], entries: packed };
}

/** Lots of at most CHUNK_SIZE changes. */
function lotsOf(bundles: readonly Bundle[]): { entries: Bundle[]; size: number }[] {
  const lots: ReturnType<typeof lotsOf> = [];
  const pieces = bundles.flatMap((bundle) =>
    sizeOf(bundle) > CHUNK_SIZE
      ? chunks(bundle.columns ?? [], CHUNK_SIZE).map((columns) => ({ ...bundle, columns }))
      : bundle,
  );
  for (const piece of pieces) {
    let lot = lots.at(-1);
    if (!lot || lot.size + sizeOf(piece) > CHUNK_SIZE) {
      lot = { entries: [], size: 0 };
      lots.push(lot);
    }
    lot.entries.push(piece);
    lot.size += sizeOf(piece);
  }
  return lots;
}

/** Beside the entries is what lets a filter skip a whole chunk. */
export function chunkOf(
  entries: readonly Bundle[],
  { first, last, recordedAt }: Omit<StoredChunk, 'json'>,
  naming: Naming,
): object {
  const packed = pack(entries);
  return {
    first,
    last,
    recordedAt,
    json: JSON.stringify(packed),
    kinds: unique(entries.map(({ kind }) => kind)),
    namespaces: unique(packed.subjects.map(({ namespace }) => namespace)),
    subjects: keysOf(packed.subjects, naming),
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
  return lotsOf(entries).map(({ entries: some, size }) => {
    last += size;
    return chunkOf(some, { first: last - size + 1, last, recordedAt }, naming);
  });
}

export function bundlesIn({ json }: StoredChunk): Bundle[] {
  const { causes, subjects, entries } = JSON.parse(json) as Packed;
  return entries.map(([kind, cause, indexed, labels, { note, columns }]) => ({
    kind,
    cause: causes[cause] as Cause,
    places: indexed.map(([subject, column]) => ({ subject: subjects[subject] as Named, column })),
    labels,
    note,
    columns,
  }));
}

export function unpack(chunk: StoredChunk): Change[] {
  const { recordedAt } = chunk;
  let sequence = chunk.first;
  return bundlesIn(chunk).flatMap(({ kind, cause, places, labels, note, columns }) => {
    const changeAt = (own: Place[]): Change => ({
      sequence: sequence++,
      recordedAt,
      kind,
      cause,
      places: own,
      labels,
      note,
    });
    return columns
      ? columns.map((column) => changeAt(places.map(({ subject }) => ({ subject, column }))))
      : changeAt(places);
  });
}
