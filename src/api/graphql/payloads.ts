import { Refusal, type UserError } from '../../base/errors.js';
import type { Effect } from '../../model/feed/effect.js';
import type { Context } from './context.js';

/** What a command answers with. One that was refused has no effect. */
export interface Payload {
  errors: UserError[];
  effect?: Effect;
}

/** Runs a mutation. A refusal becomes its `errors`, and what was read before it is forgotten. */
export async function answered<T extends object>(
  context: Context,
  run: () => Promise<T>,
): Promise<{ errors: UserError[] } & Partial<T>> {
  try {
    return { errors: [], ...(await run()) };
  } catch (error) {
    if (error instanceof Refusal) return { ...({} as Partial<T>), errors: error.errors };
    throw error;
  } finally {
    context.refresh();
  }
}
