// Cuts a script into statements. Each is parsed alone, so that one that fails loses no other.
import type { Dialect } from './dialects.js';
import { depthChange, outlineOf, type Token, tokensOf } from './tokens.js';

export interface Statement {
  tokens: Token[];
  /** The words of its tokens, with a space after each. */
  outline: string;
}

export const ROUTINE =
  /^(?:CREATE|ALTER) (?:(?!TABLE |VIEW |AS )\S+ ){0,12}?(?:PROC|PROCEDURE|FUNCTION|TRIGGER|EVENT|TASK) /;
const ROUTINE_WORDS = 16;
const VERBS = new Set(['INSERT', 'UPDATE', 'DELETE', 'MERGE']);
const OPENERS = new Set([
  ...VERBS,
  'CREATE',
  'ALTER',
  'DROP',
  'TRUNCATE',
  'DECLARE',
  'BEGIN',
  'COMMIT',
  'EXEC',
  'EXECUTE',
  'PRINT',
  'USE',
]);
// An END that closes something other than BEGIN or CASE.
const OTHER_ENDS = /^(?:IF|LOOP|WHILE|REPEAT|FOR)$/;

/** T-SQL needs no semicolons, so a verb that the statement so far cannot take starts the next one. */
function startsAnother(current: Token[], { word }: Token, seen: ReadonlySet<string>): boolean {
  const first = current[0]?.word ?? '';
  if (/^(?:GRANT|REVOKE|DENY)$/.test(first) || /^(?:THEN|ON|FOR|OR|\.)$/.test(current.at(-1)?.word ?? '')) return false;
  const awaitsQuery = /^(?:WITH|INSERT|CREATE|ALTER)$/.test(first) && !seen.has('SELECT') && !seen.has('VALUES');
  if (word === 'SELECT') {
    const continues = /^(?:UNION|ALL|EXCEPT|INTERSECT|AS)$/.test(current.at(-1)?.word ?? '');
    return !continues && !(awaitsQuery && (first !== 'CREATE' || seen.has('AS')));
  }
  if (first === 'ALTER' && /^(?:DROP|ALTER)$/.test(word)) return false;
  return OPENERS.has(word) && !(first === 'WITH' && awaitsQuery && ![...VERBS].some((verb) => seen.has(verb)));
}

function isRoutine(tokens: readonly Token[]): boolean {
  return ROUTINE.test(outlineOf(tokens.slice(0, ROUTINE_WORDS)));
}

/** The body of a routine stays in the statement that defines it. */
function cut(tokens: readonly Token[], dialect: Dialect): Token[][] {
  const groups: Token[][] = [];
  const isTsql = dialect.name === 'tsql' || dialect.name === 'fabric';
  let current: Token[] = [];
  let seen = new Set<string>();
  let [depth, blocks] = [0, 0];
  const end = (): void => {
    if (current.length > 0) groups.push(current);
    [current, seen, depth, blocks] = [[], new Set(), 0, 0];
  };
  for (const [at, token] of tokens.entries()) {
    const [before, after] = [tokens[at - 1], tokens[at + 1]];
    const endsBatch = isTsql && token.word === 'GO' && before?.line !== token.line && after?.line !== token.line;
    if (endsBatch || (token.word === ';' && !((isTsql || blocks > 0) && isRoutine(current)))) {
      end();
      continue;
    }
    if (isTsql && depth === 0 && current.length > 0 && startsAnother(current, token, seen) && !isRoutine(current)) {
      end();
    }
    // A block's first statement follows its BEGIN with no semicolon.
    const opensBlock = current[0]?.word === 'BEGIN' && current.length <= 2;
    if (opensBlock && (OPENERS.has(token.word) || /^(?:WITH|SELECT|SET)$/.test(token.word))) end();

    if (token.word === 'BEGIN' || (token.word === 'CASE' && before?.word !== 'END')) blocks++;
    if (token.word === 'END' && !OTHER_ENDS.test(after?.word ?? '')) blocks--;
    if (depth === 0) seen.add(token.word);
    depth += depthChange(token);
    current.push(token);
  }
  end();
  return groups;
}

export function statementsOf(sql: string, dialect: Dialect): Statement[] {
  return cut(tokensOf(sql, dialect), dialect).map((tokens) => ({ tokens, outline: outlineOf(tokens) }));
}

export function lineOf({ tokens }: Statement): number {
  return tokens[0]?.line ?? 1;
}
