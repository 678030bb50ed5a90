import type { Dialect } from '../syntax/dialects.js';
import type { Token } from '../syntax/tokens.js';

/** It is applied only to a statement that has one of the words, so that most statements go through few. */
export type Repair = [words: string[], repair: (tokens: Token[], dialect: Dialect) => Token[]];

/** The parser gets another text, and an edge's expression still shows the original. */
export function replaced(token: Token, source: string): Token {
  return { ...token, source, shown: token.shown ?? token.source };
}

/** Puts parentheses around some tokens. */
export function enclose(tokens: Token[], start: number, end: number): void {
  const [first, last] = [tokens[start], tokens[end]] as [Token, Token];
  tokens[start] = replaced(first, ` (${first.source}`);
  tokens[end] = replaced(last, `${last.source})`);
}
