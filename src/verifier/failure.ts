/** Thrown when something does not verify. The message says what. */
export class VerificationError extends Error {}

export function ensure(condition: unknown, reason: string): asserts condition {
  if (!condition) throw new VerificationError(reason);
}
