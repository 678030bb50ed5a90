import { describe, expect, test } from '@jest/globals';
import { ask, cases, summarise, written } from './support.js';

const AB = [written('db.mart.out', 'A b')];

describe('statements', () => {
  test.each(
    cases([
      ['create table mart.out (x, y) as select id, email from users', { x: 'users.id', y: 'users.email' }],
      [
        'create or replace view out as with c as (select * from users) select name from c where id > 1',
        { name: 'users.name', $rows: 'users.id:filter' },
      ],
      ['create materialized view out (x) as select id, email from users', { x: 'users.id', email: 'users.email' }],
      ['create or replace transient table out as (select id as a from users)', { A: 'users.id' }, 'snowflake', AB],
      [
        'create table out clone orders',
        { id: 'orders.id', user_id: 'orders.user_id', amount: 'orders.amount', placed: 'orders.placed' },
        'snowflake',
      ],
      ['select email into mart.out from users', { email: 'users.email' }],
      [
        'insert into out select email as b, name as a from users',
        { A: 'users.email', b: 'users.name' },
        'postgres',
        AB,
      ],
      [
        'insert into out (b, a) select md5(email), 1 from users',
        { A: '', b: 'users.email:transformation#' },
        'postgres',
        AB,
      ],
      ['insert into out select email from users', { A: 'users.email' }, 'postgres', AB],
      ['insert into out values (1, (select max(id) from users))', { A: '', b: 'users.id:aggregation' }, 'postgres', AB],
      [
        'insert into out by name select email b, name a from users',
        { A: 'users.name', b: 'users.email' },
        'duckdb',
        AB,
      ],
      [
        'insert overwrite table out partition (d = 1, e) select email, id from users',
        { d: '', e: 'users.id', x: 'users.email' },
        'spark',
        [written('db.mart.out', 'd e x')],
      ],
      [
        'insert into out (a) select email from users on conflict (a) do update set b = md5(excluded.a)',
        { A: 'users.email', b: 'users.email:transformation#' },
        'postgres',
        AB,
      ],
      [
        'insert into out (a) select email from users on duplicate key update b = concat(values(a), name)',
        { A: 'users.email', b: 'users.email:transformation users.name:transformation' },
        'mysql',
        AB,
      ],
      [
        'insert all when id > 1 then into out (a) values (email) select * from users',
        { A: 'users.email', $rows: 'users.id:filter' },
        'snowflake',
        AB,
      ],
      [
        'update out o set b = u.email from users u where u.id = o.a',
        { b: 'users.email', $rows: 'out.A:join users.id:join' },
        'postgres',
        AB,
      ],
      [
        'update o set b = email from mart.out o join users u on u.id = o.a',
        { b: 'users.email', $rows: 'out.A:join users.id:join' },
        'tsql',
        AB,
      ],
      [
        'update out o join users u on u.id = o.a set o.b = u.email',
        { b: 'users.email', $rows: 'out.A:join users.id:join' },
        'mysql',
        AB,
      ],
      [
        `merge into out t using (select * from users) s on t.a = s.id when matched and country = 'x' then delete
        when matched then update set b = md5(email) when not matched then insert (a, b) values (id, name)`,
        {
          A: 'users.id',
          b: 'users.email:transformation# users.name',
          $rows: 'out.A:join users.country:filter users.id:join',
        },
        'postgres',
        AB,
      ],
      [
        'merge into out using (select id b, email a, name from users) s on false when not matched then insert *',
        { A: 'users.email', b: 'users.id' },
        'databricks',
        AB,
      ],
      [
        'merge out using (select id b, email a from users) s on false when not matched then insert row',
        { A: 'users.id', b: 'users.email' },
        'bigquery',
        AB,
      ],
      [
        'with gone as (delete from users where id = 1 returning email) insert into out (b) select * from gone',
        { b: 'users.email', $rows: 'users.id:filter' },
        'postgres',
        AB,
      ],
    ]),
  )('%s', (_, each) => expect(summarise(each)).toEqual(each[1]));
});

describe('scripts', () => {
  test.each(
    cases([
      [
        `begin; set x = 1; create schema s; vacuum; create table if not exists mart.out (x int, y text); truncate mart.out;
        insert into mart.out select id, ';😀' || email from users; create index i on out (x); grant select on out to x; commit;`,
        { x: 'users.id', y: 'users.email:transformation' },
      ],
      [
        'create temp table t as select md5(email) h from users where id > 1; insert into out (x) select * from t; drop table t',
        { x: 'users.email:transformation#', $rows: 'users.id:filter' },
      ],
      [
        'create temp table t (a text, b text); insert into t select email, name from users; update t set a = md5(a); create table out as select * from t',
        { a: 'users.email:transformation#', b: 'users.name' },
      ],
      [
        'create temp table t as select email from users; update t set email = null where false; create table out as select * from t',
        { email: 'users.email' },
      ],
      [
        'create temp table out as select email from users; insert into mart.out (x) select email from out',
        { x: 'users.email' },
      ],
      [
        'create temp table users as select md5(email) email from raw.users; create table out as select email from users',
        { email: 'users.email:transformation#' },
      ],
      [
        'create table mart.out__tmp as select email from users; alter table mart.out rename to old; alter table mart.out__tmp rename to out',
        { email: 'users.email' },
      ],
      ['select email into #t from users; insert into out (x) select email from #t', { x: 'users.email' }, 'tsql'],
      [
        'create table out (a int); alter table out add column b text; insert into out select id, email from users',
        { a: 'users.id', b: 'users.email' },
      ],
      ['insert into out (x) select email from users; select count(*) n from orders', { x: 'users.email' }],
      ['truncate out; select count(*) n from orders', {}],
      [
        'insert into out (x) select email from users; insert nonsense orders',
        { x: 'users.email', $blind: 'orders users', $more: 'columns', $gaps: 'UNPARSED' },
      ],
      [
        "insert into out (x) select email from users; select 'no end",
        { x: 'users.email', $blind: 'users', $more: 'columns', $gaps: 'UNPARSED' },
      ],
      [
        'call refresh(); insert into out (x) select email from users',
        { x: 'users.email', $blind: 'users', $more: 'columns', $gaps: 'UNSUPPORTED' },
      ],
      ['set @e = (select email from users); insert into out (x) values (@e)', { x: 'users.email' }, 'mysql'],
    ]),
  )('%s', (_, each) => expect(summarise(each)).toEqual(each[1]));

  test('keeps the outputs of one script apart', () => {
    const sql = 'create table a as select email from users; create view b as select * from a';
    const { outputs } = ask(sql, 'postgres', [written('db.mart.b'), written('db.mart.a')]);
    expect(outputs.map(({ name, columns }) => [name, columns[0]?.inputs[0]?.name])).toEqual([
      ['db.mart.a', 'db.raw.users'],
      ['db.mart.b', 'db.mart.a'],
    ]);
  });
});
