import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { stripLiterals, withoutLiterals } from '../../src/model/facts/sql-literals.js';

test.each([
  ["select 'a', 'it''s', '' from t", "select '?', '?', '?' from t"],
  [String.raw`where n = 'O\'Brien' and k = 1`, "where n = '?' and k = 1"],
  [String.raw`where p = 'C:\' and n = 'Jane'`, "where p = '?' and n = '?'"],
  ["-- don't\nselect 'Jane' /* isn't */ from t", "-- don't\nselect '?' /* isn't */ from t"],
  ['select "it\'s", `o\'k` from t', 'select "it\'s", `o\'k` from t'],
  ["select $$Jane's$$, $x$a$$b$x$, $1", "select '?', '?', $1"],
  ["select '''Jane''' from t", "select '?' from t"],
  [
    'select x::varchar(255), t12345 from t where id = 4915112345 group by 1',
    'select x::varchar(255), t12345 from t where id = 0 group by 1',
  ],
  ["select 'cut off at Jan", "select '?'"],
])('%s', (sql, stripped) => {
  expect(withoutLiterals(sql)).toBe(stripped);
});

test('double quotes make a literal where the dialect says so', () => {
  expect(stripLiterals({ query: 'select "Jane"', dialect: 'bigquery' })).toEqual({
    query: "select '?'",
    dialect: 'bigquery',
  });
});

test('expressions and plans lose theirs too, and prose keeps its words', () => {
  const facet = (text, value) => ({
    description: "Jane's and Pat's",
    transformations: [{ description: `x = ${text}` }],
    task: { sql: [`select ${text}`] },
    plan: [{ class: 'org.apache.spark.sql.catalyst.expressions.Literal', value }],
  });
  expect(stripLiterals(facet("'Jane'", 'Jane'))).toEqual(facet("'?'", '?'));
});

test("a routine keeps its body, without that body's literals", () => {
  const facet = (one, other) => ({
    routines: [{ name: 'f', definition: `create function f(a text = ${one}) as $fn$ select a || ${other} $fn$` }],
  });
  expect(stripLiterals(facet('$$Jane$$', "'Pat'"))).toEqual(facet("'?'", "'?'"));
});

test('whatever a literal holds, none of it is left', () => {
  const noise = fc.string({ unit: fc.constantFrom("'", '\\', '"', '-', '/', '*', '$', '\n', ' ', '`'), maxLength: 5 });
  const quotings = [(text) => text.replaceAll("'", "''"), (text) => text.replace(/['\\]/g, '\\$&')];
  const property = fc.property(
    fc.array(fc.tuple(noise, noise), { maxLength: 4 }),
    fc.constantFrom(...quotings),
    (around, quote) => {
      const sql = `select ${around.map(([a, b]) => `'${quote(`${a}SECRET${b}`)}'`).join(', ')} from t`;
      return !withoutLiterals(sql).includes('SECRET');
    },
  );
  fc.assert(property, { seed: 6, numRuns: 3000 });
});
