// Rewrites a statement that the parser refuses, so that one odd expression costs only its own column.

import { replaced } from '../repairs/repair.js';
import { type Dialect, fold, quoted } from '../syntax/dialects.js';
import type { ExpressionSpan } from '../syntax/expression-spans.js';
import { closing, depthChange, outlineOf, syntheticTokens, type Token } from '../syntax/tokens.js';
import type { StatementText } from './statement-text.js';

/** A call of this function replaces an expression that cannot be parsed. Its arguments are the expression's names. */
export const UNPARSED_EXPRESSION = '_headwater_unread';
/** A call of this function replaces a subquery that is parsed separately. */
export const SUBQUERY = '_headwater_subquery';

/** The parser accepts some 30 levels of nesting, and a subquery uses two. */
const MOST_DEPTH = 12;
/** An expression with one of these words could read a table or hide a template, so it cannot be replaced safely. */
const UNBOUNDED = / (?:SELECT|JOIN|APPLY|LATERAL|TABLE|\{ [{%#]|\?) /;

const STAR = /^ (?:\S+ \. )*\* |\. \* /;

const RESERVED =
  /^(?:SELECT|FROM|WHERE|AND|OR|NOT|AS|ON|IN|IS|BY|GROUP|ORDER|HAVING|JOIN|UNION|CASE|WHEN|THEN|ELSE|END|WITH|INTO|NULL)$/;

/**
 * The parser reserves more words than the engines do, such as `new`, `last` and `current`. If the token at an index is
 * such a word, it is quoted, as is each use of it that qualifies a column.
 */
export function withNameQuoted(tokens: readonly Token[], at: number, dialect: Dialect): Token[] | undefined {
  const { word = '', type, shown } = tokens[at] ?? {};
  const mayBeName = /^[A-Z_]+$/.test(word) && type !== 'VAR' && !RESERVED.test(word) && tokens[at + 1]?.word !== '(';
  if (!mayBeName || shown !== undefined) return undefined;
  return tokens.map((token, index) => {
    const isMeant = index === at || (token.word === word && tokens[index + 1]?.word === '.');
    if (!isMeant) return token;
    return replaced(token, ` ${quoted(fold({ name: token.text, quoted: false }, dialect.folds), dialect.name)}`);
  });
}

/** Replaces the expression around the token at index `fault`. Returns undefined if no single expression is to blame. */
export function withoutFaultyExpression(text: StatementText, fault: number): Token[] | undefined {
  const { tokens } = text;
  const span = text.spanAround(fault);
  if (!span) return withoutTableFunction(tokens, fault);
  // A word out of place may mean that a comma is missing, and with it a whole column.
  const depth = tokens.slice(span.start, fault).reduce((sum, token) => sum + depthChange(token), 0);
  const isMisplaced = !span.isCondition && depth === 0 && /^[\w"']/.test(tokens[fault]?.word ?? '');
  return isMisplaced && !STAR.test(` ${outlineOf(tokens.slice(span.start, fault))}`)
    ? undefined
    : without(tokens, span);
}

/** The fault may be in the arguments of a function in FROM. */
function withoutTableFunction(tokens: readonly Token[], fault: number): Token[] | undefined {
  for (let at = fault - 1; at > 1; at--) {
    const isCall =
      tokens[at]?.word === '(' &&
      /^(?:FROM|JOIN|APPLY|,)$/.test(tokens[at - 2]?.word ?? '') &&
      /^\w/.test(tokens[at - 1]?.word ?? '');
    const end = isCall ? closing(tokens, at) + 1 : 0;
    if (end > fault) return without(tokens, { start: at - 1, end, isCondition: true });
  }
  return undefined;
}

/** The parser does not say which expression is too deep for it, so the longest is replaced. */
export function withoutLongestExpression(text: StatementText): Token[] | undefined {
  const sizes = new Map<ExpressionSpan, number>();
  for (const at of text.tokens.keys()) {
    const span = text.spanAround(at);
    if (span) sizes.set(span, (sizes.get(span) ?? 0) + 1);
  }
  const [longest] = [...sizes].sort(([, a], [, b]) => b - a)[0] ?? [];
  return longest && without(text.tokens, longest);
}

function without(tokens: readonly Token[], span: ExpressionSpan): Token[] | undefined {
  const own = tokens.slice(span.start, span.end);
  const outline = ` ${outlineOf(own)}`;
  if (own.length === 0 || UNBOUNDED.test(outline) || own.some(({ word }) => word === UNPARSED_EXPRESSION)) {
    return undefined;
  }
  const [before, after] = span.isCondition ? [[], []] : namingOf(own, outline);
  const names = own
    .filter(({ text: name, word }) => word !== "'" && /^[@\w]+$/.test(name))
    .map((token) => `'${token.text}'`);
  const call = syntheticTokens(`${UNPARSED_EXPRESSION} ( ${[...new Set(names)].join(' , ')} )`);
  return [...tokens.slice(0, span.start), ...before, ...call, ...after, ...tokens.slice(span.end)];
}

/** The tokens to keep around a replaced expression: `column =` before it, or `AS alias` or `.*` after it. */
function namingOf(tokens: readonly Token[], outline: string): [before: Token[], after: Token[]] {
  const before = tokens.slice(0, /^ \S+ (?:\. \S+ )*= /.exec(outline)?.[0].trim().split(' ').length ?? 0);
  const hasAlias = tokens.at(-2)?.word === 'AS' || (tokens.at(-2)?.word === ')' && tokens.at(-1)?.type === 'VAR');
  if (hasAlias) return [before, [...syntheticTokens('AS'), ...tokens.slice(-1)]];
  return [before, STAR.test(outline) ? syntheticTokens('. *') : []];
}

/** Where the subquery or the call that starts at an index ends. */
function endOfNested(tokens: readonly Token[], start: number): number | undefined {
  if (/^(?:SELECT|WITH)$/.test(tokens[start]?.word ?? '')) return closing(tokens, start - 1);
  if (tokens[start + 1]?.word !== '(' || !/^\w/.test(tokens[start]?.word ?? '')) return undefined;
  const end = closing(tokens, start + 1) + 1;
  return /^[,)]$/.test(tokens[end]?.word ?? '') ? end : undefined;
}

/** Moves deeply nested subqueries and calls to `subqueries`. Each leaves a stand-in call that has its index there. */
export function withoutDeepParts(tokens: readonly Token[], subqueries: Token[][]): Token[] {
  const kept: Token[] = [];
  for (let at = 0, depth = 0; at < tokens.length; at++) {
    const token = tokens[at] as Token;
    depth += depthChange(token);
    kept.push(token);
    const end = token.word === '(' && depth > MOST_DEPTH ? endOfNested(tokens, at + 1) : undefined;
    if (end === undefined) continue;
    const part = tokens.slice(at + 1, end);
    const isQuery = /^(?:SELECT|WITH)$/.test(part[0]?.word ?? '');
    const standIn = `SELECT ${SUBQUERY} ( ${subqueries.push(isQuery ? part : [...syntheticTokens('SELECT'), ...part]) - 1} )`;
    kept.push(...syntheticTokens(isQuery ? standIn : `( ${standIn} )`));
    at = end - 1;
  }
  return kept;
}
