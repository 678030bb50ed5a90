// What is done about a statement that the parser refuses, so that one odd expression costs only its own column.
import type { Stretch } from './clauses.js';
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

const STAR = /^ (?:\S+ \. )*\* |\. \* /;

/** `fault` is the index of the token at which the parser stopped. Nothing if no one expression can be blamed. */
export function withoutFaultyExpression(text: StatementText, fault: number): Token[] | undefined {
  const { tokens } = text;
  const stretch = text.stretchAround(fault);
  if (!stretch) return undefined;
  // A word out of place may mean that a comma is missing, and with it a whole column.
  const depth = tokens.slice(stretch.start, fault).reduce((sum, token) => sum + depthChange(token), 0);
  const isMisplaced = !stretch.isCondition && depth === 0 && /^[\w"']/.test(tokens[fault]?.word ?? '');
  return isMisplaced && !STAR.test(` ${outlineOf(tokens.slice(stretch.start, fault))}`)
    ? undefined
    : without(tokens, stretch);
}

/** The parser does not say which expression is too deep for it. */
export function withoutLongestExpression(text: StatementText): Token[] | undefined {
  const sizes = new Map<Stretch, number>();
  for (const at of text.tokens.keys()) {
    const stretch = text.stretchAround(at);
    if (stretch) sizes.set(stretch, (sizes.get(stretch) ?? 0) + 1);
  }
  const [longest] = [...sizes].sort(([, a], [, b]) => b - a)[0] ?? [];
  return longest && without(text.tokens, longest);
}

function without(tokens: readonly Token[], stretch: Stretch): Token[] | undefined {
  const own = tokens.slice(stretch.start, stretch.end);
  const outline = ` ${outlineOf(own)}`;
  if (own.length === 0 || UNBOUNDED.test(outline) || own.some(({ word }) => word === UNREAD)) return undefined;
  const target = /^ \S+ (?:\. \S+ )*= /.exec(outline)?.[0].trim().split(' ').length ?? 0;
  const before = stretch.isCondition ? [] : own.slice(0, target);
  const hasAlias = own.at(-2)?.word === 'AS' || (own.at(-2)?.word === ')' && own.at(-1)?.type === 'VAR');
  const after =
    !stretch.isCondition && STAR.test(outline) && !hasAlias
      ? madeUp('. *')
      : hasAlias && !stretch.isCondition
        ? [...madeUp('AS'), ...own.slice(-1)]
        : [];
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
