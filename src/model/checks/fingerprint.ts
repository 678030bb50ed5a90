import { sha256 } from '../../base/digest.js';

/** A quoted text, a comment that no engine executes, a word, or any other character. */
const TOKEN = /'[^']*'|"[^"]*"|`[^`]*`|--(?=\s|$)[^\n\r]*|\/\*(?![!+])[^]*?(?:\*\/|$)|[\p{L}\p{N}_$]+|\S/gu;

/** A digest that is the same for SQL that differs only in layout, comments and a last semicolon. */
export function fingerprintOf(sql: string): string {
  // Engines disagree on where a string with a backslash or dollar quotes ends, and so on what is a comment.
  const isClear = !/\\['"]|\$\w*\$/.test(sql);
  const tokens = sql.replace(/\r\n?/g, '\n').match(TOKEN) ?? [];
  const kept = tokens.filter((token) => !isClear || !/^(?:--|\/\*)/.test(token));
  return sha256(kept.slice(0, kept.findLastIndex((token) => token !== ';') + 1).join(' '));
}
