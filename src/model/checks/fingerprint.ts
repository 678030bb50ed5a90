import type { NonEmpty } from '../../base/collections.js';
import { sha256 } from '../../base/digest.js';

/** A quoted text, a comment that no engine executes, a word, or any other character. */
const TOKEN = /'[^']*'|"[^"]*"|`[^`]*`|--(?=\s|$)[^\n\r]*|\/\*(?![!+])[^]*?(?:\*\/|$)|[\p{L}\p{N}_$]+|\S/gu;

/** A date or time as schedulers write it, and Airflow's templates for one. */
export const DATE =
  /(?<!\d)(?:19|20)\d\d(-?)[01]\d\1[0-3]\d(?:[T ]?\d\d:?\d\d:?\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?)?(?!\d)|\{\{ *(?:ds|ts|data_interval_(?:start|end)|logical_date|macros\.ds_add)(?![a-z])[^{}']*\}\}/g;

/** A digest that is the same for SQL that differs only in layout, comments and a last semicolon. */
export function fingerprintOf(sql: string): string {
  // Engines disagree on where a string with a backslash or dollar quotes ends, and so on what is a comment.
  const isClear = !/\\['"]|\$\w*\$/.test(sql);
  const tokens = sql.replace(/\r\n?/g, '\n').match(TOKEN) ?? [];
  const kept = tokens.filter((token) => !isClear || !/^(?:--|\/\*)/.test(token));
  return sha256(kept.slice(0, kept.findLastIndex((token) => token !== ';') + 1).join(' '));
}

/**
 * The fingerprints under which SQL is certified. If its strings hold dates, there is a second one that ignores them, since
 * a scheduler writes other dates into each run.
 */
export function certifiedAs(sql: string): NonEmpty<string> {
  const undated = sql.replace(TOKEN, (token) => (token.startsWith("'") ? token.replace(DATE, '{date}') : token));
  return undated === sql ? [fingerprintOf(sql)] : [fingerprintOf(sql), fingerprintOf(undated)];
}
