// What MySQL's client and its dumps add to SQL. Lines keep their numbers.
const QUOTED = String.raw`'(?:[^'\\]|\\[^])*'|"(?:[^"\\]|\\[^])*"|\x60[^\x60]*\x60|--(?=\s)[^\n]*`;
const COMMAND = /^[ \t]*delimiter[ \t]+(\S+)[^\n]*/im;
const COMMENTS = new RegExp(String.raw`${QUOTED}|#[^\n]*|/\*M?!\d*|/\*[^]*?(?:\*/|$)|\*/`, 'g');

/** The server runs what is in a comment such as `/*!50003 … `, where dumps put their views and triggers. */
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

/** A block is told by its BEGIN and END, so a semicolon can stand for any other delimiter. */
export function withoutMysqlClientSyntax(sql: string): string {
  const [first = '', ...rest] = (/#|\/\*M?!/.test(sql) ? uncommented(sql) : sql).split(COMMAND);
  return first + rest.map((text, at) => (at % 2 === 0 ? '' : withSemicolons(text, rest[at - 1] as string))).join('');
}
