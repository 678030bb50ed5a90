// Which columns the values reach, and which columns a gap puts in doubt.
import { describe, expect, test } from '@jest/globals';
import { analyse } from '../../../ingestors/sql/analyse.js';
import { ask, USERS, written } from './support.js';

/** For each column, the columns whose values it has unmasked, and after `?` the tables from which more may come. */
function reach({ outputs: [output] }) {
  return Object.fromEntries(
    output.columns.map(({ name, inputs }) => {
      const carried = inputs.filter(({ transformations }) =>
        transformations.some((one) => one.type === 'DIRECT' && !one.masking),
      );
      const blind = output.blind.filter(({ columns }) => !columns || columns.includes(name));
      return [
        name,
        [...carried.map(({ field }) => field), ...blind.map((table) => `?${table.name.split('.').at(-1)}`)].join(' '),
      ];
    }),
  );
}

const ofExpression = (dialect, sql) => reach(ask(`select ${sql} as x, id as y from users u`, dialect));

describe('an expression carries', () => {
  test.each([
    ['postgres', "email like '%@%' or email = name or email in (name) or email ~ 'a' or email is null", ''],
    ['postgres', 'length(email) + position(name in email) + cardinality(array[email])', ''],
    ['postgres', "email = any (array[name]) and not (email between name and 'z')", ''],
    ['postgres', '(email = true) and not name', 'email name'],
    ['postgres', 'replace(name, email, country) || left(name, id) || split_part(name, email, 1)', 'country name'],
    ['postgres', 'lag(name, id, country) over (partition by email order by email)', 'country name'],
    ['postgres', 'rank(name) within group (order by email)', ''],
    ['tsql', '(select e = email for json path, without_array_wrapper)', 'email'],
    ['tsql', 'isnull(email, name)', 'email name'],
    ['mysql', 'isnull(email)', ''],
    ['postgres', "regexp_matches(email, 'a')", 'email'],
    ['duckdb', "regexp_matches(email, 'a')", ''],
    ['duckdb', "prefix(email, 'a')", ''],
    ['snowflake', 'prefix(email, 3)', 'email'],
    ['postgres', "lower(email -> 'a')", 'email'],
    ['mysql', "lower(email -> '$.a')", 'email'],
    ['duckdb', "list_transform(email -> 'a', v -> v || name)", 'email name'],
    ['duckdb', 'list_transform([email], v -> length(v))', ''],
    ['spark', 'filter(array(name), v -> v = email)', 'name'],
    ['clickhouse', 'arrayMap(v -> MD5(v), [email])', ''],
    ['trino', 'reduce(array[email], name, (s, v) -> s || v, s -> s)', 'email name'],
    ['duckdb', '[v for v in [name] if v <> email][1]', 'name'],
    ['duckdb', 'id // 2 || #2', 'email id'],
    ['snowflake', "$2 || u.$3 || identifier('country')", 'country email name'],
    ['snowflake', "array_agg(object_construct('e', email, 'n', name)) within group (order by id)[0]:n::text", 'name'],
    ['postgres', "varchar 'a' || name", 'name'],
    ['postgres', "jsonb_extract_path_text(to_jsonb(u), VARIADIC ARRAY['name'::text])", 'name'],
    ['postgres', '(email OPERATOR(public.=) name) || u.tableoid', ''],
    ['oracle', 'connect_by_root email', 'email'],
    ['postgres', 'xmlforest(email as a)', 'email'],
    ['mysql', "name # it's not the email\n", 'name'],
    ['postgres', "jsonb_build_object('a', email, 'b', name) ->> 'b'", 'name'],
    ['postgres', "jsonb_build_object('a', jsonb_build_object('b', name, 'c', email)) #>> '{a,b}'", 'name'],
    ['postgres', "jsonb_build_object('a', email, 'b', name) -> country", 'email name'],
    ['postgres', "jsonb_build_object(email, name) -> 'b'", 'email name'],
    ['postgres', "(jsonb_build_object('a', name) || email) -> 'a'", 'email name'],
    ['postgres', "jsonb_build_object('a', name, 'b', jsonb_build_object('a', email)) -> country -> 'a'", 'email name'],
    ['postgres', "to_jsonb(u) - 'email' - 'id'", 'country name'],
    ['postgres', "coalesce(to_jsonb(u), '{}') ->> 'name'", 'name'],
    ['postgres', '(array[name, email])[1]', 'name'],
    ['snowflake', "object_construct('a', email, 'b', name):b::text", 'name'],
    ['duckdb', "({'a': email, 'b': struct_pack(c := name, d := email)}).b.c", 'name'],
    ['trino', 'cast(row(name, email) as row(a varchar, b varchar)).a', 'name'],
    ['bigquery', 'array_agg(u order by id limit 1)[offset(0)].name', 'name'],
    ['bigquery', "[struct('' as a, '' as b), (name, email)][offset(1)].a", 'name'],
    ['bigquery', '(select as struct name, email).name', 'name'],
    ['spark', "get_json_object(to_json(struct(name, email)), '$.name')", 'name'],
  ])('%s: %s has "%s"', (dialect, sql, columns) => expect(ofExpression(dialect, sql)).toEqual({ x: columns, y: 'id' }));
});

describe('masks', () => {
  test.each([
    ['postgres', "pg_catalog.md5(email) || digest(email, 'sha256') || crypt(email, gen_salt('bf'))", ''],
    ['postgres', 'util.md5(email)', 'email ?users'],
    ['postgres', 'digest(email, 200)', 'email'],
    ['postgres', '"db"."util"."md5"(distinct email)', 'email ?users'],
    ['tsql', 'db..f(email)', 'email ?users'],
    ['postgres', 'hash(email)', 'email ?users'],
    ['postgres', 'util.length(email)', 'email ?users'],
    ['snowflake', 'hash(email)', ''],
    ['bigquery', 'safe.sha256(email) || net.host(name)', 'name'],
  ])('%s: %s has "%s"', (dialect, sql, columns) => expect(ofExpression(dialect, sql)).toEqual({ x: columns, y: 'id' }));

  test("the policy's function masks, and one of that name in another schema does not", () => {
    const sql = 'select vault.tokenize(email) a, tokenize(email) b, other.tokenize(email) c from users';
    const answer = analyse({
      sql,
      dialect: 'postgres',
      masks: ['vault.tokenize'],
      tables: [USERS, written('db.mart.out')],
    });
    expect([reach(answer), answer.calls]).toEqual([{ a: '', b: '', c: 'email ?users' }, ['other.tokenize']]);
  });
});

describe('several columns at once', () => {
  test.each([
    [
      'duckdb',
      "select md5(columns('^(e|n)')), upper(columns('(c).*')) as \"x_\\1\" from users",
      { email: '', name: '', x_c: 'country' },
    ],
    ['duckdb', "select columns(c -> c like '%a%' and c not ilike 'N%') from users", { email: 'email' }],
    ['duckdb', "select coalesce(*columns(['name', 'email'])) x from users", { x: 'email name' }],
    ['duckdb', "select unnest({'a': email, 'b': name}) from users", { a: 'email', b: 'name' }],
    ['snowflake', "select * ilike '%A%' replace (md5(email) as email) from users", { email: '', name: 'name' }],
    ['spark', 'select `(id|email)?+.+` from users', { name: 'name', country: 'country' }],
    [
      'bigquery',
      'select if(true, u, u).* except (id, name) replace (name as email) from users u',
      { email: 'name', country: 'country' },
    ],
    ['bigquery', 'select email from (select as struct email, name from users)', { email: 'email' }],
    ['spark', "select stack(2, 'e', email, 'n', name) as (k, v) from users", { k: '', v: 'email name' }],
    ['spark', 'select posexplode(array(email)) as (k, v) from users', { k: '', v: 'email' }],
    [
      'postgres',
      "select e.* from users u, jsonb_each_text(to_jsonb(u) - 'id') e",
      { key: '', value: 'country email name' },
    ],
    [
      'postgres',
      "select r.* from users, lateral regexp_split_to_table(email, ',') with ordinality r (v, n)",
      { v: 'email', n: '' },
    ],
    ['postgres', 'select r.* from users u, jsonb_to_record(to_jsonb(u)) as r (name text)', { name: 'name' }],
    ['tsql', 'select e from users with (nolock) cross apply (select lower(email) e) x', { e: 'email' }],
    [
      'duckdb',
      'unpivot (select name, email from users) on email into name k value v',
      { name: 'name', k: '', v: 'email' },
    ],
    [
      'duckdb',
      "pivot users on country in ('nl') using max(email) as e, max(name) as n group by id",
      { id: 'id', nl_e: 'email', nl_n: 'name' },
    ],
    ['duckdb', 'select name from users union by name select email from users', { name: 'name', email: 'email' }],
    ['postgres', 'select Current.set as last from (select email as set from users) Current', { last: 'email' }],
    [
      'clickhouse',
      'select t.1 x, t.2 y from (select argMax((email, name), id) t from users)',
      { x: 'email', y: 'name' },
    ],
    ['redshift', 'select c.mail, i from users u, u.email.cc as c at i', { mail: 'email', i: '' }],
    [
      'bigquery',
      'with c as (from users u |> where u.id > 1 |> join orders o on true |> select u.*) from c |> extend lower(email) as e |> set email = md5(email) |> drop id |> rename name as n',
      { country: 'country', e: 'email', email: '', n: 'name' },
    ],
    [
      'spark',
      'select * from users |> aggregate max(email) as e, count(name) as n group by country |> order by e |> limit 5',
      { country: 'country', e: 'email', n: '' },
    ],
    ['clickhouse', 'with lower(email) as e select e from users', { e: 'email' }],
    [
      'snowflake',
      'select * from users match_recognize (partition by id order by name measures first(a.email) as e pattern (a+) define a as country > 1)',
      { id: 'id', e: 'email' },
    ],
  ])('%s: %s', (dialect, sql, expected) => {
    const answer = ask(`create table db.mart.out as ${sql}`, dialect);
    expect([reach(answer), answer.gaps]).toEqual([expected, []]);
  });
});

describe('a gap reaches only the columns that it could affect', () => {
  test.each([
    [
      'a function of unknown body',
      'postgres',
      'select contact_of(id) x, name y from users',
      { x: 'id ?users', y: 'name' },
    ],
    [
      'an unknown kind of node',
      'snowflake',
      'select m!predict(email) x, name y from users',
      { x: '?users', y: 'name' },
    ],
    [
      'an expression that cannot be parsed',
      'postgres',
      'select odd(email @!@ 1 1) as x, name y from users',
      { x: '?users', y: 'name' },
    ],
    ['a condition that cannot be parsed', 'postgres', 'select name y from users where odd(email 1 1)', { y: 'name' }],
    [
      'a function in FROM that cannot be parsed',
      'postgres',
      'select f.x, name y from users, xmltable(email odd 1) f',
      { x: '?users', y: 'name' },
    ],
    [
      'a query in a string',
      'postgres',
      'select x, 1 y from crosstab($$select 1, 2, email from users$$) t (x text)',
      { x: '?users', y: '' },
    ],
    ['an unknown key', 'postgres', 'select name y from users where contact_of(id) > 1 order by nothing', { y: 'name' }],
    [
      'an unused column of a CTE',
      'postgres',
      'with c as (select contact_of(id) x, name from users) select name y from c',
      { y: 'name' },
    ],
    [
      'a subquery',
      'postgres',
      'select (select max(contact_of(id)) from orders) x, name y from users',
      { x: 'id ?orders ?users', y: 'name' },
    ],
    [
      'a table that a function is given',
      'bigquery',
      'select p.x, name y from users, ml.predict(model m.m, table orders) p',
      { x: '?orders ?users', y: 'name' },
    ],
    [
      'a pattern that could take very long',
      'duckdb',
      "select x from (select columns('(a+)+$') from users)",
      { x: '?users' },
    ],
  ])('%s', (_, dialect, sql, expected) => {
    const answer = ask(sql, dialect);
    expect(reach(answer)).toEqual(expected);
    expect(answer.gaps).not.toEqual([]);
  });

  test('a column that no reader visits puts the whole output in doubt', () => {
    const answer = ask(
      'select name as y from users union all corresponding by (y) select email as y from users',
      'bigquery',
    );
    expect([reach(answer), answer.gaps.map(({ message }) => message)]).toEqual([
      { y: 'email name ?users' },
      ['A use of y is not followed.'],
    ]);
  });

  test('so does a column that the parser leaves out of its tree', () => {
    const answer = ask('select first_value(name, email) over () x, id y from users');
    expect(reach(answer)).toEqual({ x: 'name ?users', y: 'id ?users' });
  });

  test('a missing comma is not taken for one odd expression', () => {
    expect(ask('select id, lower(name) x email from users').outputs).toEqual([]);
  });
});

describe('large statements', () => {
  const repeated = (count, make, between = ', ') =>
    Array.from({ length: count }, (_, index) => make(index)).join(between);

  test('a star with 300 replacements, over a table with no schema', () => {
    const answer = ask(`select * replace (${repeated(300, (i) => `trim(c${i}) as c${i}`)}) from bare`, 'bigquery');
    expect(reach(answer).c299).toBe('c299 ?bare');
  });

  test('a union of 2,000 queries', () => {
    const sql = repeated(2000, (i) => `select ${i === 1234 ? 'email' : 'name'} x from users`, ' union all ');
    expect(reach(ask(sql))).toEqual({ x: 'email name' });
  });

  test('subqueries 100 deep', () => {
    expect(reach(ask(`${'select email from ('.repeat(100)}select * from users${') t'.repeat(100)}`))).toEqual({
      email: 'email',
    });
  });

  test('calls 100 deep', () => {
    expect(ofExpression('postgres', `${'replace('.repeat(100)}email${", 'a', name)".repeat(100)}`).x).toBe(
      'email name',
    );
  });

  test('an expression that is too long for the parser costs one column', () => {
    expect(
      ofExpression(
        'postgres',
        repeated(1000, () => 'email', ' || '),
      ),
    ).toEqual({ x: '?users', y: 'id' });
  });
});

describe('the expression of an edge', () => {
  const expressions = (sql, dialect?) =>
    ask(sql, dialect).outputs[0].columns.flatMap(({ name, inputs }) =>
      inputs.map((input) => `${input.field}>${name}: ${input.expression}`),
    );

  test.each(
    [
      [
        'select sum(o.amount) - u.id as x from orders o, users u',
        ['amount>x: sum(o.amount) - u.id', 'id>x: sum(o.amount) - u.id'],
      ],
      [
        "select distinct '😀' || -- why\n  Lower( email ) x, u.name from users u",
        ['name>name: u.name', "email>x: '😀' || Lower( email )"],
      ],
      ['with a as (select md5(email) h from users), b as (select * from a) select h x from b', ['email>x: md5(email)']],
      [
        'select lower(email) x from users union select upper(email) from users union select name from users',
        ['email>x: lower(email); upper(email)', 'name>x: name'],
      ],
      ["select lower(email -> 'a') x from users", ["email>x: lower(email -> 'a')"]],
      ['select (select max(amount) from orders) + 1 x', ['amount>x: (select max(amount) from orders) + 1']],
      [
        'select case when id > 1 then name end x from users',
        ['id>x: case when id > 1 then name end', 'name>x: case when id > 1 then name end'],
      ],
      ['update out set x = trim(u.email), y = 1 from users u where true', ['email>x: trim(u.email)']],
      [
        'merge into out using users u on true when not matched then insert (w, x) values (1, trim(u.email))',
        ['email>x: trim(u.email)'],
      ],
      ['select top 5 x = trim(email) from users', ['email>x: trim(email)'], 'tsql'],
      [
        'select * except (id, country) replace (trim(email) as email) from users',
        ['email>email: trim(email)', 'name>name: name'],
        'bigquery',
      ],
    ].map(([sql, expected, dialect]) => [sql, expected, dialect]),
  )('%s', (sql, expected, dialect) => expect(expressions(sql, dialect)).toEqual(expected));
});
