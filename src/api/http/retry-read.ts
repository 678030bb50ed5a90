// Reads take no lock, so one can fail on an asset that a commit is just deleting. It is then made again.
import { setTimeout as sleep } from 'node:timers/promises';
import { answerTo, Refusal } from '../../base/errors.js';

const MAX_ATTEMPTS = 4;
const PAUSE_MILLISECONDS = 20;

/** Gives the first outcome that is not faulty, or else the last. */
export async function retryWhileFaulty<T>(read: () => Promise<T>, isFaulty: (outcome: T) => boolean): Promise<T> {
  for (let tries = 1; ; tries += 1) {
    const outcome = await read();
    if (tries === MAX_ATTEMPTS || !isFaulty(outcome)) return outcome;
    await sleep(PAUSE_MILLISECONDS * tries);
  }
}

/** For a read that throws its faults. */
export async function retryRead<T>(read: () => Promise<T>): Promise<T> {
  const [outcome] = await retryWhileFaulty(
    () => Promise.allSettled([read()]),
    ([tried]) => tried.status === 'rejected' && !answerTo(tried.reason) && !(tried.reason instanceof Refusal),
  );
  if (outcome.status === 'rejected') throw outcome.reason;
  return outcome.value;
}
