import { Dialect as Grammar, tokenize } from '@polyglot-sql/sdk';
import { indexBy } from '../../../src/base/collections.js';
import type { Dialect } from './dialects.js';

export interface Token {
  /** The parser library's name for the kind of token, such as `SEMICOLON`. */
  type: string;
  /** The token's text without its quotes. */
  text: string;
  /** The text in upper case, for matching keywords. Any literal is `'`, and any quoted name is `"`. */
  word: string;
  /** The token as it was written, with the whitespace and comments before it. */
  source: string;
  line: number;
  /** The original `source`, if a repair has changed it. */
  shown?: string;
}

interface RawToken {
  token_type: string;
  text: string;
  span: { start: number; end: number; line: number };
}

const GRAMMARS = indexBy(Object.values(Grammar), String);
// These grammars are tried in turn when nothing says which engine ran the SQL.
const LIKELY = ['generic', 'postgresql', 'databricks', 'snowflake', 'bigquery', 'tsql'];
const MOST_ATTEMPTS = 20;
// psql's own commands, and the rows that follow its COPY.
const PSQL = /^\\[a-z].*$|(?<=^COPY [^\n]{1,5000} FROM stdin;)\r?\n(?:[^]*?\n)??\\\.$/gim;
// The query of Redshift's UNLOAD, in which a backslash may escape a quote. The parser knows only doubled ones.
const UNLOADED = /\bunload\s*\(\s*'(?:[^'\\]+|\\.|'')*/gis;

// Snowflake's COPY takes a URL without quotes too, in which the parser would see a comment.
const BARE_URL =
  /((?:^|;)[ \t]*copy\s+into\s+(?:[\w."$]+\s*(?:\([^()]*\)\s*)?\bfrom\s+)?)([a-z][a-z\d]*:\/\/[^\s;']+)/gim;

// The parser does not know MySQL's `#` comments. Strings and other comments are matched only to be passed over.
const MYSQL_COMMENT = /'(?:[^'\\]|\\[^])*'|"(?:[^"\\]|\\[^])*"|`[^`]*`|\/\*[^]*?\*\/|--.*|#.*/g;

export function grammarsOf({ name }: Dialect): Grammar[] {
  return (name === 'generic' ? LIKELY : [name]).flatMap((each) => GRAMMARS.get(each) ?? []);
}

function wordOf(type: string, text: string): string {
  if (type === 'NUMBER' || type.endsWith('STRING')) return "'";
  return type === 'QUOTED_IDENTIFIER' ? '"' : text.toUpperCase().replace(/\s+/g, '_');
}

/** Makes tokens that are not in the SQL, from words separated by spaces. */
export function syntheticTokens(words: string): Token[] {
  return words.split(' ').map((word) => ({ type: 'VAR', text: word, word, source: ` ${word} `, line: 0 }));
}

function tokenizable(sql: string, { name }: Dialect): string {
  if (name === 'postgresql') return sql.replace(PSQL, (text) => text.replace(/[^\n]/g, ''));
  if (name === 'snowflake' || name === 'generic') return sql.replace(BARE_URL, "$1'$2'");
  if (name === 'mysql') return sql.replace(MYSQL_COMMENT, (text) => (text.startsWith('#') ? `-- ${text}` : text));
  if (name !== 'redshift') return sql;
  return sql.replace(UNLOADED, (query) => query.replace(/\\./gs, (escaped) => (escaped === "\\'" ? "''" : escaped)));
}

/** If a string or comment never ends, its statement and all later text become one last UNREADABLE token. */
export function tokensOf(sql: string, dialect: Dialect): Token[] {
  const text = tokenizable(sql, dialect)
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n');
  // The parser counts code points, which differ from string indexes only if the text has surrogate pairs.
  const characters = /[\uD800-\uDBFF]/.test(text) ? Array.from(text) : undefined;
  const slice = (from: number, to?: number): string => characters?.slice(from, to).join('') ?? text.slice(from, to);
  let readable = text;
  let raw: RawToken[] | undefined;
  for (let attempt = 0; !raw && attempt < MOST_ATTEMPTS; attempt++) {
    for (const grammar of grammarsOf(dialect)) raw ??= tokenize(readable, grammar).tokens as RawToken[] | undefined;
    if (!raw) readable = readable.slice(0, readable.slice(0, -1).lastIndexOf(';') + 1);
  }
  let end = 0;
  const tokens = (raw ?? []).map(({ token_type: type, text: own, span }): Token => {
    const source = slice(end, span.end);
    end = span.end;
    return { type, text: own, word: wordOf(type, own), source, line: span.line };
  });
  if (raw && readable === text) return tokens;
  const source = slice(end);
  const line = (tokens.at(-1)?.line ?? 1) + (/^\s*/.exec(source)?.[0].split('\n').length ?? 1) - 1;
  return [...tokens, { type: 'UNREADABLE', text: '', word: /\{[{%#]/.test(source) ? '{ {' : '?', source, line }];
}

export function depthChange({ word }: Token): number {
  return word === '(' ? 1 : word === ')' ? -1 : 0;
}

/** The index of the `)` that closes the `(` at an index, or the end. */
export function closing(tokens: readonly Token[], opening: number): number {
  let depth = 0;
  for (let at = opening; at < tokens.length; at++) {
    depth += depthChange(tokens[at] as Token);
    if (depth === 0) return at;
  }
  return tokens.length;
}

/** Cuts at the commas that are in no parentheses or brackets. */
export function splitAtCommas(tokens: readonly Token[]): Token[][] {
  const items: Token[][] = [[]];
  let depth = 0;
  for (const token of tokens) {
    depth += depthChange(token) + Number(token.word === '[') - Number(token.word === ']');
    if (depth === 0 && token.word === ',') items.push([]);
    else items.at(-1)?.push(token);
  }
  return items;
}

/** Joins the words of some tokens, with a space after each, so that patterns can be matched against them. */
export function outlineOf(tokens: readonly Token[]): string {
  return `${tokens.map(({ word }) => word).join(' ')} `;
}
