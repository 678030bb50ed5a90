// Cuts a script into statements. Each is parsed alone, so that one that fails loses no other.

import { type Dialect, isTsql } from '../syntax/dialects.js';
import { closing, type Token, tokensOf } from '../syntax/tokens.js';
import { type Clause, isString, type Statement, statementOf, stringIn, wordAt } from '../syntax/words.js';
import { withoutMysqlClientSyntax } from './mysql.js';
import { StatementReader } from './reader.js';
import { bodyPlace, type Header, headerAt, isSql, languageIn } from './routine-headers.js';
import { withoutSqlcmd } from './tsql.js';

const MYSQL_FAMILY = /^(?:mysql|singlestore|tidb|starrocks|doris)$/;

function linesIn(text: string): number {
  return text.split('\n').length - 1;
}

/** Tokenizes the string literal at an index, and gives its tokens the line numbers that they have in the script. */
export function tokensInString(tokens: readonly Token[], at: number, dialect: Dialect): Token[] {
  const [token, text] = [tokens[at] as Token, stringIn(tokens[at] as Token)];
  const linesBefore = (tokens[at - 1]?.line ?? 1) - 1 + Math.max(0, linesIn(token.source) - linesIn(text));
  return tokensOf(text, dialect).map((each) => ({ ...each, line: each.line + linesBefore }));
}

/** Reads a statement whose body is in the string at index `at`, as in `DO $$ … $$`. */
function statementWithQuotedBody(reader: StatementReader, at: number, role: Clause['role']): Statement | undefined {
  const { tokens, dialect, at: start } = reader;
  const end = reader.end();
  if (at >= end || !isSql(languageIn(tokens.slice(start, end)))) return undefined;
  const body = new StatementReader(tokensInString(tokens, at, dialect), dialect, true, statementWithBody).all();
  const head = statementOf(reader.take(at));
  return reader.blockStatement(start, [{ role, head, body }], reader.take(end).slice(1), true);
}

function startsBatch({ tokens, at }: StatementReader): boolean {
  return /^(?:CREATE|ALTER)$/.test(wordAt(tokens, at)) && headerAt(tokens, at) !== undefined;
}

function routine(reader: StatementReader, header: Header): Statement | undefined {
  const { tokens, dialect, at: start } = reader;
  const place = bodyPlace(tokens, header, dialect);
  if (!place || place.form === 'value') return undefined;
  if (place.form === 'string') return statementWithQuotedBody(reader, place.at, 'routine');
  // The actions of a rule may be a list in parentheses.
  const isList = header.kind === 'RULE' && wordAt(tokens, place.at) === '(';
  const head = statementOf(reader.take(place.at + Number(isList)));
  const holding = (body: Statement[], tail?: Token[]): Statement =>
    reader.blockStatement(start, [{ role: 'routine', head, body }], tail);
  if (isList) {
    const actions = new StatementReader(reader.take(closing(tokens, place.at)), dialect, false, () => undefined).all();
    return holding(actions, reader.take(reader.at + 1));
  }
  if (place.form === 'section') return holding([reader.scope(reader.at, reader.at)]);
  return holding(place.form === 'batch' ? reader.list(() => startsBatch(reader)) : reader.one());
}

/** Reads a statement that has a body: the definition of a routine, or a block in a string. */
function statementWithBody(reader: StatementReader): Statement | undefined {
  const { tokens, dialect, at } = reader;
  const word = reader.word();
  if (word === 'CREATE' || (word === 'ALTER' && isTsql(dialect))) {
    const header = headerAt(tokens, at);
    return header && routine(reader, header);
  }
  if (word === 'DO' && !dialect.twoParts) {
    const string = at + (reader.word(1) === 'LANGUAGE' ? 3 : 1);
    return isString(tokens[string]) ? statementWithQuotedBody(reader, string, 'plain') : undefined;
  }
  const isBlock = word === 'EXECUTE' && reader.word(1) === 'IMMEDIATE' && tokens[at + 2]?.type === 'DOLLAR_STRING';
  return isBlock && reader.end() === at + 3 ? statementWithQuotedBody(reader, at + 2, 'plain') : undefined;
}

export function statementsIn(tokens: readonly Token[], dialect: Dialect): Statement[] {
  return new StatementReader(
    tokens,
    dialect,
    dialect.name === 'snowflake' || dialect.name === 'oracle',
    statementWithBody,
  ).all();
}

/** Removes the syntax that only the engine's command-line client reads. */
function withoutClientSyntax(sql: string, dialect: Dialect): string {
  if (MYSQL_FAMILY.test(dialect.name)) return withoutMysqlClientSyntax(sql);
  if (isTsql(dialect)) return withoutSqlcmd(sql);
  // Oracle's client runs a block when it meets a slash on a line of its own.
  return dialect.name === 'oracle' ? sql.replace(/^\/[ \t]*$/gm, ';') : sql;
}

export function statementsOf(sql: string, dialect: Dialect): Statement[] {
  return statementsIn(tokensOf(withoutClientSyntax(sql, dialect), dialect), dialect);
}

export function lineOf({ tokens }: Statement): number {
  return tokens.find(({ line }) => line > 0)?.line ?? 1;
}
