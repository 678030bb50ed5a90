/** Thrown when something does not verify. The message says what. */
export class Failure extends Error {}

export function ensure(condition: unknown, reason: string): asserts condition {
  if (!condition) throw new Failure(reason);
}
