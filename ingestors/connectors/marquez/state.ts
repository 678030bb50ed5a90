// The state file of an import from Marquez, which records what earlier imports have moved.
import { z } from 'zod';
import type { Span } from './spans.js';

export const FORMAT = 'headwater-marquez-import/1';

const SPAN: z.ZodType<Span> = z.object({
  count: z.number(),
  hidden: z.number(),
  halves: z.lazy(() => z.tuple([SPAN, SPAN])).optional(),
});

export const STATE = z.object({
  format: z.literal(FORMAT),
  marquez: z.string(),
  /** The time of Headwater's newest change. A store with no change at that time is another one, or an older backup. */
  mark: z.string().nullable(),
  fromDatabase: z.boolean(),
  events: SPAN,
  named: z.record(z.string(), z.number()),
  namedByRebuilt: z.record(z.string(), z.number()),
  /** The events that were made from Marquez's catalog, and how many events its API left out at the time. */
  rebuilt: z.record(z.string(), z.object({ digest: z.string().nullable(), at: z.number() })),
  hiddenWhenRebuilt: z.number(),
  /** The digest of each tag, owner and description that was dealt with. */
  declared: z.record(z.string(), z.string()),
});

export type State = z.infer<typeof STATE>;
