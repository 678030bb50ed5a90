// Finds where T-SQL statements end. They need no semicolons, so a word that cannot continue one starts the next.
import { closing, depthChange, type Token } from '../syntax/tokens.js';
import { isName, wordAt } from '../syntax/words.js';

const CHANGES = ['INSERT', 'UPDATE', 'DELETE', 'MERGE'];
const VERBS = new Set([
  ...CHANGES,
  ...`ALTER BACKUP BEGIN BREAK BULK CHECKPOINT CLOSE COMMIT CONTINUE CREATE DBCC DEALLOCATE DECLARE DENY DROP ELSE END
    EXEC EXECUTE FETCH GOTO GRANT IF OPEN PRINT RAISERROR RECONFIGURE RESTORE RETURN REVERT REVOKE ROLLBACK SAVE SELECT
    SET THROW TRUNCATE USE WAITFOR WHILE WITH`.split(/\s+/),
]);

/** The number of tokens in the `GO` or `GO 5` that has a line to itself here, if there is one. */
export function goLength(tokens: readonly Token[], at: number): number {
  const token = tokens[at];
  if (token?.word !== 'GO' || (tokens[at - 1]?.line === token.line && wordAt(tokens, at - 1) !== ';')) return 0;
  const next = tokens[at + 1];
  if (next?.line !== token.line || next.word === ';') return 1;
  return next.type === 'NUMBER' ? 2 : 0;
}

export function isLabel(tokens: readonly Token[], at: number): boolean {
  return wordAt(tokens, at + 1) === ':' && isName(tokens[at]);
}

function startsCte(tokens: readonly Token[], at: number): boolean {
  const as = wordAt(tokens, at + 2) === '(' ? closing(tokens, at + 2) + 1 : at + 2;
  return isName(tokens[at + 1]) && wordAt(tokens, as) === 'AS' && wordAt(tokens, as + 1) === '(';
}

/** Whether the word at `at` continues the statement. `seen` has the statement's earlier words outside parentheses. */
function continues(tokens: readonly Token[], start: number, at: number, seen: ReadonlySet<string>): boolean {
  const [first, before, word, next] = [start, at - 1, at, at + 1].map((index) => wordAt(tokens, index));
  if (before === '.' || before === ',') return true;
  if (/^(?:GRANT|REVOKE|DENY)$/.test(first ?? '') && !seen.has('TO') && !seen.has('FROM')) return true;
  const hasQuery = seen.has('SELECT') || seen.has('VALUES') || seen.has('EXEC') || seen.has('EXECUTE');
  const opensWith = first === 'WITH' && !hasQuery && !CHANGES.some((verb) => seen.has(verb));
  const awaitsRows = seen.has('INSERT') && !hasQuery && first !== 'BULK';
  switch (word) {
    case 'SELECT':
      return (
        /^(?:UNION|ALL|EXCEPT|INTERSECT|AS|FOR|RETURN)$/.test(before ?? '') ||
        opensWith ||
        awaitsRows ||
        (before === ')' && seen.has('WITH') && !hasQuery && (seen.has('AS') || first === 'RETURN') && !seen.has('SET'))
      );
    case 'WITH':
      return !startsCte(tokens, at) || /^(?:AS|FOR|RETURN)$/.test(before ?? '');
    case 'EXEC':
    case 'EXECUTE':
      return awaitsRows || before === 'WITH';
    case 'SET':
      if (first === 'ALTER' || before === 'UPDATE' || before === 'DELETE') {
        return !next?.startsWith('@') || before === 'UPDATE';
      }
      return (
        seen.has('UPDATE') &&
        !seen.has('SET') &&
        !/^(?:IF|WHILE|DECLARE|CREATE)$/.test(first ?? '') &&
        wordAt(tokens, start + 1) !== 'STATISTICS'
      );
    case 'IF':
      return (
        (next === 'EXISTS' && wordAt(tokens, at + 2) !== '(') ||
        (next === 'NOT' && first === 'CREATE' && at - start < 4)
      );
    case 'FETCH':
      return before === 'ROWS' || before === 'ROW';
    case 'DROP':
    case 'ALTER':
      return (
        before === 'OR' ||
        (first === 'ALTER' && !/^(?:TABLE|VIEW|PROC|PROCEDURE|FUNCTION|TRIGGER|INDEX|DATABASE)$/.test(next ?? ''))
      );
    case 'GRANT':
    case 'ROLLBACK':
      return before === 'WITH';
    default:
      if (!CHANGES.includes(word ?? '')) return false;
      if ((word === 'UPDATE' && next === '(') || (word === 'MERGE' && /^(?:JOIN|RANGE)$/.test(next ?? ''))) return true;
      return opensWith || /^(?:THEN|FOR|BULK|AFTER|BEFORE)$/.test(before ?? '') || (before === 'ON' && first !== 'SET');
  }
}

/** The index past the statement, or the condition of the IF or WHILE, that starts at a token. */
export function tsqlEnd(tokens: readonly Token[], start: number): number {
  const seen = new Set<string>();
  let [depth, cases] = [0, 0];
  for (let at = start; at < tokens.length; at++) {
    const token = tokens[at] as Token;
    const { word } = token;
    if (word === ';' || goLength(tokens, at) > 0) return at;
    if (depth <= 0) {
      const starts =
        at > start && cases === 0 && (VERBS.has(word) ? !continues(tokens, start, at, seen) : isLabel(tokens, at));
      if (starts) return at;
      if (word === 'CASE') cases++;
      else if (word === 'END' && cases > 0) cases--;
      seen.add(word);
      // The rows of an INSERT may come from a query in parentheses.
      if (word === '(' && wordAt(tokens, at + 1) === 'SELECT' && seen.has('INSERT')) seen.add('SELECT');
    }
    depth += depthChange(token);
  }
  return tokens.length;
}

/** Removes the commands of sqlcmd, and fills in the values that `:setvar` gives to `$(name)`. */
export function withoutSqlcmd(sql: string): string {
  const values = new Map<string, string>();
  const text = sql.replace(
    /^[ \t]*:(setvar|r|connect|on error|out|error)\b[ \t]*(\S*)(.*)/gim,
    (_, command: string, name: string, value: string) => {
      if (command.toLowerCase() === 'setvar') values.set(name.toLowerCase(), value.trim().replace(/^"|"$/g, ''));
      return '';
    },
  );
  return values.size === 0
    ? text
    : text.replace(/\$\((\w+)\)/g, (whole, name: string) => values.get(name.toLowerCase()) ?? whole);
}
