// Reads the header of CREATE FUNCTION, PROCEDURE and the like, to find the routine's name and its body.
import { type Dialect, isTsql } from '../syntax/dialects.js';
import { closing, outlineOf, type Token } from '../syntax/tokens.js';
import { isString, nameEnd, stringIn, wordAt } from '../syntax/words.js';
import { goLength } from './tsql.js';

const ROUTINE =
  /^(?:CREATE|ALTER) (?:(?:OR|REPLACE|ALTER|TEMP|TEMPORARY|SECURE|EXTERNAL|AGGREGATE|CONSTRAINT|PUBLIC|PRIVATE|(?:NON)?EDITIONABLE|DEFINER = (?:\S+ ){0,3}?\S+) )*(?:TABLE (?=FUNCTION ))?(PROC|PROCEDURE|FUNCTION|MACRO|TRIGGER|EVENT|TASK|RULE) (?:IF NOT EXISTS )?/;
const HEADER_WORDS = 16;
/** MySQL has no AS before a routine's body, so the body starts at the first of these words. */
const BODY_WORDS =
  /^(?:BEGIN|RETURN|INSERT|UPDATE|DELETE|REPLACE|MERGE|SELECT|WITH|SET|CALL|IF|CASE|WHILE|LOOP|REPEAT|CREATE|TRUNCATE)$/;

export interface Header {
  kind: 'PROCEDURE' | 'FUNCTION' | 'TRIGGER' | 'TASK' | 'RULE';
  /** The index of the token at which the routine's name starts. */
  name: number;
}

export interface BodyPlace {
  at: number;
  /** A `value` is an expression or a query, a `batch` lasts to the next GO, and a `section` starts with declarations. */
  form: 'string' | 'statement' | 'value' | 'batch' | 'section';
}

const KINDS: Record<string, Header['kind']> = { PROC: 'PROCEDURE', MACRO: 'FUNCTION', EVENT: 'TASK' };

export function headerAt(tokens: readonly Token[], start: number): Header | undefined {
  const [words, kind = ''] = ROUTINE.exec(outlineOf(tokens.slice(start, start + HEADER_WORDS))) ?? [];
  if (!words || (kind === 'EVENT' && /^(?:TRIGGER|SESSION|NOTIFICATION)$/.test(wordAt(tokens, start + 2)))) {
    return undefined;
  }
  return { kind: KINDS[kind] ?? (kind as Header['kind']), name: start + words.split(' ').length - 1 };
}

/** The routine's LANGUAGE in upper case, if the header gives one. */
export function languageIn(tokens: readonly Token[]): string | undefined {
  for (let at = 0; at < tokens.length; at++) {
    const [word, next] = [wordAt(tokens, at), tokens[at + 1]];
    if (word === '(') at = closing(tokens, at);
    else if (word === 'LANGUAGE' && next && next.word !== '(') return stringIn(next).toUpperCase();
  }
  return undefined;
}

export function isSql(language: string | undefined): boolean {
  return language === undefined || language === 'SQL' || language === 'PLPGSQL';
}

/** Where a routine's body starts. Returns undefined if it has none of its own, as with a trigger in PostgreSQL. */
export function bodyPlace(tokens: readonly Token[], { kind, name }: Header, dialect: Dialect): BodyPlace | undefined {
  // A trigger or rule names events such as INSERT, which must not be taken for the start of its body.
  let mayStart = kind === 'PROCEDURE' || kind === 'FUNCTION';
  for (let at = nameEnd(tokens, name); at < tokens.length && wordAt(tokens, at) !== ';'; at++) {
    const [before = '', word = '', next = ''] = [at - 1, at, at + 1].map((index) => wordAt(tokens, index));
    if (word === '(') at = closing(tokens, at);
    else if (before === '.') continue;
    else if (isTsql(dialect)) {
      if (goLength(tokens, at) > 0 || (word === 'EXTERNAL' && next === 'NAME')) return undefined;
      if (kind === 'FUNCTION' && (word === 'BEGIN' || word === 'RETURN')) return { at, form: 'statement' };
      const starts =
        kind !== 'FUNCTION' && word === 'AS' && !/^(?:@|EXEC(?:UTE)?$)/.test(before) && next !== 'EXTERNAL';
      if (starts) return { at: at + 1, form: 'batch' };
    } else if (word === 'DO' && (kind === 'RULE' || kind === 'TASK')) {
      return { at: at + (/^(?:ALSO|INSTEAD)$/.test(next) ? 2 : 1), form: 'statement' };
    } else if ((word === 'AS' && before !== 'EXECUTE') || (word === 'IS' && dialect.name === 'oracle')) {
      if (kind === 'RULE' || kind === 'TRIGGER') continue;
      if (isString(tokens[at + 1])) return { at: at + 1, form: 'string' };
      if (dialect.name === 'oracle') return { at: at + 1, form: 'section' };
      return { at: at + 1, form: kind === 'FUNCTION' && !/^(?:BEGIN|DECLARE)$/.test(next) ? 'value' : 'statement' };
    } else if (word === 'BEGIN' || word === 'DECLARE' || word === 'RETURN') return { at, form: 'statement' };
    else if (word === 'ROW' && before === 'EACH') mayStart = true;
    else if (mayStart && dialect.twoParts && before !== 'CHARACTER' && (BODY_WORDS.test(word) || next === ':')) {
      return { at, form: 'statement' };
    }
  }
  return undefined;
}
