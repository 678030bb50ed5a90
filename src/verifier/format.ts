// What a lineage proof holds. A number refers to an item of a list here, but `fact` and `facts` are journal positions.
export const STATEMENT_TYPE = 'https://in-toto.io/Statement/v1';
export const PREDICATE_TYPE = 'urn:headwater:lineage-proof:1';

export interface Name {
  namespace: string;
  name: string;
}

export interface Question {
  kind: 'COLUMN' | 'DATASET' | 'TAG' | 'RUN';
  /** The dataset, or the run's job. */
  of?: Name;
  column?: string;
  tag?: string;
  runId?: string;
  direction: 'UPSTREAM' | 'DOWNSTREAM';
  /** Absent: the present. */
  asOf?: string;
  since?: string;
  depth?: number;
}

export interface ProofDataset extends Name {
  /** How its other names are joined to it. A link has no fact if the names themselves imply it. */
  links: { from: Name; to: Name; fact?: number }[];
  /** Those of its names that stand for many partitions or shards. */
  series?: Name[];
}

export interface ProofAsset {
  dataset: number;
  column?: string;
  /** Absent if it is here only to explain a label or a break. */
  depth?: number;
  /** No column lineage leads here. */
  pastBreak?: true;
  removedAt?: string;
  possibleTags?: string[];
}

/** One run, job event, dataset event or command, and those of its facts that are enclosed. */
export interface Witness {
  kind: 'RUN' | 'JOB_EVENT' | 'DATASET_EVENT' | 'COMMAND';
  job?: Name;
  runId?: string;
  sql?: string;
  /** The fact that holds the parse of that SQL. */
  parse?: number;
  /** Of a command. */
  actor?: string;
  reason?: string;
  facts: number[];
}

export interface Transformation {
  type: string;
  subtype?: string;
  description?: string;
  masking: boolean;
}

export type Carriage = 'VALUES' | 'MASKED' | 'INDIRECT';

export interface Manner {
  transformations: Transformation[];
  /** Empty between datasets. */
  carries: Carriage[];
  /** The witness's parse adds it or gives it its transformations. */
  parsed?: true;
}

export interface ProofEdge extends Manner {
  from: number;
  to: number;
  witness: number;
  since: string;
  until?: string;
  /** The trail breaks here: no column lineage names the source. */
  blind?: true;
  assumed?: true;
  /** It is here only to explain a label. */
  aside?: true;
  /** It has ended, and the issuer holds that its rows are still there. */
  retained?: true;
}

export interface ProofDeclaration {
  kind: 'tag' | 'owner' | 'block' | 'ruleOut';
  name: string;
  role?: string;
  asset: number;
  actor: string;
  job?: Name;
  reason?: string;
  since: string;
  until?: string;
  fact: number;
}

/** A tag or owner at the proof's time. It comes from a declaration, or from an earlier label. */
export interface ProofLabel {
  kind: 'tag' | 'owner';
  name: string;
  asset: number;
  declaration?: number;
  /** The declaration is on the column's name before a likely rename. */
  renamed?: true;
  from?: number;
  /** Absent where a dataset has the label from one of its columns. */
  edge?: number;
}

export interface TagRule {
  name: string;
  flow: string;
  crossesMasking: boolean;
  crossesIndirect: boolean;
  byPolicy?: true;
  copiesOnly?: true;
  retained?: boolean;
  maskedAs?: string;
  maskedFrom?: string[];
  fact: number;
}

export interface ProofChange {
  at: string;
  /** EDGE_BEGAN, EDGE_ENDED, DECLARED, WITHDRAWN, or a kind of schema change. */
  kind: string;
  edge?: number;
  declaration?: number;
  asset?: number;
  detail?: string;
  /** A fact of that instant that brought it about, where there is one. */
  fact?: number;
}

export interface NamingRules {
  namespaceAliases: Record<string, string>;
  foldCase: string[];
  rewrite: { kind: string; namespace?: string; pattern: string; replacement: string }[];
  keepApart?: string[];
}

export interface EnclosedFact {
  envelope: { version: number; position: number; kind: string; actor: string; receivedAt: string; digest: string };
  payload: unknown;
  /** Its path to the checkpoint's root, in base64. */
  inclusion: string[];
  erasedBy?: number;
}

export interface Proof {
  question: Question;
  issuedAt: string;
  issuedTo: string;
  /** The size of the journal that all of this follows from. */
  position: number;
  checkpoint: string;
  /** The question's depth left something out. */
  truncated: boolean;
  /** The fact that set the naming rules. */
  naming?: number;
  datasets: ProofDataset[];
  assets: ProofAsset[];
  run?: { witness: number; inputs: number[]; outputs: number[] };
  witnesses: Witness[];
  edges: ProofEdge[];
  declarations: ProofDeclaration[];
  rules: TagRule[];
  labels: ProofLabel[];
  changes: ProofChange[];
  facts: EnclosedFact[];
}

/** An in-toto statement. Its subject is the journal, by the root of its tree. */
export interface Statement {
  _type: string;
  subject: { name: string; digest: { sha256: string } }[];
  predicateType: string;
  predicate: Proof;
}
