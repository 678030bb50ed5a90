// What an ingestor makes of its input. The rest of the server knows these shapes, and no outside format.
import type { Stamp } from '../common/stamp.js';
import type { Content, Payload } from './content.js';

export interface Name {
  namespace: string;
  name: string;
}

/** Nested fields are flattened, parents first. */
export interface Field {
  /** The dotted path. */
  name: string;
  parent?: string;
  type?: string;
  nullable?: boolean;
  description?: string;
}

export interface Transformation {
  type: string;
  subtype?: string;
  description?: string;
  masking: boolean;
}

/** How values cross a column edge. They are bits, since several statements may stand behind one edge. */
export const CARRIES = { values: 1, masked: 2, indirect: 4 } as const;

export function carriageOf(transformations: readonly Transformation[], markedMasked: boolean = false): number {
  if (transformations.length === 0) return markedMasked ? CARRIES.masked : CARRIES.values;
  const direct = transformations.filter(({ type }) => type !== 'INDIRECT');
  if (direct.length === 0) return CARRIES.indirect;
  return direct.every(({ masking }) => masking) ? CARRIES.masked : CARRIES.values;
}

export interface StatedEdge {
  /** An index into the statement's `sources`. */
  source: number;
  from: string;
  /** Null for a dependency of the whole output. */
  to: string | null;
  transformations: Transformation[];
  carries: number;
}

/** What one facet says about the origins of one dataset. */
export interface LineageStatement {
  sources: Name[];
  edges: StatedEdge[];
  /** The output's columns that it names. */
  targets: string[];
  /** True if it is a full account of the dataset's sources, even when there are none. */
  coversDatasets: boolean;
  /** True if it is a full account of the column edges, which may replace an older one. */
  coversColumns: boolean;
}

export interface StatedLabel {
  name: string;
  column?: string;
  role?: OwnerRole;
}

export type OwnerRole = 'OWNER' | 'STEWARD';

export interface Symlink extends Name {
  type: string;
}

export type Lifecycle = { change: 'DROP' } | { change: 'RENAME'; previous: Name } | { change: 'WRITE' };

/** By key. Null deletes the facet. */
export type Facets = Map<string, Content | null>;

export interface SubjectReport {
  name: Name;
  facets: Facets;
  tags?: Content<StatedLabel[]>;
  owners?: Content<StatedLabel[]>;
  description?: Content<string | null>;
}

export interface DatasetReport extends SubjectReport {
  /** Its `inputFacets` or `outputFacets`, which describe one run's use of it. */
  usage: Facets;
  schema?: Content<Field[]>;
  kind?: Content<string | null>;
  symlinks?: Symlink[];
  lifecycle?: Lifecycle;
  columnLineage?: Content<LineageStatement>;
  explicitLineage?: Content<LineageStatement>;
}

export interface JobReport extends SubjectReport {
  streaming?: boolean;
  /** Its name follows its query plan, so its parent is what stays the same. */
  namedByPlan?: boolean;
  explicitLineage?: { targets: { name: Name; statement: Content<LineageStatement> }[]; reads: Name[] };
}

export interface RunReport {
  runId: string;
  facets: Facets;
  parent?: { job: Name; runId: string };
  /** The producer could not work out all of its lineage. */
  partial?: boolean;
}

export const EVENT_TYPES = ['START', 'RUNNING', 'OTHER', 'COMPLETE', 'ABORT', 'FAIL'] as const;
export type EventType = (typeof EVENT_TYPES)[number];

export interface JobEvent {
  type: 'job';
  stamp: Stamp;
  eventType: EventType;
  producer?: string;
  /** Absent in a static job event. */
  run?: RunReport;
  job: JobReport;
  inputs: DatasetReport[];
  outputs: DatasetReport[];
}

export interface DatasetEvent {
  type: 'dataset';
  stamp: Stamp;
  dataset: DatasetReport;
}

export interface Snapshot {
  type: 'snapshot';
  stamp: Stamp;
  source: string;
  namespace: string;
  /** The prefix of the names that it lists in full. */
  completePrefix?: string;
  datasets: { name: string; schema?: Content<Field[]> }[];
}

export type Report = JobEvent | DatasetEvent | Snapshot;

/** An event or snapshot, read and ready for the writer. */
export interface Observation {
  kind: 'EVENT' | 'SNAPSHOT';
  payload: Payload;
  report: Report;
  warnings: string[];
}

/** Reads a journalled payload again. */
export type Reread = (kind: Observation['kind'], payload: unknown) => Observation;
