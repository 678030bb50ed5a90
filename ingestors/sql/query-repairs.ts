// Repairs of the syntax of queries. `repairs.ts` applies them.
import { stretchesOf } from './clauses.js';
import type { Dialect } from './dialects.js';
import { closing, madeUp, outlineOf, type Token } from './tokens.js';

/** It is applied to a statement that has any of the words. */
export type Repair = [words: string[], repair: (tokens: Token[], dialect: Dialect) => Token[]];

export const STAR_SOURCE = '_headwater_source';
export const STAR_FILTER = '_headwater_name';

const HAS_JSON_ARROW =
  /^(?:postgresql|cockroachdb|materialize|risingwave|redshift|mysql|tidb|singlestore|sqlite|duckdb|generic)$/;
const TAKES_LAMBDA =
  /(?:^|_)(?:TRANSFORM|APPLY|FILTER|REDUCE|COLUMNS|EXISTS|FORALL|AGGREGATE|MATCH|SORT|WITH|KEYS|VALUES)$/;
const AFTER_TABLE =
  /^(?:[),]|WHERE|GROUP|ORDER|LIMIT|QUALIFY|WINDOW|UNION|INTERSECT|EXCEPT|ON|USING|WHEN|JOIN|INNER|LEFT|RIGHT|FULL|CROSS|(?:UN)?PIVOT)$/;
/** The parser takes a chain of some 500 operators. */
const LONGEST_CHAIN = 100;

export const queryRepairs: Repair[] = [
  [['->'], jsonArrows],
  [['*'], modifiedStars],
  [[',', '/'], withoutOddities],
  [['FINAL', 'TABLE'], keywordAliases],
  [['LATERAL'], withoutLateral],
  [['ORDINALITY'], withoutOrdinality],
  [['JSON_TO_RECORD', 'JSON_TO_RECORDSET', 'JSONB_TO_RECORD', 'JSONB_TO_RECORDSET'], namedRecords],
  [['XMLFOREST'], xmlForests],
  [['FOR'], closedComprehensions],
  [['SYSTEM_TIME'], withoutTimeTravel],
  [['PIVOT', 'UNPIVOT'], pivotAsQuery],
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

/**
 * The parser has neither `* ILIKE 'a%'` nor `f(x).* EXCEPT (a)`. So the test or the struct is passed as one of the star's
 * replacements, under a name that `stars.ts` knows.
 */
function modifiedStars(tokens: Token[]): Token[] {
  let result = tokens;
  for (let at = tokens.length - 2; at > 0; at--) {
    if (result[at]?.word !== '*') continue;
    const after = outlineOf(result.slice(at + 1, at + 5));
    const testLength = /^(?:NOT )?(?:I?LIKE|SIMILAR TO) '/.exec(after)?.[0].split(' ').length;
    const isOfValue =
      /^[)\]] \. $/.test(outlineOf(result.slice(at - 2, at))) &&
      /^(?:EXCEPT|EXCLUDE|REPLACE) \( (?!SELECT)/.test(after);
    const start = isOfValue ? stretchesOf(result)[at]?.start : undefined;
    if (testLength !== undefined) {
      const test = [
        ...madeUp(STAR_FILTER),
        ...result.slice(at + 1, at + 1 + testLength),
        ...madeUp(`AS ${STAR_FILTER}`),
      ];
      result = [...result.slice(0, at + 1), ...withReplacement(result.slice(at + 1 + testLength), test)];
    } else if (start !== undefined) {
      const source = [...result.slice(start, at - 1), ...madeUp(`AS ${STAR_SOURCE}`)];
      result = [...result.slice(0, start), ...madeUp('*'), ...withReplacement(result.slice(at + 1), source)];
    }
  }
  return result;
}

/** `tokens` are all that follow a star. */
function withReplacement(tokens: readonly Token[], replacement: readonly Token[]): Token[] {
  const at = /^(?:EXCEPT|EXCLUDE) \( (?!SELECT)/.test(outlineOf(tokens.slice(0, 3))) ? closing(tokens, 1) + 1 : 0;
  const joinsOthers = tokens[at]?.word === 'REPLACE' && tokens[at + 1]?.word === '(';
  const list = [...madeUp('REPLACE ('), ...replacement, ...madeUp(joinsOthers ? ',' : ')')];
  return [...tokens.slice(0, at), ...list, ...tokens.slice(joinsOthers ? at + 2 : at)];
}

/** DuckDB divides with `//`, and BigQuery allows a comma before `)`. */
function withoutOddities(tokens: Token[]): Token[] {
  const isOdd = ({ word }: Token, at: number): boolean =>
    (word === ',' && tokens[at + 1]?.word === ')') || (word === '/' && tokens[at - 1]?.word === '/');
  if (!tokens.some(isOdd)) return tokens;
  return tokens.map((token, at) => (isOdd(token, at) ? { ...token, source: ' ', shown: token.source } : token));
}

/** The parser takes an alias such as `final` for a keyword unless it comes after AS. */
function keywordAliases(tokens: Token[], { name }: Dialect): Token[] {
  if (name === 'clickhouse') return tokens;
  return tokens.flatMap((token, at) => {
    const isAlias = (token.word === 'FINAL' || token.word === 'TABLE') && tokens[at + 1]?.word !== '(';
    let start = at - 1;
    while (isAlias && tokens[start - 1]?.word === '.') start -= 2;
    return isAlias && /^(?:FROM|JOIN)$/.test(tokens[start - 1]?.word ?? '') ? [...madeUp('AS'), token] : token;
  });
}

/** A function in FROM is lateral anyway, and the parser knows more forms of it without the word. */
function withoutLateral(tokens: Token[]): Token[] {
  return tokens.filter(({ word }, at) => word !== 'LATERAL' || /^(?:\(|VIEW)$/.test(tokens[at + 1]?.word ?? ''));
}

/** The parser knows it only after UNNEST. A counter that the query names is still told by its place. */
function withoutOrdinality(tokens: Token[]): Token[] {
  const unnests = new Set(tokens.flatMap(({ word }, at) => (word === 'UNNEST' ? closing(tokens, at + 1) + 1 : [])));
  const starts = (at: number): boolean =>
    tokens[at]?.word === 'WITH' && tokens[at + 1]?.word === 'ORDINALITY' && !unnests.has(at);
  return tokens.filter((_, at) => !starts(at) && !starts(at - 1));
}

/** `f(x) AS (a int)` needs an alias. */
function namedRecords(tokens: Token[]): Token[] {
  const ends = new Set(tokens.flatMap(({ word }, at) => (/_TO_RECORD/.test(word) ? closing(tokens, at + 1) + 1 : [])));
  return tokens.flatMap((token, at) =>
    ends.has(at) && token.word === 'AS' && tokens[at + 1]?.word === '(' ? [token, ...madeUp('_record')] : token,
  );
}

/** The parser takes named arguments for XMLATTRIBUTES alone. */
function xmlForests(tokens: Token[]): Token[] {
  return tokens.map((token) =>
    token.word === 'XMLFOREST' ? { ...token, source: ' XMLATTRIBUTES', shown: token.source } : token,
  );
}

/** `[… FOR x IN …][1]` is parsed only with the list in parentheses. */
function closedComprehensions(tokens: Token[]): Token[] {
  const result = [...tokens];
  const open: { at: number; hasFor?: boolean }[] = [];
  tokens.forEach((token, at) => {
    if (token.word === '[') open.push({ at });
    else if (token.word === 'FOR') Object.assign(open.at(-1) ?? {}, { hasFor: true });
    const list = token.word === ']' ? open.pop() : undefined;
    const first = list?.hasFor && tokens[at + 1]?.word === '[' && tokens[list.at];
    if (!first) return;
    result[list.at] = { ...first, source: ` (${first.source}`, shown: first.source };
    result[at] = { ...token, source: `${token.source})`, shown: token.source };
  });
  return result;
}

/** The parser does not find where the time in BigQuery's `FOR SYSTEM_TIME AS OF` ends. */
function withoutTimeTravel(tokens: Token[], { name }: Dialect): Token[] {
  if (name !== 'bigquery') return tokens;
  const kept: Token[] = [];
  for (let at = 0; at < tokens.length; at++) {
    if (tokens[at]?.word === 'FOR' && tokens[at + 1]?.word === 'SYSTEM_TIME') {
      for (at += 4; at < tokens.length && !AFTER_TABLE.test(tokens[at]?.word ?? ''); ) at = closing(tokens, at) + 1;
    }
    if (at < tokens.length) kept.push(tokens[at] as Token);
  }
  return kept;
}

/** DuckDB's PIVOT statement is parsed only by itself or in FROM. */
function pivotAsQuery(tokens: Token[]): Token[] {
  const at = tokens.findIndex(({ word }) => /^(?:SELECT|FROM|WITH|(?:UN)?PIVOT)$/.test(word));
  const isStatement = tokens[at]?.word.endsWith('PIVOT') && /^(?:CREATE|INSERT)$/.test(tokens[0]?.word ?? '');
  if (!isStatement) return tokens;
  const end = tokens[at - 1]?.word === '(' ? closing(tokens, at - 1) : tokens.length;
  return [
    ...tokens.slice(0, at),
    ...madeUp('SELECT * FROM ('),
    ...tokens.slice(at, end),
    ...madeUp(')'),
    ...tokens.slice(end),
  ];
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
