// SET, `:=`, and queries that put their rows in variables.
import type { Analysis } from '../analysis/analysis.js';
import { asRow, type Contents, PLACEHOLDER } from '../analysis/contents.js';
import { isColumn, isOpen, type Relation } from '../analysis/relation.js';
import { Unsupported } from '../statements/write-builder.js';
import { isTsql } from '../syntax/dialects.js';
import { closing, splitAtCommas, type Token } from '../syntax/tokens.js';
import { commaSeparated, inside, isName, joined, nameEnd, outermost, unwrapped, wordAt } from '../syntax/words.js';
import { declareCursor, valueFor } from './declarations.js';
import { DONE, type Handler, type Runner } from './runner.js';
import { textsOf } from './string-values.js';
import { type AssignmentTarget, assign, assignRow, orAsBefore, placeOf, placesIn, valueFrom } from './values.js';

const SELECT_LIST_END = /^(?:FROM|INTO|WHERE|ORDER|GROUP|UNION|OPTION)(?:_BY)?$/;

/** Splits `a = b` or `a := b` into its two sides. For `a += b`, the value is `a + (b)`. */
export function sidesOf(tokens: Token[], operators: RegExp = /^:?=$/): [target: Token[], value: Token[]] | undefined {
  const at = outermost(tokens, operators);
  if (at === 0 || at === tokens.length) return undefined;
  const value = tokens.slice(at + 1);
  const isCompound = /^(?:[-+*/%&|^]|\|\|)$/.test(wordAt(tokens, at - 1));
  return isCompound
    ? [tokens.slice(0, at - 1), joined(tokens.slice(0, at), '(', value, ')')]
    : [tokens.slice(0, at), value];
}

function assignFrom(target: Token[], value: Token[], runner: Runner): void {
  const { analysis } = runner;
  if (wordAt(target, 0) !== '(') {
    const place = placeOf(target);
    if (wordAt(value, 0) === 'CURSOR') declareCursor([...target, ...value], runner);
    else assign(place, valueFor(analysis.variables.find(place.name), value, runner), analysis);
    return;
  }
  const [places, inner] = [placesIn(inside(target, 0)), unwrapped(value)];
  const isQuery = /^(?:SELECT|WITH)$/.test(wordAt(inner, 0));
  const relation = runner.query(isQuery ? inner : joined('SELECT', inner));
  // In BigQuery, `SET (a, b) = (SELECT AS STRUCT …)` gives one struct for all the variables.
  const isStruct = places.length > 1 && relation.items.filter(isColumn).length === 1 && !relation.items.some(isOpen);
  const row = isStruct
    ? asRow({ ...relation, items: relation.items.filter(isColumn).map((column) => ({ ...column, name: '' })) })
    : relation.items;
  const texts = isQuery ? [] : splitAtCommas(inner).map((each) => textsOf(each, analysis));
  assignRow(places, { items: row, rows: relation.rows }, analysis, texts);
}

export const followSet: Handler = ({ tokens, outline }, runner) => {
  const verb = /^SET (?:VARIABLE |VAR )?(?![=,] )/.exec(outline)?.[0];
  if (!verb) return undefined;
  const { dialect, variables } = runner.analysis;
  const isSaid = verb !== 'SET ' || /^(?:snowflake|bigquery)$/.test(dialect.name);
  const list = tokens.slice(verb.split(' ').length - 1);
  for (const item of dialect.name === 'bigquery' ? [list] : splitAtCommas(list)) {
    const [name, sides] = [item[0]?.text ?? '', sidesOf(item, /^(?::?=|TO)$/)];
    const hasQuery = item.some(({ word }) => word === 'SELECT');
    // Any other name after SET is a setting of the session.
    const isVariable =
      !name.startsWith('@@') &&
      (isSaid || hasQuery || name.startsWith('@') || (variables.has(name) && !dialect.oneDatabase));
    if (isVariable && sides) assignFrom(...sides, runner);
    // T-SQL changes a part of an XML value by a method.
    else if (isVariable && wordAt(item, 1) === '.') {
      assign({ name, isPart: true }, valueFrom(item, runner), runner.analysis);
    } else if (hasQuery) throw new Unsupported();
  }
  return DONE;
};

export const followAssignment: Handler = ({ tokens }, runner) => {
  const start = /^[:$]$/.test(wordAt(tokens, 0)) ? 1 : 0;
  let end = nameEnd(tokens, start);
  if (wordAt(tokens, end) === '[') end = outermost(tokens, /^:?=$/, end);
  const operator = wordAt(tokens, end);
  if (operator !== ':=' && !(operator === '=' && runner.analysis.variables.has(tokens[start]?.text ?? ''))) {
    return undefined;
  }
  assignFrom(tokens.slice(0, end), tokens.slice(end + 1), runner);
  return DONE;
};

/** Whether SELECT INTO fills variables. Otherwise it creates a table. */
function isIntoVariables(tokens: Token[], into: number, { variables, dialect }: Analysis): boolean {
  if (/^(?:[:@]|STRICT$)/.test(wordAt(tokens, into + 1))) return true;
  const name = tokens.slice(into + 1, nameEnd(tokens, into + 1));
  return variables.isInBlock && !isTsql(dialect) && name.some(({ text }) => variables.has(text));
}

/** Removes the INTO clause at index `into`, and returns its variables and the remaining tokens. */
export function cutInto(tokens: Token[], into: number): { places: AssignmentTarget[]; rest: Token[] } | undefined {
  if (into >= tokens.length) return undefined;
  const start = into + (wordAt(tokens, into + 1) === 'STRICT' ? 2 : 1);
  let end = start - 1;
  do end = nameEnd(tokens, end + (wordAt(tokens, end + 1) === ':' ? 2 : 1));
  while (wordAt(tokens, end) === ',');
  return { places: placesIn(tokens.slice(start, end)), rest: joined(tokens.slice(0, into), tokens.slice(end)) };
}

/** Where the select list of a statement starts and ends. */
function selectList(tokens: Token[]): [start: number, end: number] {
  let start = outermost(tokens, /^SELECT$/) + 1;
  if (/^(?:DISTINCT|ALL)$/.test(wordAt(tokens, start))) start++;
  if (wordAt(tokens, start) === 'TOP') {
    start = wordAt(tokens, start + 1) === '(' ? closing(tokens, start + 1) + 1 : start + 2;
  }
  while (/^(?:PERCENT|WITH|TIES)$/.test(wordAt(tokens, start))) start++;
  return [start, outermost(tokens, SELECT_LIST_END, start)];
}

function selectInto(places: AssignmentTarget[], query: Token[], runner: Runner): void {
  const { analysis } = runner;
  const [start, end] = selectList(query);
  const hasRows = end < query.length;
  // `SELECT @s = @s + name FROM t` appends once for each row, so the string gets an unknown ending.
  const texts = splitAtCommas(query.slice(start, end)).map((item): Contents['texts'] =>
    textsOf(item, analysis).map((text) =>
      hasRows && !text.includes(PLACEHOLDER) && item.some((token) => isName(token)) ? `${text} ${PLACEHOLDER}` : text,
    ),
  );
  const relation: Relation = runner.query(query);
  const work = (): void => assignRow(places, relation, analysis, texts);
  if (hasRows && (isTsql(analysis.dialect) || analysis.dialect.twoParts)) orAsBefore(places, analysis, work);
  else work();
}

export const followSelectInto: Handler = ({ tokens, outline }, runner) => {
  if (!/^(?:SELECT|WITH|\() /.test(outline) || !/ (?:INTO|@\S+ (?:\S )?=) /.test(outline)) return undefined;
  const verb = wordAt(tokens, outermost(tokens, /^(?:SELECT|INSERT|UPDATE|DELETE|MERGE)$/));
  if (verb !== 'SELECT' && !outline.startsWith('( ')) return undefined;
  const at = outermost(tokens, /^INTO$/);
  const into = isIntoVariables(tokens, at, runner.analysis) ? cutInto(tokens, at) : undefined;
  if (into) {
    selectInto(into.places, into.rest, runner);
    return DONE;
  }
  const [start, end] = selectList(tokens);
  const sides = splitAtCommas(tokens.slice(start, end)).map((item) =>
    wordAt(item, 0).startsWith('@') ? sidesOf(item) : undefined,
  );
  if (!isTsql(runner.analysis.dialect) || !sides.every((each) => each !== undefined)) return undefined;
  const query = joined(tokens.slice(0, start), commaSeparated(sides.map(([, value]) => value)), tokens.slice(end));
  const places = sides.map(([target]) => placeOf(target));
  selectInto(places, query, runner);
  return DONE;
};
