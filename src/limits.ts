const MEGABYTE = 1024 * 1024;

/** Every stated limit. docs/limits.md explains them. */
export const LIMITS = {
  /** After decompression. */
  ingestBodyBytes: 64 * MEGABYTE,
  graphqlBodyBytes: 16 * MEGABYTE,
  queuedBytes: 128 * MEGABYTE,
  eventsPerBatch: 10_000,
  jsonDepth: 500,
  nameLength: 32_768,
  labelLength: 1000,
  textLength: 65_536,
  assetsPerCommand: 10_000,
  labelsPerCommand: 100,
  pageSize: 10_000,
  lineageNodes: 50_000,
  searchWords: 20,
  queryTokens: 200_000,
  queryDepth: 30,
  queryFields: 10_000,
  itemsPerAnswer: 200_000,
  daysAhead: 2,
  shortestErasure: 4,
  exportLineBytes: 128 * MEGABYTE,
  proofBytes: 128 * MEGABYTE,
  reportRows: 500_000,
  labelStateAssets: 200_000,
  webhooks: 100,
  loggedAttempts: 1000,
} as const;
