// Follows OPEN and FETCH of cursors.

import { isSingle } from '../analysis/contents.js';
import type { Relation } from '../analysis/relation.js';
import { unknownRelation } from '../analysis/tables.js';
import { splitAtCommas, type Token } from '../syntax/tokens.js';
import { inside, joined, outermost, wordAt } from '../syntax/words.js';
import { sidesOf } from './assignments.js';
import { DONE, type Handler, type Runner } from './runner.js';
import { assignRow, placesIn, valueFrom } from './values.js';

/** Renames the bind parameters `?` and `:1` to `_headwater_1` and so on, so that they can be read as variables. */
export function withBoundNames(tokens: readonly Token[]): Token[] {
  let count = 0;
  return tokens.flatMap((token, at) => {
    const isNumbered = token.type === 'NUMBER' && wordAt(tokens, at - 1) === ':' && !/^\s/.test(token.source);
    const isColon = token.word === ':' && tokens[at + 1]?.type === 'NUMBER';
    if (isColon && /^[\s(,=]/.test(token.source + wordAt(tokens, at - 1))) return [];
    if (token.word === '?' && token.type !== 'UNREADABLE') return joined(boundName(++count));
    return isNumbered ? joined(boundName(Number(token.text))) : token;
  });
}

export function boundName(position: number): string {
  return `_headwater_${position}`;
}

/** The rows of a cursor or a RESULTSET. `tokens` are its name and any arguments. */
export function rowsOfCursor(tokens: Token[], runner: Runner, opens: boolean = false): Relation {
  const { variables, state, dialect } = runner.analysis;
  const name = tokens[0]?.text ?? '';
  const variable = variables.find(name);
  const contents = variable && state.get(variable);
  if (contents && !isSingle(contents) && !(opens && variable.cursor)) return contents;
  if (!variable?.cursor) {
    runner.fail('UNSUPPORTED', 'reads a cursor that is opened elsewhere');
    return unknownRelation('a cursor');
  }
  const { parameters, query } = variable.cursor;
  if (query.length === 1) return rowsOfCursor(variables.find(query[0]?.text ?? '')?.cursor ? [] : query, runner);
  const list = tokens.findIndex(({ word }) => word === '(');
  const args = (list < 0 ? [] : splitAtCommas(inside(tokens, list))).map((arg, at) => {
    const named = sidesOf(arg, /^(?::=|=>)$/);
    return [named?.[0][0]?.text ?? parameters[at] ?? boundName(at + 1), valueFrom(named?.[1] ?? arg, runner)] as const;
  });
  return variables.inBlock(() => {
    for (const [parameter, value] of args) variables.declare(parameter, { contents: value });
    return runner.query(dialect.name === 'snowflake' ? withBoundNames(query) : query);
  });
}

export const followCursor: Handler = ({ tokens, outline }, runner) => {
  const { analysis } = runner;
  if (/^OPEN (?!(?:SYMMETRIC|MASTER) KEY )/.test(outline)) {
    const named = tokens.slice(wordAt(tokens, 1) === 'GLOBAL' ? 2 : 1);
    const query = outermost(named, /^FOR$/);
    const rows = query < named.length ? runner.query(named.slice(query + 1)) : rowsOfCursor(named, runner, true);
    analysis.state.set(analysis.variables.named(named[0]?.text ?? ''), { ...rows, byPosition: true });
    return DONE;
  }
  if (outline.startsWith('OPEN ')) return DONE;
  if (!outline.startsWith('FETCH ')) return undefined;
  const into = outermost(tokens, /^INTO$/);
  const rows = rowsOfCursor(tokens.slice(into - 1, into), runner);
  if (into < tokens.length) assignRow(placesIn(tokens.slice(into + 1)), rows, analysis);
  return DONE;
};
