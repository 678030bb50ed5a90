import type { Dialect } from '../syntax/dialects.js';
import type { Token } from '../syntax/tokens.js';

/** A repair runs only on a statement that has one of its `words`, so most statements go through few repairs. */
export type Repair = [words: string[], repair: (tokens: Token[], dialect: Dialect) => Token[]];

/** Changes the text that the parser gets for a token. The expression shown on an edge keeps the original. */
export function replaced(token: Token, source: string): Token {
  return { ...token, source, shown: token.shown ?? token.source };
}

/** Puts parentheses around some tokens. */
export function enclose(tokens: Token[], start: number, end: number): void {
  const [first, last] = [tokens[start], tokens[end]] as [Token, Token];
  tokens[start] = replaced(first, ` (${first.source}`);
  tokens[end] = replaced(last, `${last.source})`);
}
