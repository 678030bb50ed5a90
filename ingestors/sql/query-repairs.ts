// Repairs of the syntax of queries. `repairs.ts` applies them.
import type { Dialect } from './dialects.js';
import { closing, madeUp, outlineOf, type Token } from './tokens.js';

/** It is applied to a statement that has any of the words. */
export type Repair = [words: string[], repair: (tokens: Token[], dialect: Dialect) => Token[]];

export const STAR_FILTER = '_headwater_name';

const HAS_JSON_ARROW =
  /^(?:postgresql|cockroachdb|materialize|risingwave|redshift|mysql|tidb|singlestore|sqlite|duckdb|generic)$/;
const TAKES_LAMBDA =
  /(?:^|_)(?:TRANSFORM|APPLY|FILTER|REDUCE|COLUMNS|EXISTS|FORALL|AGGREGATE|MATCH|SORT|WITH|KEYS|VALUES)$/;
/** The parser takes a chain of some 500 operators. */
const LONGEST_CHAIN = 100;

export const queryRepairs: Repair[] = [
  [['->'], jsonArrows],
  [['ILIKE', 'LIKE', 'SIMILAR'], filteredStars],
  [['LATERAL'], withoutLateral],
  [['USING'], withoutJoinAliases],
  [['UNION'], shortChains],
];

/** The parser takes `f(doc -> 'key')` for a lambda. `->>` has the same lineage, and cannot be one. */
function jsonArrows(tokens: Token[], { name }: Dialect): Token[] {
  if (!HAS_JSON_ARROW.test(name)) return tokens;
  const hasLambdas = name === 'duckdb' || name === 'generic';
  const calls: string[] = [];
  return tokens.map((token, at) => {
    if (token.word === '(') calls.push(tokens[at - 1]?.word ?? '');
    else if (token.word === ')') calls.pop();
    if (token.word !== '->') return token;
    const isLambda = hasLambdas && TAKES_LAMBDA.test(calls.at(-1) ?? '') && !isJsonOperand(tokens, at, calls.at(-1));
    return isLambda ? token : { ...token, source: `${token.source}>`, shown: token.source };
  });
}

/** Inside a function that takes a lambda, an arrow is the lambda's own only if it follows that argument's start. */
function isJsonOperand(tokens: readonly Token[], arrow: number, call: string | undefined): boolean {
  if (tokens[arrow - 1]?.word === ')') return tokens[arrow + 1]?.word === "'";
  const before = tokens[arrow - 2]?.word;
  return before === '(' ? tokens[arrow + 1]?.word === "'" && call !== 'COLUMNS' : before !== ',';
}

/** The parser has no `* ILIKE 'a%'`, so the test is passed as one of the star's replacements. `stars.ts` takes it out. */
function filteredStars(tokens: Token[]): Token[] {
  const result: Token[] = [];
  for (let at = 0; at < tokens.length; at++) {
    result.push(tokens[at] as Token);
    if (tokens[at]?.word !== '*') continue;
    const length = /^(?:NOT )?(?:I?LIKE|SIMILAR TO) '/
      .exec(outlineOf(tokens.slice(at + 1, at + 5)))?.[0]
      .split(' ').length;
    if (length === undefined) continue;
    const joinsOthers = tokens[at + length + 1]?.word === 'REPLACE' && tokens[at + length + 2]?.word === '(';
    result.push(...madeUp(`REPLACE ( ${STAR_FILTER}`), ...tokens.slice(at + 1, at + length + 1));
    result.push(...madeUp(`AS ${STAR_FILTER} ${joinsOthers ? ',' : ')'}`));
    at += length + (joinsOthers ? 2 : 0);
  }
  return result;
}

/** A function in FROM is lateral anyway, and the parser knows more forms of it without the word. */
function withoutLateral(tokens: Token[]): Token[] {
  return tokens.filter(({ word }, at) => word !== 'LATERAL' || /^(?:\(|VIEW)$/.test(tokens[at + 1]?.word ?? ''));
}

/** The name in `USING (a) AS j` is seldom used, and then gives a gap. */
function withoutJoinAliases(tokens: Token[]): Token[] {
  const aliases = tokens.flatMap(({ word }, at) => {
    if (word !== 'USING' || tokens[at + 1]?.word !== '(' || tokens[0]?.word === 'MERGE') return [];
    const end = closing(tokens, at + 1);
    const isNames = tokens.slice(at + 2, end).every((token, index) => (token.word === ',') === (index % 2 === 1));
    return isNames && tokens[end + 1]?.word === 'AS' && tokens[end + 2]?.type === 'VAR' ? [end + 1, end + 2] : [];
  });
  return tokens.filter((_, at) => !aliases.includes(at));
}

/** Puts the operands of a very long UNION in parentheses, a hundred at a time. */
function shortChains(tokens: Token[]): Token[] {
  const [opens, closes] = [new Set<number>(), new Set<number>()];
  const chains: { start?: number; length: number }[] = [{ length: 0 }];
  tokens.forEach(({ word }, at) => {
    const chain = chains.at(-1) as (typeof chains)[number];
    if (word === '(') chains.push({ length: 0 });
    else if (word === ')' && chains.length > 1) chains.pop();
    else if (word === 'SELECT') chain.start ??= at;
    else if (word === 'INTERSECT' || (word === 'EXCEPT' && tokens[at - 1]?.word !== '*')) chain.length = -Infinity;
    else if (word === 'UNION' && chain.start !== undefined && ++chain.length === LONGEST_CHAIN) {
      opens.add(chain.start);
      closes.add(at);
      chains[chains.length - 1] = { length: 0 };
    }
  });
  if (opens.size === 0) return tokens;
  return tokens.flatMap((token, at) =>
    opens.has(at) || closes.has(at) ? [...madeUp(opens.has(at) ? '(' : ')'), token] : token,
  );
}
