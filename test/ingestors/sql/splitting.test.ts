// The splitter and the reader of blocks are written by hand, so they are given any words in any order.
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { statementsIn, statementsOf } from '../../../ingestors/sql/splitting/index.js';
import { goLength } from '../../../ingestors/sql/splitting/tsql.js';
import { type Dialect, dialectNamed } from '../../../ingestors/sql/syntax/dialects.js';
import { type Token, tokensOf } from '../../../ingestors/sql/syntax/tokens.js';
import { leavesOf, type Statement } from '../../../ingestors/sql/syntax/words.js';
import { asFiles, asRun } from './script-support.js';

const PIECES =
  `; ; ; ; ( ) , . = := : << >> v @v r 1 'z' begin begin end end if then else elsif case when loop while for in do repeat until
  declare let cursor exception handler try catch return open fetch into exec execute call set select from as table with output returning goto
  create+procedure+p() create+function+f(v+int) create+trigger+t+on+mart.a create+rule+r create+task+k $$begin+v:=f(v);+end$$ f(v) p()
  alter+table+mart.a rename+to swap+with insert+into+mart.a select+email+from+raw.users update+mart.b+set+x=v`
    .split(/\s+/)
    .map((piece) => piece.replaceAll('+', ' '));
const dialects = fc.constantFrom('postgres', 'tsql', 'snowflake', 'bigquery', 'mysql', 'oracle');
const soups = fc.array(fc.constantFrom(...PIECES), { maxLength: 40, size: 'max' });
const runs = (numRuns: number) => ({
  seed: Number(process.env.HEADWATER_FUZZ_SEED ?? 1),
  numRuns: numRuns * Number(process.env.HEADWATER_FUZZ_ROUNDS ?? 1),
});
const named = (name: string) => dialectNamed(name) as Dialect;

/** The tokens of a statement, as its heads, bodies and tail have them. A body in a string is that one token. */
function tokensIn({ tokens, block }: Statement): Token[] {
  if (!block || block.quoted) return tokens;
  return [...block.clauses.flatMap(({ head, body }) => [...head.tokens, ...body.flatMap(tokensIn)]), ...block.tail];
}

test('every token is in exactly one statement, in order', () => {
  const property = fc.property(dialects, soups, (name, pieces) => {
    const tokens = tokensOf(pieces.join(' '), named(name));
    const counts = ({ word }: Token) => word !== ';';
    expect(statementsIn(tokens, named(name)).flatMap(tokensIn).filter(counts)).toEqual(tokens.filter(counts));
  });
  fc.assert(property, runs(1500));
});

test('layout and comments change nothing', () => {
  const gaps = fc.array(fc.constantFrom(' ', '\n', '\r\n\t', " /* end; ' */ ", ' -- begin; \n'), {
    minLength: 40,
    maxLength: 40,
  });
  const property = fc.property(dialects, soups, gaps, (name, pieces, spaces) => {
    const outlines = (sql: string) => leavesOf(statementsOf(sql, named(name))).map(({ outline }) => outline);
    expect(outlines(pieces.map((piece, at) => piece + spaces[at]).join(''))).toEqual(outlines(pieces.join(' ')));
  });
  fc.assert(property, runs(500));
});

test('any words are followed to an answer, which still has the write before them', async () => {
  const property = fc.asyncProperty(dialects, soups, async (name, pieces) => {
    const sql = `insert into mart.c (x) select note from raw.orders; ${pieces.join(' ')}`;
    const { outputs } = asRun(sql, name);
    expect(outputs.map((output) => output.name.toLowerCase().split('.').at(-1))).toContain('c');
    await asFiles([sql], name);
  });
  await fc.assert(property, runs(250));
});

test.each([
  ['go\nselect 1', 1],
  ['go 5\nselect 1', 2],
  ['go select 1', 0],
])('%j starts with a GO of %d tokens', (sql, length) => {
  expect(goLength(tokensOf(sql, named('tsql')), 0)).toBe(length);
});
