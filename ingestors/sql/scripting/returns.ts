// RETURN, in all its forms.

import { eitherResult } from '../analysis/contents.js';
import { merge } from '../analysis/flow.js';
import type { Relation } from '../analysis/relation.js';
import type { Token } from '../syntax/tokens.js';
import { inside, isName, unwrapped, wordAt } from '../syntax/words.js';
import { rowsOfCursor } from './cursors.js';
import { currentRow } from './invocation.js';
import type { Routine } from './routines.js';
import { DONE, type Handler, type Runner } from './runner.js';
import { valueFrom } from './values.js';

function returnedBy(tokens: Token[], routine: Routine | undefined, runner: Runner): Relation | undefined {
  const [first, value] = [wordAt(tokens, 0), unwrapped(tokens)];
  if (tokens.length === 0) return undefined;
  if (first === 'QUERY') return runner.query(tokens.slice(1));
  if (first === 'NEXT') {
    return tokens.length > 1 ? valueFrom(tokens.slice(1), runner) : routine && currentRow(routine, runner);
  }
  if (first === 'TABLE' && wordAt(tokens, 1) === '(') {
    return rowsOfCursor(inside(tokens, 1).filter(isName).slice(-1), runner);
  }
  return /^(?:SELECT|WITH|FROM)$/.test(wordAt(value, 0)) ? runner.query(value) : valueFrom(tokens, runner);
}

export const followReturn: Handler = (statement, runner) => {
  if (!statement.outline.startsWith('RETURN ')) return undefined;
  const frame = runner.frames.at(-1);
  const rows = returnedBy(statement.tokens.slice(1), frame?.routine, runner);
  if (!frame) return DONE;
  const { state, context } = runner.analysis;
  if (rows) frame.returned = eitherResult(frame.returned, { items: rows.items, rows: merge([rows.rows, context]) });
  frame.leftEarly ||= !/^RETURN (?:NEXT|QUERY) /.test(statement.outline) && !isLast(statement, frame.routine);
  state.get(frame.returns);
  state.set(frame.returns, undefined);
  return DONE;
};

function isLast(statement: object, routine: Routine | undefined): boolean {
  let last = routine?.body?.at(-1);
  while (last?.block) last = last.block.clauses.findLast(({ role }) => role === 'plain')?.body.at(-1);
  return last === statement;
}
