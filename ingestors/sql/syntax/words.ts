// Finds things among the tokens of a statement.
import { closing, outlineOf, syntheticTokens, type Token } from './tokens.js';
import { type Identifier, identifier, split } from './tree.js';

export interface Statement {
  tokens: Token[];
  /** The statement's words with a space after each, such as `INSERT INTO T `. A block has only those of its head. */
  outline: string;
  /** The statement is in a DECLARE section, so it has no verb of its own. */
  declares?: boolean;
  block?: Block;
}

/** The body of a compound statement, such as BEGIN … END, IF or a routine. */
export interface Block {
  clauses: Clause[];
  /** What follows the last clause, such as `END IF`. */
  tail: Token[];
  /** The statements are written inside a string. */
  quoted?: boolean;
}

export interface Clause {
  /** A `plain` clause runs once, and a `routine` when it is called. */
  role: 'plain' | 'branch' | 'loop' | 'handler' | 'routine';
  /** The words before the clause's statements, such as `ELSIF n > 0 THEN`. */
  head: Statement;
  body: Statement[];
}

export function statementOf(tokens: Token[]): Statement {
  return { tokens, outline: outlineOf(tokens) };
}

/** The simple statements at any depth of blocks, together with the heads of the blocks' clauses. */
export function leavesOf(statements: readonly Statement[]): Statement[] {
  return statements.flatMap(
    (each) => each.block?.clauses.flatMap(({ head, body }) => [head, ...leavesOf(body)]) ?? each,
  );
}

export function wordAt(tokens: readonly Token[], at: number): string {
  return tokens[at]?.word ?? '';
}

export function isString(token: Token | undefined): boolean {
  return token?.word === "'" && token.type !== 'NUMBER';
}

export function isName(token: Token | undefined): boolean {
  return /^(?:"$|[\p{L}_@#])/u.test(token?.word ?? '');
}

const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

/** The value of a string literal. The tokenizer may leave a dollar quote's tag, or the escapes of `E'…'`, in `text`. */
export function stringIn({ type, text }: Token): string {
  if (type === 'DOLLAR_STRING') return text.slice(text.indexOf('\0') + 1);
  if (type !== 'ESCAPE_STRING') return text;
  return text.replace(/^e:/i, '').replace(/\\(.)/gs, (_, escaped: string) => ESCAPES[escaped] ?? escaped);
}

/** The index of the first matching word outside parentheses and CASE, or `tokens.length` if there is none. */
export function outermost(tokens: readonly Token[], words: RegExp, start: number = 0): number {
  let cases = 0;
  for (let at = start; at < tokens.length; at++) {
    const word = wordAt(tokens, at);
    if (wordAt(tokens, at - 1) === '.' && isName(tokens[at])) continue;
    if (cases === 0 && words.test(word)) return at;
    if (word === '(') at = closing(tokens, at);
    else if (word === 'CASE') cases++;
    else if (word === 'END' && cases > 0) cases--;
  }
  return tokens.length;
}

/** The index past the dotted name that starts at a token. */
export function nameEnd(tokens: readonly Token[], start: number): number {
  let end = start + 1;
  // T-SQL may leave out the schema between two dots, and a project in BigQuery may have dashes.
  while (wordAt(tokens, end) === '.' || tokens[end]?.source === '-') end += wordAt(tokens, end + 1) === '.' ? 1 : 2;
  return Math.min(end, tokens.length);
}

/** The dotted name that starts at a token. */
export function nameFrom(tokens: readonly Token[], start: number): Identifier[] {
  const parts: Identifier[] = [];
  for (let at = start, end = nameEnd(tokens, start); at < end; at++) {
    const { word, text, type } = tokens[at] as Token;
    const last = parts.at(-1);
    if (word === '.') {
      if (wordAt(tokens, at - 1) === '.') parts.push(identifier(''));
    } else if (last && wordAt(tokens, at - 1) !== '.') last.name += text;
    else parts.push(...split(identifier(text, type === 'QUOTED_IDENTIFIER')));
  }
  return parts;
}

/** What is inside the parentheses that open at a token. */
export function inside(tokens: readonly Token[], opening: number): Token[] {
  return tokens.slice(opening + 1, closing(tokens, opening));
}

/** Strips the parentheses around a whole list of tokens, if there are any. */
export function unwrapped(tokens: Token[]): Token[] {
  return wordAt(tokens, 0) === '(' && closing(tokens, 0) === tokens.length - 1 ? tokens.slice(1, -1) : tokens;
}

/** Builds a statement from keywords and runs of tokens, with a space between the pieces. */
export function joined(...pieces: (string | readonly Token[])[]): Token[] {
  return pieces.flatMap((piece) => {
    if (typeof piece === 'string') return syntheticTokens(piece);
    return piece.map((token, at) =>
      at > 0 || /^\s/.test(token.source) ? token : { ...token, source: ` ${token.source}` },
    );
  });
}

export function commaSeparated(items: readonly Token[][]): Token[] {
  return items.flatMap((item, index) => (index === 0 ? joined(item) : joined(',', item)));
}

export function sourceOf(tokens: readonly Token[]): string {
  return tokens.map(({ source }) => source).join('');
}
