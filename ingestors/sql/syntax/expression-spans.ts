// Where each expression of a statement begins and ends among its tokens. The parser's tree does not say.
import { closing, type Token } from './tokens.js';

/** An item of a select list, of SET or of VALUES, or a whole condition. */
export interface ExpressionSpan {
  start: number;
  /** Past its last token. */
  end: number;
  isCondition: boolean;
  parent?: ExpressionSpan;
}

/** The expression that is open at one depth of brackets. */
interface Level {
  open?: ExpressionSpan;
  cases: number;
  /** VALUES has begun here, so each pair of parentheses is a row. */
  hasRows?: boolean;
}

const CONDITIONS = new Set(['WHERE', 'PREWHERE', 'HAVING', 'QUALIFY', 'ON']);
const ENDS_ANY = new Set(['FROM', 'INTO', 'UNION', 'INTERSECT', 'EXCEPT', 'MINUS', 'WHEN']);
const ENDS_CONDITION = /^(?:,|JOIN|INNER|LEFT|RIGHT|FULL|CROSS|OUTER|NATURAL|LIMIT|OFFSET|FETCH|WINDOW|FOR|OPTION|DO)$/;
const SELECT_OPTION = /^(?:DISTINCT|ALL|PERCENT|TIES)$/;

function afterSelectOptions(tokens: readonly Token[], select: number): number {
  let at = select + 1;
  for (;;) {
    const word = tokens[at]?.word ?? '';
    if (word === 'ON' || word === 'TOP' || word === 'AS') at = closing(tokens, at + 1) + 1;
    else if (SELECT_OPTION.test(word) || (word === 'WITH' && tokens[at + 1]?.word === 'TIES')) at++;
    else return at;
  }
}

function ends(tokens: readonly Token[], at: number, { isCondition }: ExpressionSpan): boolean {
  const [before, word = '', after] = [tokens[at - 1]?.word, tokens[at]?.word, tokens[at + 1]?.word];
  if (word === 'FROM') return before !== 'DISTINCT';
  if (word === 'EXCEPT') return before !== '*';
  return ENDS_ANY.has(word) || after === 'BY' || (isCondition && after !== '(' && ENDS_CONDITION.test(word));
}

/** For each token, the innermost expression that it is part of. */
export function spansOf(tokens: readonly Token[]): (ExpressionSpan | undefined)[] {
  const outer: Level[] = [];
  let level: Level = { cases: 0 };
  let around: ExpressionSpan | undefined;
  const close = (end: number): void => {
    if (!level.open) return;
    level.open.end = end;
    [around, level.open] = [level.open.parent, undefined];
  };
  const begin = (at: number, start: number, isCondition: boolean): void => {
    close(at);
    around = level.open = { start, end: tokens.length, isCondition, parent: around };
  };
  return tokens.map(({ word }, at) => {
    const before = tokens[at - 1]?.word;
    const inside = around;
    if (word === '(' || word === '[' || word === '{') {
      const isRow = word === '(' && (before === 'VALUES' || (before === ',' && level.hasRows && !level.open));
      level.hasRows ||= isRow;
      outer.push(level);
      level = { cases: 0 };
      if (isRow || (before === 'REPLACE' && /^[*)]$/.test(tokens[at - 2]?.word ?? ''))) begin(at, at + 1, false);
    } else if (word === ')' || word === ']' || word === '}') {
      close(at);
      level = outer.pop() ?? level;
    } else if (before === '.' || (before === 'AS' && word !== 'SELECT') || at < (level.open?.start ?? 0)) return inside;
    else if (word === 'CASE') level.cases++;
    else if (level.cases > 0) level.cases -= Number(word === 'END');
    else if (word === 'SELECT') begin(at, afterSelectOptions(tokens, at), false);
    else if (word === 'RETURNING' || (word === 'SET' && before !== 'CHARACTER')) begin(at, at + 1, false);
    else if (CONDITIONS.has(word)) begin(at, at + 1, true);
    else if (level.open && ends(tokens, at, level.open)) close(at);
    else if (word === ',' && level.open) begin(at, at + 1, false);
    return inside;
  });
}
