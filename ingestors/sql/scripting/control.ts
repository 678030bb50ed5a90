// Blocks, branches and loops, and the statements that leave them.

import { single, valueOf } from '../analysis/contents.js';
import { merge } from '../analysis/flow.js';
import { flowOf, type Relation, reshaped } from '../analysis/relation.js';
import { isLabel } from '../splitting/tsql.js';
import { isTsql } from '../syntax/dialects.js';
import { splitAtCommas, type Token } from '../syntax/tokens.js';
import {
  type Block,
  type Clause,
  joined,
  leavesOf,
  outermost,
  type Statement,
  unwrapped,
  wordAt,
} from '../syntax/words.js';
import { rowsOfCursor } from './cursors.js';
import { DONE, type Handler, type Runner } from './runner.js';
import { assign, assignRow, conditionFrom, placesIn, valueFrom } from './values.js';

const QUERY_WORDS = /^(?:SELECT|WITH|VALUES|TABLE|INSERT|UPDATE|DELETE|MERGE|EXECUTE|FROM)$/;

function unlabelled({ tokens }: Statement): Token[] {
  return tokens.slice(wordAt(tokens, 0) === '<<' ? 3 : isLabel(tokens, 0) ? 2 : 0);
}

/** The condition of a branch or loop. T-SQL's `UPDATE(column)` reads no value, so it is replaced by a constant. */
function conditionOf(head: Statement): Token[] {
  const tokens = unlabelled(head);
  const start = tokens.findIndex(({ word }) => !/^(?:ELSE|ELSE?IF|IF|CASE|WHEN|WHILE|UNTIL|LOOP|REPEAT)$/.test(word));
  if (start < 0) return [];
  const condition = tokens.slice(start, /^(?:THEN|LOOP|DO)$/.test(wordAt(tokens, tokens.length - 1)) ? -1 : undefined);
  const when = outermost(condition, /^WHEN$/);
  return condition.flatMap((token, at) => {
    if (token.word === 'UPDATE') return joined('0 = COL_LENGTH');
    if (wordAt(condition, at - 2) === 'UPDATE') return joined('0');
    return at === when ? joined(',') : token;
  });
}

function decide(head: Statement, runner: Runner): void {
  runner.analysis.dependOn(conditionFrom(conditionOf(head), runner));
}

export function followAll(statements: readonly Statement[], runner: Runner): void {
  for (const statement of statements) runner.follow(statement);
}

/** A GOTO may skip or repeat any statement, so a body that has one is run as a loop that overwrites nothing. */
export function followBody(statements: readonly Statement[], runner: Runner): void {
  const { state, dialect } = runner.analysis;
  if (!isTsql(dialect) || !leavesOf(statements).some(({ outline }) => outline.startsWith('GOTO '))) {
    return followAll(statements, runner);
  }
  const before = state.keepsAll;
  state.keepsAll = true;
  state.loop(() => followAll(statements, runner));
  state.keepsAll = before;
}

/** Reads the head of a FOR or FOREACH, and returns a function that sets the loop's variables for one round. */
function iterationOf(tokens: Token[], runner: Runner): () => void {
  const { analysis } = runner;
  const turn = outermost(tokens, /^(?:IN|AS)$/);
  const places = placesIn(tokens.slice(1, Math.min(turn, outermost(tokens, /^SLICE$/))));
  const source = tokens.slice(turn + (/^(?:REVERSE|ARRAY)$/.test(wordAt(tokens, turn + 1)) ? 2 : 1), -1);
  const [query, variable] = [unwrapped(source), analysis.variables.find(source[0]?.text ?? '')];
  const isQuery =
    QUERY_WORDS.test(query.find(({ word }) => word !== '(')?.word ?? '') &&
    !source.some(({ word }, at) => word === '.' && wordAt(source, at + 1) === '.');
  let rows: Relation | undefined;
  if (wordAt(tokens, 0) === 'FOR' && isQuery) rows = runner.query(query);
  else if (variable?.cursor || variable?.contents?.byPosition) rows = rowsOfCursor(source, runner, source.length > 1);
  if (rows) {
    const row = rows;
    analysis.dependOn(row.rows);
    for (const { name } of places) if (!analysis.variables.has(name)) analysis.variables.declare(name, { kind: 'row' });
    return () => assignRow(places, row, analysis);
  }
  // Any other loop goes over an array, or between the bounds of a counter.
  const isArray = wordAt(tokens, 0) === 'FOREACH';
  const bounds = source.flatMap((token, at) =>
    /^(?:TO|BY)$/.test(token.word) || (token.word === '.' && wordAt(source, at + 1) === '.')
      ? joined(',')
      : token.word === '.' && wordAt(source, at - 1) === '.'
        ? []
        : token,
  );
  const values = (isArray ? [source] : splitAtCommas(bounds)).map((each) => valueFrom(each, runner));
  const element = isArray && values[0] ? valueOf(values[0]) : { flow: flowOf(values.flatMap(({ items }) => items)) };
  const contents = single(reshaped(element), merge(values.map((value) => value.rows)));
  if (!isArray) analysis.variables.declare(places[0]?.name ?? '');
  return () => places.forEach((each) => assign(each, contents, analysis));
}

function followLoop([{ head, body }, until]: readonly [Clause, ...Clause[]], runner: Runner): void {
  const tokens = unlabelled(head);
  const next = /^FOR(?:EACH)?$/.test(wordAt(tokens, 0)) ? iterationOf(tokens, runner) : () => decide(head, runner);
  const { state, variables, dialect } = runner.analysis;
  state.loop(() => {
    next();
    if (until) decide(until.head, runner);
    // Variables declared in the body end with each round. Otherwise each round would add one, and the loop never end.
    if (isTsql(dialect)) followAll(body, runner);
    else variables.inBlock(() => followAll(body, runner));
  });
}

/** A handler may start after any statement of its block, and a block with a label may be left at any. */
function followScope(clauses: readonly Clause[], runner: Runner): void {
  const isHandler = ({ block }: Statement): boolean => block?.clauses[0]?.role === 'handler';
  const handlers = clauses.filter(({ role }) => role === 'handler');
  const plain = clauses.filter(({ role }) => role === 'plain');
  const statements = plain.flatMap(({ body }) => body);
  const handlerBodies = [...handlers.map(({ body }) => body), ...statements.filter(isHandler).map((each) => [each])];
  const others = statements.filter((statement) => !isHandler(statement));
  const work = (): void => followAll(others, runner);
  const isLabelled = plain.some(({ head }) => unlabelled(head).length < head.tokens.length);
  if (handlerBodies.length === 0 && !isLabelled) return work();
  runner.analysis.state.interruptible(work);
  runner.analysis.state.branches(handlerBodies.map((body) => () => followAll(body, runner)));
}

export function followBlock({ clauses }: Block, runner: Runner): void {
  const { analysis } = runner;
  const [first, ...others] = clauses;
  const work = (): void => {
    if (first?.head.tokens[0]?.word === '<<') analysis.variables.declare(`<<${first.head.tokens[1]?.text}`);
    if (first?.role === 'loop') return followLoop([first, ...others], runner);
    if (first?.role === 'handler') return followAll(first.body, runner);
    if (first?.role !== 'branch') return followScope(clauses, runner);
    analysis.state.branches(
      clauses.map(({ head, body }) => () => {
        decide(head, runner);
        followAll(body, runner);
      }),
    );
  };
  if (isTsql(analysis.dialect)) work();
  else analysis.variables.inBlock(work);
}

/** Loops and labelled blocks already allow for being left at any statement. */
export const followJump: Handler = ({ tokens, outline }, runner) => {
  if (!/^(?:EXIT|CONTINUE|LEAVE|ITERATE|BREAK|GOTO|\S+ :(?= $)) /.test(outline)) return undefined;
  // A GOTO changes how later statements are read, so they are made to depend on it as on a setting.
  const { state, settings } = runner.analysis;
  if (outline.startsWith('GOTO ')) state.set(settings, state.get(settings));
  conditionFrom(tokens.slice(outermost(tokens, /^WHEN$/) + 1), runner);
  return DONE;
};
