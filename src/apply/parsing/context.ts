// What a `sql` facet may say, under `headwater`, of the session and the tables that its text assumes.
import { z } from 'zod';
import { dig } from '../../base/json.js';
import type { SqlContext } from '../../model/facts/sql.js';

const part = z.string().min(1).optional();
const contextSchema = z.object({
  defaults: z.object({ database: part, schema: part }).optional(),
  tables: z
    .array(
      z.object({
        namespace: z.string(),
        name: z.string(),
        columns: z.array(z.object({ name: z.string(), parent: z.string().optional() })),
        partial: z.boolean().optional(),
      }),
    )
    .optional(),
  routines: z.array(z.object({ name: z.string(), definition: z.string() })).optional(),
});

/** A malformed context counts as none, as a malformed facet does. */
export function contextOf(facet: unknown): SqlContext {
  return contextSchema.safeParse(dig(facet, 'headwater')).data ?? {};
}
