import type { Gap, SqlAnswer } from '../../src/model/facts/sql.js';

export const MOST_SQL_BYTES = 1024 * 1024;
export const MOST_SECONDS = 30;

/** The answer for SQL that is past a limit. */
export function noAnswer(kind: Gap['kind'], message: string): SqlAnswer {
  return { outputs: [], unlisted: [], ctes: [], gaps: [{ kind, message }] };
}
