// Removes the syntax that only MySQL's client and its dumps use. Lines keep their numbers.
const QUOTED = String.raw`'(?:[^'\\]|\\[^])*'|"(?:[^"\\]|\\[^])*"|\x60[^\x60]*\x60|--(?=\s)[^\n]*`;
const COMMAND = /^[ \t]*delimiter[ \t]+(\S+)[^\n]*/im;
const COMMENTS = new RegExp(String.raw`${QUOTED}|#[^\n]*|/\*M?!\d*|/\*[^]*?(?:\*/|$)|\*/`, 'g');

/**
 * Unwraps the comments that start with `/*!50003` or the like. MySQL runs them, and dumps put views and triggers there.
 */
function uncommented(sql: string): string {
  let isOpen = false;
  return sql.replace(COMMENTS, (text) => {
    const opens = /^\/\*M?!/.test(text);
    if (!opens && !(isOpen && text === '*/')) return text.startsWith('#') ? '' : text;
    isOpen = opens;
    return ' ';
  });
}

function withSemicolons(sql: string, delimiter: string): string {
  const pattern = new RegExp(String.raw`${QUOTED}|/\*[^]*?(?:\*/|$)|${delimiter.replace(/\W/g, '\\$&')}`, 'g');
  return sql.replace(pattern, (text) => (text === delimiter ? ';' : text));
}

/** Replaces any custom DELIMITER with a semicolon, which is safe because blocks are found by BEGIN and END. */
export function withoutMysqlClientSyntax(sql: string): string {
  const [first = '', ...rest] = (/#|\/\*M?!/.test(sql) ? uncommented(sql) : sql).split(COMMAND);
  return first + rest.map((text, at) => (at % 2 === 0 ? '' : withSemicolons(text, rest[at - 1] as string))).join('');
}
