// Reads take no lock, so a read can fail on an asset that a commit is just deleting. Such a read is retried.
import { httpStatusOf, messageOf, Refusal } from '../../base/errors.js';
import { retry, TryAgain } from '../../base/retry.js';

const POLICY = { attempts: 4, stepSeconds: 0.02 };

/** Returns the first outcome that is not faulty, or else the last. GraphQL returns its errors instead of throwing them. */
export function retryWhileFaulty<T>(read: () => Promise<T>, isFaulty: (outcome: T) => boolean): Promise<T> {
  return retry(POLICY, async (attempt) => {
    const outcome = await read();
    if (attempt < POLICY.attempts && isFaulty(outcome)) throw new TryAgain('The read failed.');
    return outcome;
  });
}

/** Retries a read that throws an unexpected error. */
export function retryRead<T>(read: () => Promise<T>): Promise<T> {
  return retry(POLICY, () =>
    read().catch((error: unknown) => {
      throw httpStatusOf(error) || error instanceof Refusal ? error : new TryAgain(messageOf(error), { error });
    }),
  );
}
