// Fuzzes what is read from a query's words by hand: the repairs, the bounds of expressions, and the recovery from errors.
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { analyse } from '../../../ingestors/sql/analyse.js';
import { dialectNamed } from '../../../ingestors/sql/syntax/dialects.js';
import { tokensOf } from '../../../ingestors/sql/syntax/tokens.js';
import { queries } from '../../interop/markers/queries.js';
import { random } from '../../properties/random.js';
import { lineageOf, table, written } from './support.js';

const OPTIONS = { seed: 26, numRuns: Number(process.env.HEADWATER_FUZZ_RUNS ?? 200) };
const SOURCES = [
  { name: 'raw.a', columns: ['email', 'name', 'city'] },
  { name: 'raw.b', columns: ['name', 'note'] },
];
const WORDS =
  `( ) [ ] { } , . * / -> = : ; ' " -- /* SELECT FROM AS CASE END UNION LATERAL WITH ORDINALITY USING FOR ILIKE EXCEPT REPLACE
  PIVOT TABLE VALUES SET ON SYSTEM_TIME final email 1 😀`.split(/\s+/);

function ask(sql, dialect) {
  const tables = SOURCES.map(({ name, columns }) => table(`db.${name}`, `id ${columns.join(' ')}`));
  return analyse({ sql: `CREATE TABLE mart.out AS ${sql}`, dialect, tables: [...tables, written('db.mart.out')] });
}

const generated = fc.tuple(fc.constantFrom('postgres', 'duckdb'), fc.nat()).map(([dialect, seed]) => {
  const { sql } = queries(random(seed), dialect, SOURCES).query(1);
  return { dialect, words: tokensOf(sql, dialectNamed(dialect)).map(({ source }) => source) };
});

test('line breaks and comments change nothing', () => {
  const layout = fc.constantFrom(' ', '\r\n\t', " /* it's (😀, */ ", ' -- from x; select "\n');
  fc.assert(
    fc.property(generated, fc.infiniteStream(layout), ({ dialect, words }, spaces) => {
      const spread = words.map((word) => word.replace(/^\s+/, () => spaces.next().value));
      expect(lineageOf(ask(spread.join(''), dialect))).toBe(lineageOf(ask(words.join(''), dialect)));
    }),
    OPTIONS,
  );
});

test('damaged SQL in any dialect gives an output or a gap, and never an error', () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom('', ...WORDS)), { minLength: 1, maxLength: 4 });
  const dialects = fc.constantFrom('postgres', 'duckdb', 'bigquery', 'snowflake', 'spark', 'mysql', 'clickhouse');
  fc.assert(
    fc.property(generated, edits, dialects, ({ words }, changes, dialect) => {
      const damaged = [...words];
      for (const [at, removed, added] of changes) damaged.splice(at % damaged.length, removed, ` ${added} `);
      const { outputs, gaps } = ask(damaged.join(''), dialect);
      expect(outputs.length + gaps.length).toBeGreaterThan(0);
    }),
    OPTIONS,
  );
});

test('syntax that the parser lacks leaves every source of a column certain or possible', () => {
  fc.assert(
    fc.property(generated, fc.nat(), ({ dialect, words }, choice) => {
      const strings = words.flatMap((word, at) => (word.trim() === "'plain'" ? at : []));
      fc.pre(strings.length > 0);
      const [before] = ask(words.join(''), dialect).outputs;
      const [after] = ask(words.with(strings[choice % strings.length], ' lower(1 odd 2)').join(''), dialect).outputs;
      // With no output at all, every input of the run stays blind.
      fc.pre(after !== undefined);
      const carries = ({ transformations }) =>
        transformations.some(({ type, masking }) => type === 'DIRECT' && !masking);
      const lost = before.columns.flatMap(({ name: column, inputs }) =>
        inputs.filter(carries).filter(({ name, field }) => {
          const kept = after.columns.find((other) => other.name === column)?.inputs.filter(carries) ?? [];
          const isPossible = after.blind.some(
            (source) => source.name === name && (source.columns?.includes(column) ?? true),
          );
          return !isPossible && !kept.some((input) => input.name === name && input.field === field);
        }),
      );
      expect(lost).toEqual([]);
    }),
    OPTIONS,
  );
});
