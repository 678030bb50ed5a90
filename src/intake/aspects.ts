/** What timelines track for health and descriptions. */
export const REPORTED = {
  /** From an input, which counts only where there is no other. */
  readersDescription: 'readersDescription',
  /** A schema with descriptions, from the output of a run that may never complete. */
  streamedSchema: 'streamedSchema',
  testRoster: '~roster',
  /** The key of a run that named it as an output, and failed or was aborted. */
  failed: '~failed',
  build: '~facet dbt_build',
} as const;
