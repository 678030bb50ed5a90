import type { Gap, SqlAnswer } from '../../src/model/facts/sql.js';

export const MOST_SQL_BYTES = 1024 * 1024;
export const MOST_SECONDS = 30;
/** Each is about one column handled once. */
export const MOST_STEPS = 5_000_000;
export const MOST_GAPS = 100;

/** The answer for SQL that is past a limit. */
export function noAnswer(kind: Gap['kind'], message: string): SqlAnswer {
  return { outputs: [], unlisted: [], ctes: [], gaps: [{ kind, message }] };
}
