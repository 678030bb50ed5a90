import type { Caller } from '../../model/access/roles.js';
import { retryWhileFaulty } from '../http/retry-read.js';
import type { Headwater } from '../service/headwater.js';
import { Context } from './context.js';

/**
 * Runs an operation, and runs a query again if a commit overtook it or `isFaulty` says so. Commits wait for a further
 * attempt, so that a slow query gets through however often the store changes.
 */
export async function inAttempts<T>(
  headwater: Headwater,
  caller: Caller,
  run: (context: Context) => Promise<T>,
  isFaulty: (outcome: T) => boolean,
): Promise<T> {
  const limit = headwater.timeLimit();
  let wasOvertaken = false;
  const attempt = async (): Promise<{ outcome: T; hasFailed: boolean }> => {
    const view = headwater.writer.isolation.open(wasOvertaken);
    const outcome = await run(new Context(headwater, caller, limit, view)).finally(() => view.close());
    wasOvertaken ||= view.hasFailed;
    return { outcome, hasFailed: view.hasFailed };
  };
  return (await retryWhileFaulty(attempt, ({ outcome, hasFailed }) => hasFailed || isFaulty(outcome))).outcome;
}
