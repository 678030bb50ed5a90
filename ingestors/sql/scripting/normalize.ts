// Rewrites syntax that only scripts use, such as table hints, as SQL that the parser reads with the same lineage.
import type { Analysis } from '../analysis/analysis.js';
import { PLACEHOLDER } from '../analysis/contents.js';
import { isTsql } from '../syntax/dialects.js';
import { closing, type Token, tokensOf } from '../syntax/tokens.js';
import { inside, isName, joined, outermost, type Statement, statementOf, wordAt } from '../syntax/words.js';
import { textsOf } from './string-values.js';

const HINTS =
  /^(?:NOLOCK|ROWLOCK|TABLOCKX?|HOLDLOCK|UPDLOCK|XLOCK|PAGLOCK|READPAST|SERIALIZABLE|SNAPSHOT|NOWAIT|REPEATABLEREAD|READ(?:UN)?COMMITTED(?:LOCK)?|NOEXPAND|FORCES(?:EEK|CAN)|INDEX|KEEPIDENTITY)$/;
const NEEDS_NORMALIZING =
  /(?:^| )(?:INSERT (?!INTO )\S+|CURRENT OF|ON COMMIT|IDENTIFIER \(|TABLE \( [:$']|: \S+ \.|\. \* [,)]|TOP|OPTION \(|NOLOCK|WITH \(|[-+*/%&|^] =) /;

/** The new tokens, and the index past the old tokens that they replace. */
type Replacement = [tokens: Token[], end: number] | undefined;

function tsqlAt(tokens: Token[], at: number): Replacement {
  const [before, word, next] = [wordAt(tokens, at - 1), wordAt(tokens, at), wordAt(tokens, at + 1)];
  if (word === 'INSERT' && isName(tokens[at + 1]) && !/^(?:INTO|TOP|VALUES|DEFAULT)$/.test(next)) {
    return [joined('INSERT INTO'), at + 1];
  }
  if (word === '(' && next === 'NOLOCK') return [[], closing(tokens, at) + 1];
  const isNoise = word === 'OPTION' || (word === 'WITH' && HINTS.test(wordAt(tokens, at + 2)));
  if (next === '(' && isNoise) return [[], closing(tokens, at + 1) + 1];
  if (next === '(' && word === 'TOP' && /^(?:INSERT|UPDATE|DELETE|MERGE)$/.test(before)) {
    const end = closing(tokens, at + 1) + 1;
    const past = end + Number(wordAt(tokens, end) === 'PERCENT');
    return [before === 'INSERT' && wordAt(tokens, past) !== 'INTO' ? joined('INTO') : [], past];
  }
  if (!/^[-+*/%&|^]$/.test(word) || next !== '=') return undefined;
  // `total += n` is `total = total + n`.
  const start = wordAt(tokens, at - 2) === '.' ? at - 3 : at - 1;
  return [joined('=', tokens.slice(start, at + 1)), at + 2];
}

function replacementAt(tokens: Token[], at: number, analysis: Analysis): Replacement {
  const [word, next] = [wordAt(tokens, at), wordAt(tokens, at + 1)];
  if (word === 'CURRENT' && next === 'OF') return [joined('1 = 1'), at + 3];
  if (word === 'ON' && next === 'COMMIT') return [[], at + (wordAt(tokens, at + 2) === 'DROP' ? 3 : 4)];
  // Oracle and Snowflake put a colon before a record variable, as in `:new.email`.
  if (word === ':' && wordAt(tokens, at + 2) === '.' && analysis.variables.has(tokens[at + 1]?.text ?? '')) {
    const before = tokens[at]?.source.slice(0, -1) || wordAt(tokens, at - 1);
    if (/^[\s(,=|]/.test(before)) return [joined(tokens.slice(at + 1, at + 2)), at + 2];
  }
  if (next === '(' && (word === 'IDENTIFIER' || (word === 'TABLE' && /^[:$']$/.test(wordAt(tokens, at + 2))))) {
    const [name = PLACEHOLDER, ...others] = textsOf(inside(tokens, at + 1), analysis);
    return [joined(tokensOf(others.length === 0 ? name : PLACEHOLDER, analysis.dialect)), closing(tokens, at + 1) + 1];
  }
  // `VALUES (r.*)` spreads the fields of a record, so it is rewritten as `SELECT r.*`.
  if (word === 'VALUES' && next === '(' && wordAt(tokens, closing(tokens, at + 1) + 1) !== ',') {
    const row = inside(tokens, at + 1);
    const hasStar = row.some(
      (token, index) => token.word === '*' && wordAt(row, index - 1) === '.' && outermost(row, /^\*$/) <= index,
    );
    const values = row.flatMap((token) => (token.word === 'DEFAULT' ? joined('NULL') : token));
    if (hasStar) return [joined('SELECT', values), at + row.length + 3];
  }
  return isTsql(analysis.dialect) ? tsqlAt(tokens, at) : undefined;
}

export function normalize(statement: Statement, analysis: Analysis): Statement {
  if (!NEEDS_NORMALIZING.test(statement.outline)) return statement;
  const pieces: Token[][] = [];
  for (let at = 0, isAfterCut = false; at < statement.tokens.length; ) {
    const [tokens, end] = replacementAt(statement.tokens, at, analysis) ?? [statement.tokens.slice(at, at + 1), at + 1];
    // Adds a space after a cut, since the removed tokens may have been all that separated two words.
    pieces.push(isAfterCut ? joined(tokens) : tokens);
    isAfterCut = end > at + 1 && wordAt(statement.tokens, end) !== '.';
    at = end;
  }
  return statementOf(pieces.flat());
}
