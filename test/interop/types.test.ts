// The type checker is compared with a real PostgreSQL, on each operation with operands of each type.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Client as Postgres } from 'pg';
import { analyse } from '../../ingestors/sql/analyse.js';
import { familyOf, isUnknown } from '../../ingestors/sql/typing/families.js';
import { startPostgres } from './postgres.js';

const TYPES = {
  i: 'integer',
  l: 'bigint',
  n: 'numeric(10,2)',
  f: 'double precision',
  s: 'character varying(20)',
  b: 'boolean',
  d: 'date',
  t: 'timestamp with time zone',
  v: 'interval',
  u: 'uuid',
  j: 'jsonb',
};
const COLUMNS = Object.keys(TYPES);
const OF_ONE =
  `X; -X; not X; X is null; X is true; X = 'paid'; X = '12'; X > '2026-01-01'; X in (1, 2); X in ('a', 'b'); X between 1 and 5
X like 'a%'; X ilike 'a%'; X ~ 'a'; X || 'a'; X + 1; X * 1.5; X / 100; X % 2; X - interval '1 day'; current_date - X; now() - X
abs(X); round(X); round(X, 2); floor(X); ceil(X); sqrt(X); power(X, 2); sum(X); avg(X); stddev(X); min(X); max(X); count(X); bool_or(X)
count(*) filter (where X); sum(X) over (); lag(X) over (); lag(i, X) over (); first_value(X) over ()
coalesce(X, 0); coalesce(X, 'none'); coalesce(X, false); nullif(X, 0); greatest(X, 1); case when X then 1 end; case when b then X else 0 end
case X when 1 then 'one' end; lower(X); upper(X); trim(X); md5(X); length(X); replace(X, 'a', 'b'); substring(X from 1 for 2); left(s, X)
left(X, 1); lpad(X, 5, '0'); split_part(X, '@', 2); position('a' in X); concat(X, 'a'); concat_ws('-', X); string_agg(X, ',')
regexp_replace(X, 'a', 'b'); to_char(X, 'YYYY'); to_date(X, 'YYYY'); date(X); date_trunc('day', X); extract(year from X); date_part('year', X)
age(X); X at time zone 'UTC'; X::text; X::integer; X::bigint; X::numeric(8,1); X::float; X::boolean; X::date; X::timestamp; X::uuid
X in (select i from t); (select max(X) from t); X ->> 'a'; array_agg(X); initcap(X); cbrt(X)`.split(/; |\n/);
const OF_TWO = ['X = Y', 'X < Y', 'X + Y', 'X - Y', 'X * Y', 'X / Y', 'X || Y', 'coalesce(X, Y)'];

const withEach = (templates, letter) =>
  templates.flatMap((template) =>
    COLUMNS.map((column) => template.replaceAll(new RegExp(`\\b${letter}\\b`, 'g'), column)),
  );
const QUERIES = [
  ...withEach([...OF_ONE, ...withEach(OF_TWO, 'Y')], 'X').map((expression) => `select ${expression} as r from t`),
  ...withEach(
    [
      'select i as r from t where X',
      ...withEach(
        [
          'select X as r from t union all select Y from t',
          'select k as r from (select X as k from t) a join (select Y as k from t) z using (k)',
        ],
        'Y',
      ),
    ],
    'X',
  ),
];
const INSERTS = withEach(withEach(['insert into o (X) select Y from t'], 'Y'), 'X');

let postgres;
let database;

beforeAll(async () => {
  postgres = await startPostgres('analytics', 'types');
  const { PGHOST: host, PGPORT: port, PGUSER: user, PGPASSWORD: password } = postgres.env;
  database = new Postgres({ host, port, user, password, database: 'types' });
  await database.connect();
  const definitions = Object.entries(TYPES).map((column) => column.join(' '));
  await database.query(`create table t (${definitions.join()}); create table o (like t)`);
});

afterAll(async () => {
  await database?.end();
  await postgres?.stop();
});

function typingOf(sql) {
  const columns = Object.entries(TYPES).map(([name, type]) => ({ name, type }));
  const tables = [
    { namespace: 'db', name: 't', columns },
    { namespace: 'db', name: 'o', columns, written: true },
  ];
  return analyse({ sql, dialect: 'postgres', tables, typed: true }).typing;
}

test('what PostgreSQL refuses is never accepted, and what it accepts is never refused', async () => {
  const counts = { accepted: 0, refused: 0, doubted: 0 };
  const wrong = [];
  for (const sql of [...QUERIES, ...INSERTS]) {
    const result = await database.query(sql).catch(() => undefined);
    const { problems, tables } = typingOf(sql);
    const verdict =
      problems.length === 0 ? 'accepted' : problems.some(({ isCertain }) => isCertain) ? 'refused' : 'doubted';
    counts[verdict] += 1;
    if (verdict === (result ? 'refused' : 'accepted')) wrong.push(`${verdict}: ${sql}`);
    const [inferred, field] = [tables[0]?.columns[0].type, result?.fields[0]];
    if (verdict !== 'accepted' || !field || isUnknown(inferred) || sql.includes('using')) continue;
    const [{ type }] = (await database.query('select $1::oid::regtype::text as type', [field.dataTypeID])).rows;
    if (familyOf(type) !== familyOf(inferred)) wrong.push(`${inferred} and not ${type}: ${sql}`);
  }
  expect(wrong).toEqual([]);
  expect(counts.doubted).toBeLessThan((counts.accepted + counts.refused) / 4);
});

test('another engine may convert what PostgreSQL refuses, so there it is only doubted', () => {
  const tables = [
    { namespace: 'db', name: 't', columns: [{ name: 's', type: 'varchar' }] },
    { namespace: 'db', name: 'o', written: true },
  ];
  const problemsIn = (dialect) =>
    analyse({ sql: 'select sum(s) as r from t', dialect, tables, typed: true }).typing.problems;
  expect([problemsIn('postgres'), problemsIn('snowflake')]).toEqual([
    [{ message: 'sum does not take text.', isCertain: true }],
    [{ message: 'sum may not take text.', isCertain: false }],
  ]);
});
