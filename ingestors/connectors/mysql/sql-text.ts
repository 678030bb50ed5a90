// SQL as MySQL and MariaDB print it, which is far more regular than what they accept.

export const IDENTIFIER = '`(?:[^`]|``)*`|[\\w$\\u0080-\\uffff]+';

const TOKEN = new RegExp(String.raw`'(?:[^'\\]|\\[^])*'|${IDENTIFIER}|\S`, 'g');

export function unquoted(identifier: string): string {
  return identifier.startsWith('`') ? identifier.slice(1, -1).replaceAll('``', '`') : identifier;
}

type Clause = 'select' | 'from' | undefined;

/**
 * The tables that a stored definition reads, which always have their schema there.
 * The catalogue cannot tell: MariaDB keeps no such list, and MySQL's lacks what the user may not see.
 */
export function tablesIn(definition: string): [schema: string, table: string][] {
  const tokens = definition.match(TOKEN) ?? [];
  const [tables, outer]: [[string, string][], Clause[]] = [[], []];
  let clause: Clause;
  let expectsTable = false;
  for (const [index, token] of tokens.entries()) {
    const word = token.toLowerCase();
    if (word === '(') {
      outer.push(clause);
      // Brackets in place of a table hold a join or a query. Any others may hold EXTRACT's or TRIM's own FROM.
      clause = expectsTable ? 'from' : undefined;
      continue;
    }
    const [dot, table] = tokens.slice(index + 1, index + 3);
    if (expectsTable && dot === '.' && table) tables.push([unquoted(token), unquoted(table)]);
    expectsTable = clause === 'select' ? word === 'from' : clause === 'from' && /^(?:straight_)?join$/.test(word);
    if (expectsTable) clause = 'from';
    else if (word === 'select') clause = 'select';
    else if (word === ')') clause = outer.pop();
  }
  return tables;
}
