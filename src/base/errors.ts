/** Input that cannot be accepted. The message names the cause, for whoever sent it. */
export class InvalidInput extends Error {}

/** The same request may succeed later. */
export class Unavailable extends Error {}

/** Neo4j lacked the memory for a transaction, which may be too large, or may have met other large work. */
export class OutOfMemory extends Unavailable {}

/** The request has no credential, or one that is not accepted. */
export class Unauthenticated extends Error {}

/** The caller may not do this. */
export class Forbidden extends Error {}

/** The request conflicts with the state of the store or the server, and fails until that state changes. */
export class Conflict extends Error {}

/** A query took longer than the server allows. */
export class TimedOut extends Error {}

/** Something about this machine or store that an operator must put right. Printed without a stack trace. */
export class SetupError extends Error {}

const ANSWERS = [
  { kind: InvalidInput, status: 400, code: 'BAD_USER_INPUT' },
  { kind: Unauthenticated, status: 401, code: 'UNAUTHENTICATED' },
  { kind: Forbidden, status: 403, code: 'FORBIDDEN' },
  { kind: Conflict, status: 409, code: 'CONFLICT' },
  { kind: Unavailable, status: 503, code: 'UNAVAILABLE' },
  { kind: TimedOut, status: 504, code: 'TIMED_OUT' },
];

/** The HTTP status and GraphQL code of an error whose message is meant for the caller. */
export function httpStatusOf(error: unknown): { status: number; code: string } | undefined {
  return ANSWERS.find(({ kind }) => error instanceof kind);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export type UserErrorCode = 'NOT_FOUND' | 'INVALID' | 'DECLARED_ELSEWHERE';

export interface UserError {
  message: string;
  field: string[];
  code: UserErrorCode;
}

/** A command that cannot apply, and so changes nothing. */
export class Refusal extends Error {
  constructor(readonly errors: UserError[]) {
    super(errors.map(({ message }) => message).join('\n'));
  }

  static of(code: UserErrorCode, field: string[], message: string): Refusal {
    return new Refusal([{ code, field, message }]);
  }
}

/** True if the store cannot take any fact for now, so that the error says nothing of the fact that met it. */
export function isOutage(error: unknown): boolean {
  return error instanceof Unavailable && !(error instanceof OutOfMemory);
}
