// Reads take no lock, so a read can fail on an asset that a commit is just deleting. Such a read is retried.
import { setTimeout as sleep } from 'node:timers/promises';
import { answerTo, Refusal } from '../../base/errors.js';

const MAX_ATTEMPTS = 4;
const PAUSE_MILLISECONDS = 20;

/** Returns the first outcome that is not faulty, or else the last. GraphQL returns its errors instead of throwing them. */
export async function retryWhileFaulty<T>(read: () => Promise<T>, isFaulty: (outcome: T) => boolean): Promise<T> {
  for (let tries = 1; ; tries += 1) {
    const outcome = await read();
    if (tries === MAX_ATTEMPTS || !isFaulty(outcome)) return outcome;
    await sleep(PAUSE_MILLISECONDS * tries);
  }
}

/** Retries a read that throws an unexpected error. That includes a TypeError, which p-retry never retries. */
export async function retryRead<T>(read: () => Promise<T>): Promise<T> {
  const [outcome] = await retryWhileFaulty(
    () => Promise.allSettled([read()]),
    ([tried]) => tried.status === 'rejected' && !answerTo(tried.reason) && !(tried.reason instanceof Refusal),
  );
  if (outcome.status === 'rejected') throw outcome.reason;
  return outcome.value;
}
