// A subject is the stored document for one name of a dataset or job, with all that facts have said under that name.
// Assets are derived from subjects, which is why a link between two names can come late or be undone.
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
  /** The spelling in the journal, such as `#pii`, if it differs. Withdrawing it leaves a plain `pii` in place. */
  spelling?: string;
}

export interface Subject extends KeyedName {
  since: Micros;
  /** The jobs, scans and other sources that have a timeline about this subject. */
  sources: string[];
  /** The jobs among them that have completed a write of it. A table may have thousands of readers besides. */
  writers?: string[];
  watches: Watch[];
  /** Stewards' declarations and descriptions. */
  declarations: AimedDeclaration[];
  descriptions: (Dated<string | null> & { column?: string })[];
  /** The numbers of its unresolved findings that a run can resolve. */
  watchedFindings?: number[];
}

export interface Link {
  other: string;
  type: string;
  /** On the name that the link points to: when it was last stated. */
  incoming?: Stamp;
  /** No fact states it. It follows from the two names. */
  implied?: boolean;
  /** The link leads to a job's local name that other datasets link to as well, so it does not merge them. */
  shared?: boolean;
}

/** The keys of other names that belong, or may belong, to the same dataset. */
export interface RelatedNames {
  /** Names that the platform treats as the same, such as another letter case. */
  spellings?: string[];
  /** Names that this one may mean, as a short name may mean a qualified one. */
  candidates?: string[];
  candidateOf?: string[];
  /** Those of the above that one snapshot listed together with this name, which proves that they differ. */
  listedBeside?: string[];
}

export interface DeclaredEdge extends Period {
  from: string;
  columns?: { from: string; to: string };
  transformations: Transformation[];
  authorship: Authorship;
}

export type Agreed = Record<string, [digest: string, after: Stamp] | undefined>;

export interface Retention {
  /** Rows from ended edges are still there. */
  isOpen: boolean;
  /** When an edge last ended, or its rows went. */
  settledAt: Micros;
}

/** What `EdgeCheckpoints` keeps for a whole dataset. */
export interface CheckpointSummary {
  /** Raised when all checkpoints are replaced. Those of another generation count as absent. */
  generation: number;
  /** False while the dataset has no checkpoints. */
  isKept: boolean;
  /** How many checkpoints have old rows that are still there. */
  open: number;
  /** Up to two of the jobs whose column edges have led into the dataset. Null stands for a steward. */
  jobs: (string | null)[];
}

export interface DatasetSubject extends Subject {
  /** What the last sync of each warehouse found that roles can read of it, and may not. */
  unenforced?: { warehouse: string; role: string; message: string }[];
  /** When something other than column lineage or a symlink first named it. */
  confirmedAt: Micros;
  links: Link[];
  /** Names whose links to this one a steward has cut. */
  unlinked: string[];
  kin?: RelatedNames;
  /** Columns that lineage names, under the earliest time that it did. */
  columns: [since: Micros, spellings: string[]][];
  /** For the latest lineages stated of this dataset, the time from which their columns are in `columns`. */
  statements: [id: string, since: Micros][];
  /** By claim log: the columns that parsed SQL names, and that no schema had listed by then. */
  cited?: Record<string, [spelling: string, since: Micros][]>;
  /** By scope: the names that have `cited` columns because of this dataset's claim logs. */
  citing?: Record<string, string[]>;
  /** The jobs whose SQL is read against its schema. */
  parsedBy?: string[];
  /** The scopes, usually jobs, that have a claim log for the edges into this dataset. */
  scopes: string[];
  declaredEdges: DeclaredEdge[];
  renameVerdicts: (Dated<RenameStatus> & { column: string })[];
  /** When stewards said that the rows of ended edges are gone. */
  releases?: { at: Micros; column?: string }[];
  /** Derived. Absent if no edge has left rows behind. */
  retention?: Retention;
  /** Derived, on a dataset's first name. */
  checkpoints?: CheckpointSummary;
  /** Derived: the key of the dataset that this name belongs to, and whether the dataset is shown under this name. */
  dataset?: string;
  shown?: boolean;
  /** Derived, and set only where it differs from `shown`: whether this is the dataset's preferred name. */
  preferred?: boolean;
  /** Derived: scopes that have claims on another of the dataset's names too. */
  sharedScopes?: string[];
  /** Derived: see `KnownSchemas`. */
  familiar?: KnownSchemas;
  /** Derived: names the cached replay of its schemas, which a report up to this stamp would make wrong. */
  replayed?: { id: string; upTo: Stamp };
  /** Derived, by aspect: a value that changes nothing if it is a job's first report of it, and comes after the stamp. */
  agreed?: Agreed;
}

export interface JobSubject extends Subject {
  retirements: Micros[];
  /** The parse of the job's newest runs, and the start of the first run that used it. */
  lastParse?: KnownParse & { since: Stamp };
  /** The functions that its SQL may call, kept in case a later policy lists one of them as masking. */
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
  environment: 'environment',
  /** A sign of life: a dataset was written or scanned, or a job sent an event. */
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
  /** A description from a job that reads the dataset. It counts only where there is no other. */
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

/** The value of `alive` in the event by which a job says that it has been deleted. */
export const ENDED = 'ended';

/** Drops and renames have their stamp in their value, so that none is taken for a repeat of another. */
export function datedValue(stamp: Stamp, value: string): string {
  return `${stamp} ${value}`;
}

export function undatedValue({ value }: Point): string {
  return value.slice(value.indexOf(' ') + 1);
}

export function timelinesOf(
  storage: Storage,
  subjects: readonly Pick<Subject, 'key' | 'sources'>[],
): Promise<Timeline[]> {
  return flatMapAll(subjects, ({ key, sources }) =>
    mapAll(sources.toSorted(), (source) => Timeline.open(storage, source, key)),
  );
}
