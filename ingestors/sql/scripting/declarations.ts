// DECLARE and LET, of variables, tables and cursors.
import type { Analysis } from '../analysis/analysis.js';
import { anyColumns, type Contents, EMPTY } from '../analysis/contents.js';
import { NOTHING } from '../analysis/flow.js';
import type { Variable } from '../analysis/variables.js';
import { isTsql } from '../syntax/dialects.js';
import { splitAtCommas, type Token } from '../syntax/tokens.js';
import { inside, nameEnd, nameFrom, outermost, unwrapped, wordAt } from '../syntax/words.js';
import { columnsIn, emptyTable, fieldsOfType, generate } from './columns.js';
import { DONE, type Handler, type Runner } from './runner.js';
import { assign, valueFrom } from './values.js';

/** Tells from a declared type whether a variable is a row, a table or a RESULTSET, and which fields it has. */
export function variableOf(type: readonly Token[], analysis: Analysis): Variable {
  const words = type.map(({ word }) => word);
  if (words[0] === 'RESULTSET') return { kind: 'result' };
  if (words.at(-1) === 'READONLY' || words[0] === 'TABLE') return { kind: 'table' };
  if (words[0] === 'RECORD') return { kind: 'row' };
  const isRow = words.includes('ROWTYPE');
  const isName = isRow || (type.length > 0 && nameEnd(type, 0) === type.length);
  const fields = isName ? fieldsOfType(nameFrom(type, 0), analysis, isRow) : undefined;
  // T-SQL has no row types, so a type with columns or a schema is a table type.
  if (isTsql(analysis.dialect)) return fields || (isName && type.length > 1) ? { kind: 'table', fields } : {};
  return isRow || (fields && analysis.dialect.oneDatabase) ? { kind: 'row', fields } : {};
}

/** The contents of a variable before anything is assigned to it. */
export function unset({ kind, fields }: Variable): Contents {
  if (fields) return emptyTable(fields);
  return kind === 'table' ? anyColumns(NOTHING) : EMPTY;
}

/** A variable of T-SQL lasts for the whole batch, so a DECLARE in a loop or a branch may meet it again. */
function declare(name: string, fresh: Variable, analysis: Analysis, contents: Contents = unset(fresh)): Variable {
  const { variables, state, dialect } = analysis;
  const old = isTsql(dialect) && !state.isCertain ? variables.findOwn(name) : undefined;
  const variable = old ? Object.assign(old, fresh) : variables.declare(name, fresh);
  if (old) state.add(variable, contents);
  else state.set(variable, contents);
  return variable;
}

/** The value to assign to a variable. For a RESULTSET, that is the rows of a statement in parentheses. */
export function valueFor(variable: Variable | undefined, tokens: Token[], runner: Runner): Contents {
  const inner = unwrapped(tokens);
  const isStatement =
    inner !== tokens && /^(?:EXECUTE|CALL|INSERT|UPDATE|DELETE|MERGE|CREATE|SHOW)$/.test(wordAt(inner, 0));
  if (!isStatement && (variable?.kind !== 'result' || inner === tokens)) return valueFrom(tokens, runner);
  return { ...runner.query(inner), byPosition: true };
}

/** `name CURSOR [(parameters)] [options] FOR query`, with Oracle's order of the first two words too. */
export function declareCursor(tokens: Token[], runner: Runner): boolean {
  const [keyword, start] = [outermost(tokens, /^CURSOR$/), outermost(tokens, /^(?:FOR|IS)$/)];
  if (keyword >= start || start === tokens.length) return false;
  const list = tokens.findIndex(({ word }, at) => at < start && word === '(');
  const parameters = list < 0 ? [] : splitAtCommas(inside(tokens, list)).map(([first]) => first?.text ?? '');
  const query = tokens.slice(start + 1, outermost(tokens, /^FOR$/, start + 1));
  const { analysis } = runner;
  const variable = declare(tokens[keyword === 0 ? 1 : 0]?.text ?? '', { cursor: { parameters, query } }, analysis);
  // The query is read now in T-SQL, which binds its variables here, and outside a block, where PostgreSQL opens it.
  if (isTsql(analysis.dialect) || !analysis.variables.isInBlock) {
    analysis.state.set(variable, { ...runner.query(query), byPosition: true });
    variable.cursor = undefined;
  }
  return true;
}

/** `name [, name …] [type] [:= value]`. */
function declareOne(tokens: Token[], runner: Runner): void {
  const { analysis } = runner;
  const name = tokens[0]?.text ?? '';
  if (wordAt(tokens, 1) === 'ALIAS') {
    return void analysis.variables.declare(name, analysis.variables.named(tokens.at(-1)?.text ?? ''));
  }
  let start = 1;
  while (wordAt(tokens, start) === ',') start += 2;
  const names = tokens.slice(0, start).filter((_, at) => at % 2 === 0);
  if (/^(?:AS|CONSTANT)$/.test(wordAt(tokens, start))) start++;
  if (wordAt(tokens, start) === 'TABLE') return declareTable(tokens[0] as Token, inside(tokens, start + 1), runner);
  const assigned = outermost(tokens, /^(?:DEFAULT|=|:=)$/, start);
  const type = variableOf(tokens.slice(start, assigned), analysis);
  const value = assigned < tokens.length ? valueFor(type, tokens.slice(assigned + 1), runner) : undefined;
  for (const { text } of names) {
    declare(text, { ...type, needsColon: analysis.dialect.name === 'snowflake' }, analysis);
    if (value) assign({ name: text }, value, analysis);
  }
}

export function declareTable(name: Token, list: readonly Token[], runner: Runner): void {
  const columns = columnsIn(list, runner.analysis);
  const automatic = columns.filter(({ isAutomatic }) => isAutomatic).map((column) => column.name);
  const empty = emptyTable(columns.map((column) => column.name));
  const variable = declare(name.text, { kind: 'table', automatic }, runner.analysis, empty);
  generate([name], columns, variable, runner);
}

export const followDeclaration: Handler = ({ tokens, outline, declares }, runner) => {
  const verb = declares ? '' : /^(?:DECLARE (?:OR REPLACE )?(?:VARIABLE |VAR )?|LET )/.exec(outline)?.[0];
  if (verb === undefined) return undefined;
  const rest = tokens.slice(verb.split(' ').length - 1 + Number(declares === true && wordAt(tokens, 0) === 'DECLARE'));
  if (rest.length === 0 || /^(?:EXCEPTION|CONDITION)$/.test(wordAt(rest, 1)) || declareCursor(rest, runner)) {
    return DONE;
  }
  for (const each of isTsql(runner.analysis.dialect) ? splitAtCommas(rest) : [rest]) {
    if (each.length > 0) declareOne(each, runner);
  }
  return DONE;
};
