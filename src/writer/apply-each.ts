// Facts that are stored elsewhere, in Kafka or the inbox, have no sender to tell of a failure. So they are tried until
// it is clear whether the fault is theirs.
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { InvalidInput, isOutage, OutOfMemory } from '../base/errors.js';

/** How many facts are read before requests get a turn. */
const READ_AT_ONCE = 100;
const PAUSE_MILLISECONDS = 500;
/** How often a fact must fail, while the store is healthy, before it is given up. */
const MAX_ATTEMPTS = 3;
/** A lack of memory may be due to another transaction, so that gets more time to pass. */
const MAX_ATTEMPTS_OUT_OF_MEMORY = 5;

export interface Failure<T> {
  item: T;
  error: unknown;
}

export interface Applier<T> {
  apply(item: T): Promise<unknown>;
  /** Throws if the store fails everybody, as it does with a changed password. */
  checkStore(): Promise<unknown>;
  /** Called with the cause when an outage begins, and without one when it has ended. */
  onOutage(cause?: unknown): void;
}

/** The items are queued together, so that the writer commits many in one transaction. */
async function attempt<T>(items: readonly T[], applier: Applier<T>): Promise<Failure<T>[]> {
  const failures: Failure<T>[] = [];
  const writes: Promise<unknown>[] = [];
  for (const item of items) {
    writes.push(applier.apply(item).catch((error: unknown) => failures.push({ item, error })));
    if (writes.length % READ_AT_ONCE === 0) await nextTurn();
  }
  await Promise.all(writes);
  return failures;
}

function attemptsFor({ error }: Failure<unknown>): number {
  if (error instanceof InvalidInput) return 1;
  return error instanceof OutOfMemory ? MAX_ATTEMPTS_OUT_OF_MEMORY : MAX_ATTEMPTS;
}

/** Applies the items, waits out any outage, and passes those that can never be applied to `setAside`. */
export async function applyEach<T>(
  items: readonly T[],
  applier: Applier<T> & { setAside(failures: Failure<T>[]): Promise<void> },
  signal: AbortSignal,
): Promise<void> {
  let [left, attempts, hasWaited] = [items, 0, false];
  for (;;) {
    try {
      const failures = await attempt(left, applier);
      left = failures.map(({ item }) => item);
      const outage = failures.find(({ error }) => isOutage(error));
      if (outage) throw outage.error;
      if (!failures.every(({ error }) => error instanceof InvalidInput)) await applier.checkStore();
      attempts += 1;
      if (failures.every((failure) => attempts >= attemptsFor(failure))) {
        if (failures.length > 0) await applier.setAside(failures);
        break;
      }
    } catch (error) {
      if (!hasWaited) applier.onOutage(error);
      [attempts, hasWaited] = [0, true];
    }
    await sleep(PAUSE_MILLISECONDS * 2 ** Math.max(attempts - 1, 0), undefined, { signal });
  }
  if (hasWaited) applier.onOutage();
}

/** What is stored with a fact that was set aside. */
export function reasonToSetAside(error: unknown): string {
  if (error instanceof InvalidInput) return error.message;
  return error instanceof OutOfMemory
    ? 'The event is too large for one transaction. Send it in parts, or give Neo4j a larger heap.'
    : "The event could not be written. The cause is in the server's log.";
}
