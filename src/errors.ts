/** Input that cannot be accepted. The message names the cause, for whoever sent it. */
export class InvalidInput extends Error {}

/** The same request may succeed later. */
export class Unavailable extends Error {}

/** Something about this machine or store that an operator must put right. Printed without a stack trace. */
export class SetupError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
