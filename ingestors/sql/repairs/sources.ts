// Repairs what the parser refuses or misreads in FROM.
import type { Dialect } from '../syntax/dialects.js';
import { closing, outlineOf, syntheticTokens, type Token } from '../syntax/tokens.js';
import type { Repair } from './repair.js';

const AFTER_TABLE =
  /^(?:[),]|WHERE|GROUP|ORDER|LIMIT|QUALIFY|WINDOW|UNION|INTERSECT|EXCEPT|ON|USING|WHEN|JOIN|INNER|LEFT|RIGHT|FULL|CROSS|(?:UN)?PIVOT)$/;

export const SOURCE_REPAIRS: Repair[] = [
  [['FINAL', 'TABLE'], keywordAliases],
  [['LATERAL'], withoutLateral],
  [['ORDINALITY'], withoutOrdinality],
  [['JSON_TO_RECORD', 'JSON_TO_RECORDSET', 'JSONB_TO_RECORD', 'JSONB_TO_RECORDSET'], namedRecords],
  [['FROM'], typedAliases],
  [['SYSTEM_TIME'], withoutTimeTravel],
  [['PIVOT', 'UNPIVOT'], pivotAsQuery],
  [['FOR'], sourceBeforeFormat],
  [['USING'], withoutJoinAliases],
];

/** The parser takes an alias such as `final` for a keyword unless it comes after AS. */
function keywordAliases(tokens: Token[], { name }: Dialect): Token[] {
  if (name === 'clickhouse') return tokens;
  return tokens.flatMap((token, at) => {
    const isAlias = (token.word === 'FINAL' || token.word === 'TABLE') && tokens[at + 1]?.word !== '(';
    if (!isAlias) return token;
    let start = at - 1;
    while (tokens[start - 1]?.word === '.') start -= 2;
    return /^(?:FROM|JOIN)$/.test(tokens[start - 1]?.word ?? '') ? [...syntheticTokens('AS'), token] : token;
  });
}

/** Drops LATERAL before a function, which is lateral anyway. The parser accepts more forms without the word. */
function withoutLateral(tokens: Token[]): Token[] {
  return tokens.filter(({ word }, at) => word !== 'LATERAL' || /^(?:\(|VIEW)$/.test(tokens[at + 1]?.word ?? ''));
}

/** Drops WITH ORDINALITY, which the parser accepts only after UNNEST. A named counter is still found by position. */
function withoutOrdinality(tokens: Token[]): Token[] {
  const unnests = new Set(tokens.flatMap(({ word }, at) => (word === 'UNNEST' ? closing(tokens, at + 1) + 1 : [])));
  const starts = (at: number): boolean =>
    tokens[at]?.word === 'WITH' && tokens[at + 1]?.word === 'ORDINALITY' && !unnests.has(at);
  return tokens.filter((_, at) => !starts(at) && !starts(at - 1));
}

/** The parser needs an alias in `f(x) AS (a int)`, so one is added. */
function namedRecords(tokens: Token[]): Token[] {
  const ends = new Set(tokens.flatMap(({ word }, at) => (/_TO_RECORD/.test(word) ? closing(tokens, at + 1) + 1 : [])));
  return tokens.flatMap((token, at) =>
    ends.has(at) && token.word === 'AS' && tokens[at + 1]?.word === '('
      ? [token, ...syntheticTokens('_record')]
      : token,
  );
}

/** Columns with types, as in `f(x) t (a int)`, are parsed only after AS. */
function typedAliases(tokens: Token[], { name }: Dialect): Token[] {
  if (name !== 'postgresql') return tokens;
  const isAlias = (at: number): boolean =>
    tokens[at - 1]?.word === ')' &&
    tokens[at]?.type === 'VAR' &&
    /^\( [\w"]+ \w/.test(outlineOf(tokens.slice(at + 1, at + 4)));
  return tokens.flatMap((token, at) =>
    isAlias(at) && !/^(?:FILTER|OVER|INCLUDE)$/.test(token.word) ? [...syntheticTokens('AS'), token] : token,
  );
}

/** Drops BigQuery's `FOR SYSTEM_TIME AS OF …`, since the parser does not find where the time ends. */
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
  return tokens.toSpliced(end, 0, ...syntheticTokens(')')).toSpliced(at, 0, ...syntheticTokens('SELECT * FROM ('));
}

/** Drops the alias in `USING (a) AS j`. Queries seldom refer to it, and one that does gets a gap. */
function withoutJoinAliases(tokens: Token[]): Token[] {
  const aliases = tokens.flatMap(({ word }, at) => {
    if (word !== 'USING' || tokens[at + 1]?.word !== '(' || tokens[0]?.word === 'MERGE') return [];
    const end = closing(tokens, at + 1);
    const isNames = tokens.slice(at + 2, end).every((token, index) => (token.word === ',') === (index % 2 === 1));
    return isNames && tokens[end + 1]?.word === 'AS' && tokens[end + 2]?.type === 'VAR' ? [end + 1, end + 2] : [];
  });
  return tokens.filter((_, at) => !aliases.includes(at));
}

/** T-SQL's `SELECT … FOR JSON` is parsed only with a FROM. */
function sourceBeforeFormat(tokens: Token[]): Token[] {
  // For each depth of parentheses, whether a SELECT there still lacks its FROM.
  const lacksFrom = [false];
  return tokens.flatMap((token, at) => {
    const { word } = token;
    if (word === '(') lacksFrom.push(false);
    else if (word === ')' && lacksFrom.length > 1) lacksFrom.pop();
    else if (/^(?:SELECT|FROM|WHERE)$/.test(word)) lacksFrom[lacksFrom.length - 1] = word === 'SELECT';
    const isFormat = word === 'FOR' && /^(?:JSON|XML)$/.test(tokens[at + 1]?.word ?? '');
    return isFormat && lacksFrom.at(-1) ? [...syntheticTokens('FROM dual'), token] : token;
  });
}
