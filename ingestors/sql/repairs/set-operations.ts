// Adds the parentheses that the parser needs around the operands of UNION, INTERSECT and EXCEPT.
import { syntheticTokens, type Token } from '../syntax/tokens.js';

export const SET_OPERATORS = new Set(['UNION', 'INTERSECT', 'EXCEPT', 'MINUS']);
/** The parser accepts a chain of only some 500 operators. */
const LONGEST_CHAIN = 100;

/** In `… WHERE a > (SELECT …) UNION …`, the parser would join the union to the subquery. */
export function closedOperands(tokens: Token[]): Token[] {
  const [opens, closes] = [new Set<number>(), new Set<number>()];
  // For each depth of parentheses, the index at which the unfinished SELECT began.
  const starts: (number | undefined)[] = [undefined];
  tokens.forEach(({ word }, at) => {
    const start = starts.at(-1);
    if (word === '(') starts.push(undefined);
    else if (word === ')' && starts.length > 1) starts.pop();
    else if (word === 'SELECT') starts[starts.length - 1] = at;
    else if (SET_OPERATORS.has(word) && start !== undefined && tokens[at - 1]?.word === ')') {
      opens.add(start);
      closes.add(at);
      starts[starts.length - 1] = undefined;
    }
  });
  return withParentheses(tokens, opens, closes);
}

/** Puts the operands of a very long UNION in parentheses, a hundred at a time. */
export function shortChains(tokens: Token[]): Token[] {
  const [opens, closes] = [new Set<number>(), new Set<number>()];
  const chains: { start?: number; length: number }[] = [{ length: 0 }];
  tokens.forEach(({ word }, at) => {
    const chain = chains.at(-1) as (typeof chains)[number];
    if (word === '(') chains.push({ length: 0 });
    else if (word === ')' && chains.length > 1) chains.pop();
    else if (word === 'SELECT') chain.start ??= at;
    else if (word === 'INTERSECT' || (word === 'EXCEPT' && tokens[at - 1]?.word !== '*')) chain.length = -Infinity;
    else if (word === 'UNION' && chain.start !== undefined && ++chain.length === LONGEST_CHAIN) {
      opens.add(chain.start);
      closes.add(at);
      chains[chains.length - 1] = { length: 0 };
    }
  });
  return withParentheses(tokens, opens, closes);
}

/** Inserts `(` before the tokens at the indexes in `opens`, and `)` before those in `closes`. */
function withParentheses(tokens: Token[], opens: ReadonlySet<number>, closes: ReadonlySet<number>): Token[] {
  if (opens.size === 0) return tokens;
  return tokens.flatMap((token, at) =>
    opens.has(at) || closes.has(at) ? [...syntheticTokens(opens.has(at) ? '(' : ')'), token] : token,
  );
}
