import { setTimeout as sleep } from 'node:timers/promises';

/** Work throws this to ask `retry` for another attempt. The message is the reason. */
export class TryAgain extends Error {
  constructor(
    reason: string,
    /** `error` is thrown in its place if no attempt is left. `seconds` is a wait that the other side asked for. */
    readonly options: { error?: unknown; seconds?: number | undefined } = {},
  ) {
    super(reason);
  }
}

export interface RetryPolicy {
  attempts: number;
  /** The first wait. The second is twice as long, the third three times, and so on. */
  stepSeconds: number;
  onRetry?: ((reason: string, seconds: number) => void) | undefined;
}

const LONGEST_WAIT_SECONDS = 30;

/** Runs `work` until it throws no `TryAgain`. This is no library's, since `headwater/client` has no dependency. */
export async function retry<T>(policy: RetryPolicy, work: (attempt: number) => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work(attempt);
    } catch (failure) {
      if (!(failure instanceof TryAgain)) throw failure;
      if (attempt >= policy.attempts) throw failure.options.error ?? failure;
      const seconds = Math.min(failure.options.seconds ?? attempt * policy.stepSeconds, LONGEST_WAIT_SECONDS);
      policy.onRetry?.(failure.message, seconds);
      await sleep(seconds * 1000);
    }
  }
}
