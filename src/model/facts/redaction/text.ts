// Chooses the rules for a text by what it is.
import { untilStable, withoutUrlPasswords } from '../secret-text.js';
import { withoutPersonal } from './personal.js';
import { withoutProgramPasswords, withoutSettings } from './settings.js';
import { redactSql } from './sql.js';
import { withoutTokens } from './tokens.js';

/** Any text loses its secrets. `sql` and `values`, such as parameters and errors, lose what is personal too. */
export type TextKind = 'text' | 'sql' | 'values';

const STATEMENT = [
  String.raw`select\s[^;]{0,2000}?\bfrom\s{1,80}[\w."\`[\]()@]{1,300}(?:\s{1,80}(?:as\s)?\w{1,64})?\s{0,80}(?:[;,)"']|$|\b(?:where|join|left|inner|group|order|limit|union)\b)`,
  String.raw`insert\s{1,80}(?:into|overwrite)\s|delete\s{1,80}from\s|merge\s{1,80}into\s|update\s{1,80}\S{1,300}\s{1,80}(?:\w{1,64}\s)?set\s`,
  String.raw`with\s{1,80}\w{1,64}\s{1,80}as\s{0,80}\(|(?:create|alter)\s{1,80}(?:or\sreplace\s)?(?:table|view|stage|secret)\s`,
  String.raw`copy\s{1,80}(?:into\s)?\S{1,300}\s{1,80}from\s{1,80}['@]`,
].join('|');
const IS_SQL = new RegExp(String.raw`^[\s(]{0,200}(?:${STATEMENT})`, 'i');
const HOLDS_SQL = new RegExp(String.raw`\b(?:${STATEMENT}|where\s{1,80}\S{1,200}\s{0,80}(?:=|in\s?\(|like\s))`, 'i');
/** A text that was sent as SQL counts as SQL if it has one keyword. A `query` may also be a URL's, or MongoDB's. */
const HAS_KEYWORD =
  /(?<![\w-])(?:select|insert|update|merge|delete|create|alter|modify|copy|set|grant|call|exec|execute|unload|load|attach|backup|restore|open|declare)\s/i;

/** How deep SQL is looked for in the strings of other SQL, as in a function's body. */
const DEEPEST_SQL = 3;

function withoutSecrets(text: string): string {
  return withoutProgramPasswords(withoutSettings(withoutTokens(withoutUrlPasswords(text))));
}

function fromSql(sql: string, dialect: string, depth: number): string {
  return redactSql(sql, dialect, (inner) => {
    if (inner.length < 6) return inner;
    const isBody = IS_SQL.test(inner) || /^\s{0,200}(?:begin|declare)\s/i.test(inner);
    if (isBody && depth < DEEPEST_SQL && inner.length < sql.length - 1) return fromSql(inner, dialect, depth + 1);
    return withoutPersonal(withoutSecrets(inner), true);
  });
}

function once(text: string, kind: TextKind, dialect: string): string {
  if (kind !== 'values' && (kind === 'sql' ? HAS_KEYWORD : IS_SQL).test(text)) return fromSql(text, dialect, 0);
  const clean = withoutSecrets(text);
  return kind !== 'text' || HOLDS_SQL.test(clean) ? withoutPersonal(clean, kind !== 'values') : clean;
}

/** Redacts a text that is not taken apart as JSON. */
export function redactPlain(text: string, kind: TextKind, dialect: string = ''): string {
  return untilStable(text, (current) => once(current, kind, dialect));
}
