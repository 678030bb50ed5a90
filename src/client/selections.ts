// The operations of `Headwater`. The compiler checks what they select against the published types in answers.ts.
const IDENTIFIED = '... on Asset { id namespace name }';
const ANY_ASSET = `... on Asset { __typename ${IDENTIFIED} ... on Column { dataset { name } } }`;
const ASSET_DETAILS = `... on Asset { ${IDENTIFIED} description removedAt tags { name inherited } owners { name inherited } }`;
const DATASET_DETAILS = `... on Dataset { ${ASSET_DETAILS} kind possibleTags { name inherited reason } }`;
const COLUMN_DETAILS = `... on Column { ${ASSET_DETAILS} dataset { name } type nullable possibleTags { name inherited reason } }`;
const JOB_DETAILS = `... on Job { ${ASSET_DETAILS} inputs { ${IDENTIFIED} } outputs { ${IDENTIFIED} } }`;

export const LATEST_CURSOR = 'query LatestCursor { latestCursor }';
export const DATASET = `query DatasetByName($namespace: String!, $name: String!, $asOf: DateTime) {
  dataset(namespace: $namespace, name: $name, asOf: $asOf) { ${DATASET_DETAILS} } }`;
export const COLUMN = `query ColumnByName($namespace: String!, $dataset: String!, $name: String!, $asOf: DateTime) {
  column(namespace: $namespace, dataset: $dataset, name: $name, asOf: $asOf) { ${COLUMN_DETAILS} } }`;
export const JOB = `query JobByName($namespace: String!, $name: String!, $asOf: DateTime) {
  job(namespace: $namespace, name: $name, asOf: $asOf) { ${JOB_DETAILS} } }`;

export const DATASETS = `query Datasets($filter: AssetFilter, $after: String) {
  datasets(filter: $filter, first: 500, after: $after) { nodes { ${DATASET_DETAILS} } pageInfo { hasNextPage endCursor } } }`;
export const COLUMNS = `query Columns($filter: AssetFilter, $after: String) {
  columns(filter: $filter, first: 500, after: $after) { nodes { ${COLUMN_DETAILS} } pageInfo { hasNextPage endCursor } } }`;
export const JOBS = `query Jobs($filter: AssetFilter, $after: String) {
  jobs(filter: $filter, first: 500, after: $after) { nodes { ${JOB_DETAILS} } pageInfo { hasNextPage endCursor } } }`;

export const LINEAGE = `query LineageOf($of: AssetRef!, $direction: Direction!, $depth: Int, $limit: Int, $asOf: DateTime) {
  lineage(of: $of, direction: $direction, depth: $depth, limit: $limit, asOf: $asOf) {
    truncated nodes { asset { ${ANY_ASSET} } depth }
    edges { from { ${ANY_ASSET} } to { ${ANY_ASSET} } job { ${IDENTIFIED} } transformations { type subtype masking } expression blind } } }`;

export const IMPACT_OWNERS =
  'query ImpactOwners($of: AssetRef!, $asOf: DateTime) { impact(of: $of, asOf: $asOf) { owners } }';
export const IMPACT_COLUMNS = `query ImpactColumns($of: AssetRef!, $asOf: DateTime, $after: String) { impact(of: $of, asOf: $asOf) {
  page: columns(first: 10000, after: $after) { nodes { column { ${IDENTIFIED} dataset { name } } depth } pageInfo { hasNextPage endCursor } } } }`;
export const IMPACT_DATASETS = `query ImpactDatasets($of: AssetRef!, $asOf: DateTime, $after: String) { impact(of: $of, asOf: $asOf) {
  page: datasets(first: 10000, after: $after) { nodes { dataset { ${IDENTIFIED} } depth certain } pageInfo { hasNextPage endCursor } } } }`;
export const IMPACT_JOBS = `query ImpactJobs($of: AssetRef!, $asOf: DateTime, $after: String) { impact(of: $of, asOf: $asOf) {
  page: jobs(first: 10000, after: $after) { nodes { ${IDENTIFIED} } pageInfo { hasNextPage endCursor } } } }`;

export const CHANGES = `subscription Changes($filter: ChangeFilter, $after: String) { changes(filter: $filter, after: $after) {
  cursor kind why recordedAt endsCommit actor reason asset { ${ANY_ASSET} } tag owner summary
  schemaChange { kind column { name } before after breaking } } }`;
