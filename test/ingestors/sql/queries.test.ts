import { describe, expect, test } from '@jest/globals';
import { ask, cases, summarise, written } from './support.js';

describe('marks', () => {
  test.each(
    cases([
      [
        'select email, (name) as n, 1 as one, id::text as t from users',
        { email: 'users.email', n: 'users.name', one: '', t: 'users.id:transformation' },
      ],
      ['select upper(md5(lower(email))) as h from users', { h: 'users.email:transformation#' }],
      ['select md5(email) || email as h from users', { h: 'users.email:transformation+transformation#' }],
      [
        'with c as (select md5(email) h, email from users) select h, h || email as x, max(h) as m from c',
        {
          h: 'users.email:transformation#',
          x: 'users.email:transformation+transformation#',
          m: 'users.email:aggregation#',
        },
      ],
      [
        "select count(*) a, count(distinct email) b, string_agg(name, ',' order by id) c from users",
        { a: '', b: 'users.email:aggregation#', c: 'users.id:sort users.name:aggregation' },
      ],
      [
        'select s + 1 as t from (select sum(amount) filter (where id > 1) s from orders) x',
        { t: 'orders.amount:aggregation orders.id:conditional' },
      ],
      [
        "select case when md5(email) = 'x' then name else country end as c from users",
        { c: 'users.country:transformation users.email:conditional users.name:transformation' },
      ],
      [
        'select iff(id = 1, name, null) a, decode(country, 1, name, email) b, nullif(name, email) c from users',
        {
          a: 'users.id:conditional users.name:transformation',
          b: 'users.country:conditional users.email:transformation users.name:transformation',
          c: 'users.email:conditional users.name:transformation',
        },
        'snowflake',
      ],
      ['select percentile_cont(0.5) within group (order by amount) p from orders', { p: 'orders.amount:aggregation' }],
      [
        'select row_number() over w n, lag(amount) over (w order by placed) l from orders window w as (partition by user_id)',
        { n: 'orders.user_id:window', l: 'orders.amount:transformation orders.placed:window orders.user_id:window' },
      ],
      [
        'select id, rank() over (order by amount) r from orders qualify r = 1',
        { id: 'orders.id', r: 'orders.amount:window', $rows: 'orders.amount:filter' },
        'snowflake',
      ],
      [
        'select country, sum(amount) s from users u join orders o on o.user_id = u.id where placed > now() group by 1 having count(o.id) > 1 order by s',
        {
          country: 'users.country',
          s: 'orders.amount:aggregation',
          $rows:
            'orders.amount:sort orders.id:filter orders.placed:filter orders.user_id:join users.country:group_by users.id:join',
        },
      ],
      [
        'select name from users u, orders where user_id = u.id and amount = 1',
        { name: 'users.name', $rows: 'orders.amount:filter orders.user_id:join users.id:join' },
      ],
      [
        'select lower(country) c, count(id) n from users group by all',
        { c: 'users.country:transformation', n: 'users.id:aggregation#', $rows: 'users.country:group_by' },
        'snowflake',
      ],
      [
        'select to_json(o) j from (select id, email from users) o',
        { j: 'users.email:transformation users.id:transformation' },
      ],
      [
        'select timestampadd(day, 1, placed) d, transform(tags, t -> t || amount) m from orders, people',
        { d: 'orders.placed:transformation', m: 'orders.amount:transformation people.tags:transformation' },
        'spark',
      ],
      ['select net.host(email) h from users', { h: 'users.email:transformation' }, 'bigquery'],
    ]),
  )('%s', (_, each) => expect(summarise(each)).toEqual(each[1]));
});

describe('scopes', () => {
  test.each(
    cases([
      ['with users (a, b) as (select id, email from users) select b from users', { b: 'users.email' }],
      [
        'with recursive r (a, b, c) as (select id, name, email from users union all select b, c, a from r) select a from r',
        { a: 'users.email users.id users.name' },
      ],
      [
        'with c as (select name from users) select name from c union select placed from orders union select name from c order by 1',
        { name: 'orders.placed users.name', $rows: 'orders.placed:sort users.name:sort' },
      ],
      ['select id from users except select user_id from orders', { id: 'users.id', $rows: 'orders.user_id:filter' }],
      [
        'select id, name from users union all by name select amount, id from orders',
        { id: 'orders.id users.id', name: 'users.name', amount: 'orders.amount' },
        'duckdb',
      ],
      [
        'select (select max(amount) from orders where user_id = u.id) m from users u',
        { m: 'orders.amount:aggregation', $rows: 'orders.user_id:join users.id:join' },
      ],
      [
        'select name from users where id in (select user_id from orders)',
        { name: 'users.name', $rows: 'orders.user_id:filter users.id:filter' },
      ],
      [
        'select exists (select * from orders o where o.amount > 1) e from users',
        { e: 'orders.amount:conditional', $rows: 'orders.amount:filter' },
      ],
      ['select id from users left join orders using (id)', { id: 'users.id', $rows: 'orders.id:join users.id:join' }],
      [
        'select * from (select id, name from users) u natural full join (select id, amount from orders) o',
        {
          id: 'orders.id users.id',
          name: 'users.name',
          amount: 'orders.amount',
          $rows: 'orders.id:join users.id:join',
        },
      ],
      ['select e from users, lateral (select lower(email) e) l', { e: 'users.email:transformation' }],
      [
        'select t, n from people, unnest(tags) with ordinality u (t, n)',
        { t: 'people.tags:transformation', n: 'people.tags:conditional' },
      ],
      [
        'select f.value:a::text v from people p, lateral flatten(input => p.tags) f',
        { v: 'people.tags:transformation' },
        'snowflake',
      ],
      [
        'select i.sku from people lateral view explode(items) x as i',
        { sku: 'people.items.sku:transformation' },
        'spark',
      ],
      [
        'select i.sku, t from people p, p.items i, unnest(tags) t',
        { sku: 'people.items.sku:transformation', t: 'people.tags:transformation' },
        'bigquery',
      ],
      [
        'select md5(email) h, upper(h) u from users where u > 1',
        { h: 'users.email:transformation#', u: 'users.email:transformation#', $rows: 'users.email:filter' },
        'snowflake',
      ],
      [
        'select md5(email) email, email e from users',
        { email: 'users.email:transformation#', e: 'users.email' },
        'snowflake',
      ],
      ['select name as id from users order by id', { id: 'users.name', $rows: 'users.name:sort' }],
      [
        'select db.raw.users.email, raw.users.name, "ID" from db.raw.users',
        { email: 'users.email', name: 'users.name', id: 'users.id' },
      ],
      [
        'select * from (select user_id, amount, placed from orders) pivot (sum(amount) for placed in (1 as a))',
        {
          user_id: 'orders.user_id',
          a: 'orders.amount:aggregation orders.placed:conditional',
          $rows: 'orders.user_id:group_by',
        },
        'snowflake',
      ],
      [
        'select * from users unpivot (v for k in (email, name))',
        { id: 'users.id', country: 'users.country', k: '', v: 'users.email users.name' },
        'snowflake',
      ],
      ['select e = email from users', { e: 'users.email' }, 'mssql'],
    ]),
  )('%s', (_, each) => expect(summarise(each)).toEqual(each[1]));

  test('names the CTEs, and reads the table of an unused one without taking its values', () => {
    const answer = ask(
      'with A as (select 1 from users), b as (select id from orders where amount > 1) select count(*) n from a',
    );
    expect(answer.ctes).toEqual(['a', 'b']);
    expect(answer.outputs[0]?.reads.map(({ name }) => name)).toEqual(['db.raw.orders', 'db.raw.users']);
    expect(answer.outputs[0]).toMatchObject({ columns: [{ name: 'n', inputs: [] }], dataset: [], blind: [] });
  });
});

describe('stars and structs', () => {
  const STRUCT = 'select struct(md5(email) as hash, country) as s from users';
  test.each(
    cases([
      [
        'select * except (email, id) replace (md5(name) as name) from users',
        { name: 'users.name:transformation#', country: 'users.country' },
        'bigquery',
      ],
      [
        'select u.* exclude (email, id) rename (name as n) from users u, orders',
        { n: 'users.name', country: 'users.country' },
        'snowflake',
      ],
      [
        'select * exclude (id, country) replace (sha256(email) as email) from users',
        { email: 'users.email:transformation#', name: 'users.name' },
        'duckdb',
      ],
      [
        'select profile.city, p.profile.email, profile from people p',
        { city: 'people.profile.city', email: 'people.profile.email', profile: 'people.profile' },
        'bigquery',
      ],
      ['select profile.* except (email) from people', { city: 'people.profile.city' }, 'bigquery'],
      ['select (profile).city from people', { city: 'people.profile.city' }],
      [`select s.country from (${STRUCT})`, { country: 'users.country' }, 'bigquery'],
      [STRUCT, { s: 'users.country:transformation users.email:transformation#' }, 'spark'],
      [
        STRUCT,
        { s: '', 's.hash': 'users.email:transformation#', 's.country': 'users.country' },
        'spark',
        [written('db.mart.out', 's s.hash s.country')],
      ],
    ]),
  )('%s', (_, each) => expect(summarise(each)).toEqual(each[1]));
});
