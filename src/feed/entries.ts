// The feed's entries, and the chunks that they are stored in.
import { chunks, getOrAdd, unique } from '../common/collections.js';
import type { Micros } from '../common/time.js';
import type { Name } from '../facts/reports.js';
import type { Cause } from '../graph/step.js';
import type { Naming, SubjectKind } from '../identity/naming.js';
import type { Drift } from '../schemas/drift.js';

export type ChangeKind =
  `${'TAG' | 'POSSIBLE_TAG' | 'OWNER'}_${'ADDED' | 'REMOVED'}` | 'LINEAGE_CHANGED' | 'SCHEMA_CHANGED' | 'COMMAND';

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
  note?: { summary: string; drift?: Drift; aboutTags?: boolean };
}

export interface Change extends Entry {
  /** Counted from 1, without gaps. */
  sequence: number;
  recordedAt: Micros;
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
  entries: [kind: ChangeKind, cause: number, places: [number, string][], labels: string[], note?: Entry['note']][];
}

export function tagsOf({ kind, labels, note }: Entry): string[] {
  return kind.includes('TAG') || note?.aboutTags ? labels : [];
}

export function subjectKeys(entries: readonly Entry[], naming: Naming): string[] {
  const subjects = unique(entries.flatMap(({ places }) => places.map(({ subject }) => subject)));
  return unique(subjects.flatMap((subject) => naming.candidates(subject.kind, subject).map(({ key }) => key)));
}

function indexIn<T>(indexes: Map<T, number>, item: T): number {
  return getOrAdd(indexes, item, () => indexes.size);
}

function pack(entries: readonly Entry[]): Packed {
  const [causes, subjects] = [new Map<Cause, number>(), new Map<Named, number>()];
  const packed = entries.map(({ kind, cause, places, labels, note }): Packed['entries'][number] => {
    const indexed = places.map(({ subject, column }): [number, string] => [indexIn(subjects, subject), column]);
    return note
      ? [kind, indexIn(causes, cause), indexed, labels, note]
      : [kind, indexIn(causes, cause), indexed, labels];
  });
  return { causes: [...causes.keys()], subjects: [...subjects.keys()], entries: packed };
}

/** The nodes for entries that follow the change `after`. Beside them is what lets a filter skip a whole chunk. */
export function chunkProperties(
  entries: readonly Entry[],
  after: number,
  recordedAt: Micros,
  naming: Naming,
): object[] {
  return chunks(entries, CHUNK_SIZE).map((some, index) => {
    const packed = pack(some);
    const first = after + 1 + index * CHUNK_SIZE;
    return {
      first,
      last: first + some.length - 1,
      recordedAt,
      json: JSON.stringify(packed),
      kinds: unique(some.map(({ kind }) => kind)),
      namespaces: unique(packed.subjects.map(({ namespace }) => namespace)),
      subjects: subjectKeys(some, naming),
      tags: unique(some.flatMap(tagsOf)),
      actors: unique(packed.causes.map(({ actor }) => actor)),
    };
  });
}

export function unpack({ first, recordedAt, json }: StoredChunk): Change[] {
  const { causes, subjects, entries } = JSON.parse(json) as Packed;
  return entries.map(([kind, cause, places, labels, note], index) => ({
    sequence: first + index,
    recordedAt,
    kind,
    cause: causes[cause] as Cause,
    places: places.map(([subject, column]) => ({ subject: subjects[subject] as Named, column })),
    labels,
    note,
  }));
}
