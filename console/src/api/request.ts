import { authorization } from '../session/credential';
import type { TypedDocumentString } from './generated';

export type Operation<Result, Variables> = TypedDocumentString<Result, Variables>;

interface Answer<Result> {
  data?: Result | null;
  errors?: { message: string; extensions?: { code?: string } }[];
}

/** Relative to the page, so that it holds under a proxy's path prefix. */
export const ENDPOINT = new URL('graphql', location.href);

export class ApiError extends Error {
  constructor(
    message: string,
    readonly code?: string,
  ) {
    super(message);
  }
}

export function hasCode(error: unknown, code: string): boolean {
  return error instanceof ApiError && error.code === code;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export async function request<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  credential = authorization(),
): Promise<Result> {
  const response = await fetch(ENDPOINT, {
    method: 'POST',
    // A page shows what there is now, and the shell says how much is pending.
    headers: { 'content-type': 'application/json', prefer: 'wait=0', ...credential },
    body: JSON.stringify({ query: operation.toString(), variables }),
  }).catch(() => {
    throw new ApiError('The server cannot be reached.', 'UNAVAILABLE');
  });
  const { data, errors }: Answer<Result> = await response.json().catch(() => ({}));
  if (errors?.[0]) throw new ApiError(errors[0].message, errors[0].extensions?.code);
  if (!data) throw new ApiError(`The server answered HTTP ${response.status}.`);
  return data;
}
