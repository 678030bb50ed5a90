import { afterAll, expect, test } from '@jest/globals';
import { getVersion } from '@polyglot-sql/sdk';
import { MOST_SQL_BYTES } from '../../../ingestors/sql/limits.js';
import { startSqlParser } from '../../../ingestors/sql/parser.js';
import { summary, USERS, written } from './support.js';

const parser = startSqlParser();
afterAll(() => parser.close());

const tables = [USERS, written('db.mart.out')];
const parse = async (sql: string, using = parser) => summary(await using.parse({ sql, dialect: 'postgres', tables }));
const repeat = (times: number, text: (index: number) => string) => Array.from({ length: times }, (_, i) => text(i));
const PLAIN = 'select email from users';

test('the version names the installed parser', () => {
  expect(parser.version).toContain(getVersion());
});

test('questions asked at once each get their own answer', async () => {
  const answers = await Promise.all([parse(PLAIN), parse('select name from users', startSqlParser())]);
  expect(answers).toEqual([{ email: 'users.email' }, { name: 'users.name' }]);
});

test('CTEs that each read the last one twice are followed', async () => {
  const ctes = repeat(60, (i) => `c${i + 1} as (select a.x || b.x as x from c${i} a, c${i} b)`);
  const sql = `with c0 as (select email x from users), ${ctes.join()} select x from c60`;
  expect(await parse(sql)).toEqual({ x: 'users.email:transformation' });
});

test.each([
  ['too long', `select 1 -- ${'x'.repeat(MOST_SQL_BYTES)}`],
  [
    'doubling its columns',
    `with c0 as (${PLAIN}), ${repeat(60, (i) => `c${i + 1} as (select *, * from c${i})`).join()} select * from c60`,
  ],
])('SQL that is %s gives a gap, and the next is answered', async (_, sql) => {
  expect(await parse(sql)).toEqual({ $gaps: expect.stringMatching(/^UN(PARSED|SUPPORTED)$/) });
  expect(await parse(PLAIN)).toEqual({ email: 'users.email' });
});

test('an expression that is nested too deeply gives a gap and no made-up column, and the next is answered', async () => {
  expect(await parse(`select ${'('.repeat(5000)}email${')'.repeat(5000)} from users`)).toEqual({
    $blind: 'users',
    $more: 'columns',
    $gaps: 'UNKNOWN_TARGET UNPARSED',
  });
  expect(await parse(PLAIN)).toEqual({ email: 'users.email' });
});

test('SQL that runs out of time gives a gap, and the next is answered', async () => {
  const sql = repeat(10_000, () => PLAIN).join(';');
  const { gaps } = await startSqlParser({ seconds: 0 }).parse({ sql, tables });
  expect(gaps).toEqual([{ kind: 'UNPARSED', message: 'The SQL took more than 0 s to parse.' }]);
  expect(await parse(PLAIN)).toEqual({ email: 'users.email' });
});
