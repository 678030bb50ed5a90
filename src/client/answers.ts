// What the helpers of `Headwater` take and give. schema.graphql describes each field. Times are ISO 8601.
import type { Name } from '../model/openlineage/facets.js';

/** Later releases add values to every enum. */
type Open<Known extends string> = Known | (string & {});

export interface ColumnName extends Name {
  dataset: string;
}

export type AssetRef = { id: string } | { dataset: Name } | { column: ColumnName } | { job: Name };

export interface AsOf {
  asOf?: Date | string | undefined;
}

export interface LineageOptions extends AsOf {
  direction: 'UPSTREAM' | 'DOWNSTREAM' | 'BOTH';
  depth?: number | undefined;
  limit?: number | undefined;
}

export interface AssetFilter {
  namespace?: string;
  prefix?: string;
  tag?: string;
  tags?: string[];
  anyTags?: string[];
  possibleTag?: string;
  owner?: string;
  untagged?: boolean;
  unowned?: boolean;
}

export type ChangeKind =
  | 'TAG_ADDED'
  | 'TAG_REMOVED'
  | 'POSSIBLE_TAG_ADDED'
  | 'POSSIBLE_TAG_REMOVED'
  | 'OWNER_ADDED'
  | 'OWNER_REMOVED'
  | 'LINEAGE_CHANGED'
  | 'SCHEMA_CHANGED'
  | 'COMMAND';

export interface ChangeFilter {
  namespace?: string;
  asset?: AssetRef;
  kinds?: ChangeKind[];
  tags?: string[];
  actor?: string;
}

interface Identified extends Name {
  id: string;
}

export type Asset =
  (Identified & { __typename: 'Dataset' | 'Job' }) | (Identified & { __typename: 'Column'; dataset: { name: string } });

export interface Label {
  name: string;
  inherited: boolean;
}

export interface PossibleTag extends Label {
  /** Why it is not certain. */
  reason: string | null;
}

export interface AssetDetails extends Identified {
  description: string | null;
  removedAt: string | null;
  tags: Label[];
  owners: Label[];
}

export interface DatasetDetails extends AssetDetails {
  kind: string | null;
  possibleTags: PossibleTag[];
}

export interface ColumnDetails extends AssetDetails {
  dataset: { name: string };
  type: string | null;
  nullable: boolean | null;
  possibleTags: PossibleTag[];
}

export interface JobDetails extends AssetDetails {
  inputs: Identified[];
  outputs: Identified[];
}

export interface Edge {
  from: Asset;
  to: Asset;
  job: Identified | null;
  transformations: { type: string; subtype: string | null; masking: boolean }[];
  /** How the SQL computes the column, if that is known. */
  expression: string | null;
  blind: boolean;
}

export interface Lineage {
  nodes: { asset: Asset; depth: number }[];
  edges: Edge[];
  /** True if `depth` or `limit` left a node out. */
  truncated: boolean;
}

export interface Impact {
  columns: { column: Identified & { dataset: { name: string } }; depth: number }[];
  datasets: { dataset: Identified; depth: number; certain: boolean }[];
  jobs: Identified[];
  owners: string[];
}

export interface Change {
  /** Pass it as `after` to resume. */
  cursor: string;
  kind: Open<ChangeKind>;
  why: string | null;
  recordedAt: string;
  endsCommit: boolean;
  actor: string;
  reason: string | null;
  asset: Asset | null;
  tag: string | null;
  owner: string | null;
  summary: string | null;
  schemaChange: {
    kind: string;
    column: { name: string } | null;
    before: string | null;
    after: string | null;
    breaking: boolean;
  } | null;
}

export interface Connection<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}
