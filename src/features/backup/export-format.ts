// An export is lines of JSON: a header, each fact, each chunk of the feed, and an end. docs/reference/journal.md describes them.
import { z } from 'zod';
import { FACT_KINDS } from '../../apply/fact-kinds/index.js';
import type { Reports } from '../../model/facts/reports.js';

export const EXPORT_FORMAT = 'headwater-journal';
export const EXPORT_VERSION = 1;

const COUNT = z.number().int().nonnegative();

export const HEADER = z.object({
  format: z.literal(EXPORT_FORMAT),
  version: z.literal(EXPORT_VERSION),
  /** The format of the store that was exported. An export from format 1 lacks this. */
  store: COUNT.optional(),
  origin: z.string().regex(/^[^\s+]+$/),
  facts: COUNT,
  changes: COUNT,
  /** The time of the newest commit, in microseconds. */
  clock: COUNT,
  root: z.string(),
  /** Null if the server would not sign, and then `problem` says why. */
  checkpoint: z.string().nullable(),
  problem: z.string().optional(),
  /** The public half of the signing key, followed by those of the retired keys. */
  keys: z.array(z.string()),
});

export const ENVELOPE = z.strictObject({
  version: z.literal(1),
  position: COUNT,
  kind: z.enum([...(Object.keys(FACT_KINDS) as (keyof Reports)[]), 'COMMAND']),
  actor: z.string(),
  receivedAt: z.string(),
  digest: z.string(),
});

const PACKED = z.object({
  causes: z.array(z.looseObject({ fact: COUNT, actor: z.string() })),
  homes: z.array(z.tuple([z.enum(['dataset', 'job']), z.string()])),
  subjects: z.array(z.tuple([COUNT, z.string()])),
  headings: z.array(z.tuple([z.string(), COUNT, z.array(z.string())])),
  entries: z.array(
    z.tuple([
      COUNT,
      z.union([COUNT, z.array(z.tuple([COUNT, z.string()]))]),
      z.array(z.string()).nullish(),
      z.looseObject({}).optional(),
    ]),
  ),
});

export const FACT_LINE = z.object({
  envelope: z.string(),
  leaf: z.string(),
  warnings: z.array(z.string()).optional(),
  payload: z.unknown(),
});
export const FEED_LINE = z.object({ first: COUNT, last: COUNT, recordedAt: COUNT, changes: PACKED });
/** The SHA-256 of the header, the lists of warnings and the feed's lines, each in its RFC 8785 form. The root covers the facts. */
export const END_LINE = z.object({ end: z.string() });

export type ExportHeader = z.infer<typeof HEADER>;
