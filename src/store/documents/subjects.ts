// What facts have said of each name, kept under the name it was said of. Assets are derived from these, so a link
// between names can come late and be undone.
import { flatMapAll, mapAll } from '../../base/collections.js';
import type { Stamp } from '../../base/stamp.js';
import { type Dated, FOREVER, type Micros, type Period } from '../../base/time.js';
import type { Transformation } from '../../model/facts/reports.js';
import type { Authorship, Declaration, RenameStatus } from '../../model/graph/state.js';
import type { KeyedName, SubjectKind } from '../../model/identity/naming.js';
import type { KnownParse } from '../../model/runs/run.js';
import type { KnownSchemas } from './known-schemas.js';
import type { Watch } from './replay.js';
import { type Point, type Storage, Timeline } from './timeline.js';

/** A declaration as it was made, on the subject itself or on one of its columns. */
export interface AimedDeclaration extends Declaration {
  column?: string;
  /** Such as `#pii`, if it was only ever journalled so. Withdrawing that spelling leaves a plain `pii` standing. */
  spelling?: string;
}

export interface Subject extends KeyedName {
  since: Micros;
  /** Those that have a timeline about it. */
  sources: string[];
  watches: Watch[];
  /** Stewards' declarations and descriptions. */
  declarations: AimedDeclaration[];
  descriptions: (Dated<string | null> & { column?: string })[];
  /** The standing findings on it that a run can settle. */
  watchedFindings?: number[];
}

export interface Link {
  other: string;
  type: string;
  /** On the name that the link points to: when it was last stated. */
  incoming?: Stamp;
  /** No fact states it. It follows from the two names. */
  implied?: boolean;
  /** It leads to a name that is local to a job, which others link to as well. So it joins nothing. */
  shared?: boolean;
}

/** The keys of other names that a name is one with, or may be. */
export interface RelatedNames {
  /** Those that its platform takes for the same. */
  spellings?: string[];
  /** Those that it may mean, as a short name means a qualified one. */
  candidates?: string[];
  candidateOf?: string[];
  /** Those among all these that one snapshot has listed beside it. */
  listedBeside?: string[];
}

export interface DeclaredEdge extends Period {
  from: string;
  columns?: { from: string; to: string };
  transformations: Transformation[];
  authorship: Authorship;
}

export interface DatasetSubject extends Subject {
  /** When something other than column lineage or a symlink first named it. */
  confirmedAt: Micros;
  links: Link[];
  /** Names whose links to this one a steward has cut. */
  unlinked: string[];
  kin?: RelatedNames;
  /** Columns that lineage names, under the earliest time that it did. */
  columns: [since: Micros, spellings: string[]][];
  /** For each lineage statement about it, the time from which its columns are in `columns`. */
  statements: [id: string, since: Micros][];
  /** By claim log: columns that its reconciled statements name, and that no schema had listed by then. */
  cited?: Record<string, [spelling: string, since: Micros][]>;
  /** By scope: the names on which its own claim logs have such columns. */
  citing?: Record<string, string[]>;
  /** The jobs whose SQL is read against its schema. */
  parsedBy?: string[];
  /** Those that have a claim log on it. */
  scopes: string[];
  declaredEdges: DeclaredEdge[];
  renameVerdicts: (Dated<RenameStatus> & { column: string })[];
  /** When stewards said that the rows of ended edges are gone. */
  releases?: { at: Micros; column?: string }[];
  /** Derived: whether such rows are there now, and the last time that an edge ended or its rows went. */
  retention?: { isOpen: boolean; settledAt?: Micros };
  /** Derived: the key of the dataset that it is a name of, and whether that is shown under it. */
  dataset?: string;
  shown?: boolean;
  /** Derived, where it differs from `shown`: the dataset is shown under it, its table or another spelling of it. */
  preferred?: boolean;
  /** Derived: scopes that have claims on another of the dataset's names too. */
  sharedScopes?: string[];
  /** Derived. */
  familiar?: KnownSchemas;
  /** Derived: all reports of its schema have been the same. */
  isUniform?: boolean;
}

export interface JobSubject extends Subject {
  retirements: Micros[];
  /** The parse of its newest runs, and the start of one that had it. */
  lastParse?: KnownParse & { since: Stamp };
  /** What its SQL may call, as `calledWords` gives it, in case the policy comes to say that one masks. */
  called?: string[];
  /** It has a node in the graph. */
  derived?: boolean;
}

export function namedColumns({ columns }: DatasetSubject): [spelling: string, since: Micros][] {
  return columns.flatMap(([since, spellings]) => spellings.map((spelling): [string, Micros] => [spelling, since]));
}

export function kindOf(subject: Subject): SubjectKind {
  return 'retirements' in subject ? 'job' : 'dataset';
}

function blankSubject({ key, namespace, name }: KeyedName): Subject {
  return { key, namespace, name, since: FOREVER, sources: [], watches: [], declarations: [], descriptions: [] };
}

export function blankDataset(name: KeyedName): DatasetSubject {
  return {
    ...blankSubject(name),
    confirmedAt: FOREVER,
    links: [],
    unlinked: [],
    columns: [],
    statements: [],
    scopes: [],
    declaredEdges: [],
    renameVerdicts: [],
  };
}

export function blankJob(name: KeyedName): JobSubject {
  return { ...blankSubject(name), retirements: [] };
}

/** The things that a timeline tracks. */
export const ASPECT = {
  /** A schema from a completed write, a dataset event or a snapshot. */
  schema: 'schema',
  /** A schema from an input, or from a run that had not completed. */
  sighting: 'sighting',
  tags: 'tags',
  owners: 'owners',
  description: 'description',
  kind: 'kind',
  /** A dataset was written or scanned; a job sent an event. */
  alive: 'alive',
  dropped: 'dropped',
  renamedFrom: 'renamedFrom',
  renamedTo: 'renamedTo',
  /** What a job reads while it writes nothing. */
  reads: 'reads',
  /** The names in a complete snapshot. */
  lists: 'lists',
  producer: '~producer',
  /** Followed by a digest of which tests ran, so that one selection does not replace the results of another. */
  tests: '~tests ',
  /** From an input, which counts only where there is no other. */
  readersDescription: 'readersDescription',
  /** A schema with descriptions, from the output of a run that may never complete. */
  streamedSchema: 'streamedSchema',
  testRoster: '~roster',
  /** The key of a run that named it as an output, and failed or was aborted. */
  failed: '~failed',
  build: '~facet dbt_build',
  /** A completed write left none of the rows that were there. */
  overwritten: '~overwritten',
  /** A completed write is known to have left some. */
  appended: '~appended',
  /** A job's definition named it as an output, and nothing was written. */
  defined: '~defined',
  /** Followed by the facet's key. The value is empty where it was deleted. */
  facet: '~facet ',
} as const;

/** The value of `alive` in the event by which a job says that it is no more. */
export const ENDED = 'ended';

/** Drops and renames have their stamp in their value, so that none is taken for a repeat of another. */
export function datedValue(stamp: Stamp, value: string): string {
  return `${stamp} ${value}`;
}

export function undatedValue({ value }: Point): string {
  return value.slice(value.indexOf(' ') + 1);
}

export function timelinesOf(storage: Storage, subjects: readonly Subject[]): Promise<Timeline[]> {
  return flatMapAll(subjects, ({ key, sources }) =>
    mapAll(sources.toSorted(), (source) => Timeline.open(storage, source, key)),
  );
}
