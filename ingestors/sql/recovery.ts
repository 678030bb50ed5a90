// What is done about a statement that the parser refuses, so that one odd expression costs only its own column.
import type { StatementText } from './statement-text.js';
import { closing, depthChange, madeUp, outlineOf, type Token } from './tokens.js';

/** The function that stands for an expression which cannot be parsed. Its arguments are the names in that expression. */
export const UNREAD = '_headwater_unread';
/** The function that stands for a subquery which was parsed by itself. */
export const SUBQUERY = '_headwater_subquery';

/** The parser takes some 30 levels of nesting, and a subquery is two. */
const MOST_DEPTH = 8;
/** With these, an expression could read a table or stand for anything at all. */
const UNBOUNDED = / (?:SELECT|JOIN|APPLY|LATERAL|TABLE|\{ [{%#]|\?) /;

/** `fault` is the index of the token at which the parser stopped. Nothing if no one expression can be blamed. */
export function withoutFaultyExpression(text: StatementText, fault: number): Token[] | undefined {
  const { tokens } = text;
  const stretch = text.stretchAround(fault);
  if (!stretch || stretch.start >= stretch.end) return undefined;
  const own = tokens.slice(stretch.start, stretch.end);
  const outline = ` ${outlineOf(own)}`;
  if (UNBOUNDED.test(outline) || own.some(({ word }) => word === UNREAD)) return undefined;
  // A comma may be missing, and with it a whole column, unless the parser stopped inside brackets or at an operator.
  const depth = own.slice(0, fault - stretch.start).reduce((sum, token) => sum + depthChange(token), 0);
  const isStar = /^ (?:\S+ \. )*\* |\. \* /.test(outline);
  if (!stretch.isCondition && !isStar && depth === 0 && /^[\w"']/.test(tokens[fault]?.word ?? '')) return undefined;

  const target = /^ \S+ (?:\. \S+ )*= /.exec(outline)?.[0].trim().split(' ').length ?? 0;
  const before = stretch.isCondition ? [] : own.slice(0, target);
  const hasAlias = own.at(-2)?.word === 'AS' || (own.at(-2)?.word === ')' && own.at(-1)?.type === 'VAR');
  const after = isStar ? madeUp('. *') : hasAlias && !stretch.isCondition ? [...madeUp('AS'), ...own.slice(-1)] : [];
  const names = own
    .filter(({ text: name, word }) => word !== "'" && /^[@\w]+$/.test(name))
    .map((token) => `'${token.text}'`);
  const call = madeUp(`${UNREAD} ( ${[...new Set(names)].join(' , ')} )`);
  return [...tokens.slice(0, stretch.start), ...before, ...call, ...after, ...tokens.slice(stretch.end)];
}

/** Takes out the subqueries that lie too deep. Each leaves a stand-in with its index in `subqueries`. */
export function withoutDeepSubqueries(tokens: readonly Token[], subqueries: Token[][]): Token[] {
  const kept: Token[] = [];
  for (let at = 0, depth = 0; at < tokens.length; at++) {
    const token = tokens[at] as Token;
    depth += depthChange(token);
    kept.push(token);
    if (token.word !== '(' || depth < MOST_DEPTH || !/^(?:SELECT|WITH)$/.test(tokens[at + 1]?.word ?? '')) continue;
    const end = closing(tokens, at);
    kept.push(...madeUp(`SELECT ${SUBQUERY} ( ${subqueries.push(tokens.slice(at + 1, end)) - 1} )`));
    at = end - 1;
  }
  return kept;
}
