// Expressions that the parser refuses or misreads.

import { type Dialect, quoted } from '../syntax/dialects.js';
import { spansOf } from '../syntax/expression-spans.js';
import { closing, type Token } from '../syntax/tokens.js';
import { enclose, type Repair, replaced } from './repair.js';

const HAS_JSON_ARROW =
  /^(?:postgresql|cockroachdb|materialize|risingwave|redshift|mysql|tidb|singlestore|sqlite|duckdb|generic)$/;
const TAKES_LAMBDA =
  /(?:^|_)(?:TRANSFORM|APPLY|FILTER|REDUCE|COLUMNS|EXISTS|FORALL|AGGREGATE|MATCH|SORT|WITH|KEYS|VALUES)$/;
const TYPE_OF_LITERAL =
  /^(?:VARCHAR|TEXT|JSONB?|UUID|INET|CIDR|NUMERIC|INT(?:EGER|[248])?|BIGINT|BOOL(?:EAN)?|BYTEA|XML|POINT)$/;

export const EXPRESSION_REPAIRS: Repair[] = [
  [['->'], jsonArrows],
  [[',', '/'], withoutExtraPunctuation],
  [['XMLFOREST'], xmlForests],
  [['.'], qualifiedCalls],
  [['FOR'], closedComprehensions],
  [['['], closedWindows],
  [[':'], pathsAfterIndexes],
  [["'"], untypedLiterals],
];

/** The parser takes `f(doc -> 'key')` for a lambda. `->>` has the same lineage, and cannot be one. */
function jsonArrows(tokens: Token[], { name }: Dialect): Token[] {
  if (!HAS_JSON_ARROW.test(name)) return tokens;
  const hasLambdas = name === 'duckdb' || name === 'generic';
  const calls: string[] = [];
  return tokens.map((token, at) => {
    if (token.word === '(') calls.push(tokens[at - 1]?.word ?? '');
    else if (token.word === ')') calls.pop();
    if (token.word !== '->') return token;
    const isLambda = hasLambdas && TAKES_LAMBDA.test(calls.at(-1) ?? '') && !isJsonOperand(tokens, at, calls.at(-1));
    return isLambda ? token : replaced(token, `${token.source}>`);
  });
}

/** Tells a JSON arrow from a lambda's arrow inside a function that takes a lambda, such as `list_filter`. */
function isJsonOperand(tokens: readonly Token[], arrow: number, call: string | undefined): boolean {
  if (tokens[arrow - 1]?.word === ')') return tokens[arrow + 1]?.word === "'";
  const before = tokens[arrow - 2]?.word;
  return before === '(' ? tokens[arrow + 1]?.word === "'" && call !== 'COLUMNS' : before !== ',';
}

/** DuckDB divides with `//`, and BigQuery allows a comma before `)`. */
function withoutExtraPunctuation(tokens: Token[]): Token[] {
  const isOdd = ({ word }: Token, at: number): boolean =>
    (word === ',' && tokens[at + 1]?.word === ')') || (word === '/' && tokens[at - 1]?.word === '/');

  return tokens.map((token, at) => (isOdd(token, at) ? replaced(token, ' ') : token));
}

/** Renames XMLFOREST to XMLATTRIBUTES, the only function for which the parser accepts `a AS b` as an argument. */
function xmlForests(tokens: Token[]): Token[] {
  return tokens.map((token, at) =>
    token.word === 'XMLFOREST' && tokens[at + 1]?.word === '(' ? replaced(token, ' XMLATTRIBUTES') : token,
  );
}

/** `[… FOR x IN …][1]` is parsed only with the list in parentheses. */
function closedComprehensions(tokens: Token[]): Token[] {
  const result = [...tokens];
  const open: { at: number; hasFor?: boolean }[] = [];
  tokens.forEach((token, at) => {
    if (token.word === '[') open.push({ at });
    else if (token.word === 'FOR') Object.assign(open.at(-1) ?? {}, { hasFor: true });
    const list = token.word === ']' ? open.pop() : undefined;
    if (list?.hasFor && tokens[at + 1]?.word === '[') enclose(result, list.at, at);
  });
  return result;
}

/** `array_agg(a) WITHIN GROUP (…)[0]` and `array_agg(a) OVER (…)[0]` are parsed only with the call in parentheses. */
function closedWindows(tokens: Token[]): Token[] {
  const result = [...tokens];
  tokens.forEach(({ word }, start) => {
    if (!word.endsWith('_AGG') || tokens[start + 1]?.word !== '(') return;
    const call = closing(tokens, start + 1);
    let end = call;
    while (/^(?:WITHIN|OVER|FILTER)$/.test(tokens[end + 1]?.word ?? '')) {
      end = closing(tokens, end + (tokens[end + 1]?.word === 'WITHIN' ? 3 : 2));
    }
    if (end > call && tokens[end + 1]?.word === '[') enclose(result, start, end);
  });
  return result;
}

/** Rewrites Snowflake's `a[0]:b` as `a[0].b`, which the parser accepts. */
function pathsAfterIndexes(tokens: Token[], { name }: Dialect): Token[] {
  if (name !== 'snowflake' && name !== 'databricks') return tokens;
  return tokens.map((token, at) => (token.word === ':' && tokens[at - 1]?.word === ']' ? replaced(token, '.') : token));
}

/** Drops the type from PostgreSQL's literals such as `uuid '…'`, which the parser refuses. */
function untypedLiterals(tokens: Token[], { name }: Dialect): Token[] {
  if (name !== 'postgresql') return tokens;
  const isType = ({ word }: Token, at: number): boolean => tokens[at + 1]?.word === "'" && TYPE_OF_LITERAL.test(word);
  return tokens.map((token, at) => (isType(token, at) ? replaced(token, ' ') : token));
}

/** Rewrites `a.f(x)` as `"a.f"(x)`. The parser reads the first as a method, which takes no DISTINCT or ORDER BY. */
function qualifiedCalls(tokens: Token[], dialect: Dialect): Token[] {
  const isCall = (token: Token, at: number): boolean =>
    tokens[at - 1]?.word === '.' &&
    tokens[at + 1]?.word === '(' &&
    (token.word === '"' || dialect.name === 'postgresql' || tokens[at - 2]?.word === '.');
  if (!tokens.some(isCall)) return tokens;
  const [result, spans] = [[...tokens], spansOf(tokens)];
  tokens.forEach((token, last) => {
    if (!isCall(token, last) || !spans[last] || tokens[last - 3]?.word === '::') return;
    let first = last;
    while (tokens[first - 1]?.word === '.') first -= tokens[first - 2]?.word === '.' ? 1 : 2;
    const parts = tokens.slice(first, last + 1);
    if (!/^[\w"]/.test(parts[0]?.word ?? '')) return;
    const name = ` ${quoted(parts.map(({ text }) => text).join(''), dialect.name)}`;
    parts.forEach((part, index) => {
      result[first + index] = replaced(part, index === 0 ? name : '');
    });
  });
  return result;
}
