// The fields of each type in answers.ts.
const IDENTIFIED = 'id namespace name';
const ASSET = `{ __typename ${IDENTIFIED} ... on Column { dataset { name } } }`;
const LABEL = '{ name inherited }';
const DETAILS = `${IDENTIFIED} description removedAt tags ${LABEL} owners ${LABEL}`;

const POSSIBLE = 'possibleTags { name inherited reason }';

export const DATASET = `${DETAILS} kind ${POSSIBLE}`;
export const COLUMN = `${DETAILS} dataset { name } type nullable ${POSSIBLE}`;
export const JOB = `${DETAILS} inputs { ${IDENTIFIED} } outputs { ${IDENTIFIED} }`;

export const LINEAGE = `truncated nodes { asset ${ASSET} depth }
  edges { from ${ASSET} to ${ASSET} job { ${IDENTIFIED} } transformations { type subtype masking } expression blind }`;

export const IMPACTED = {
  columns: `column { ${IDENTIFIED} dataset { name } } depth`,
  datasets: `dataset { ${IDENTIFIED} } depth certain`,
  jobs: IDENTIFIED,
};

export const CHANGE = `cursor kind why recordedAt endsCommit actor reason asset ${ASSET} tag owner summary
  schemaChange { kind column { name } before after breaking }`;
