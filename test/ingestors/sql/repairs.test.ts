// Valid SQL that the parser refuses or misreads by itself, and scripts that are not cut at every semicolon.
import { describe, expect, test } from '@jest/globals';
import { cases, summarise, written } from './support.js';

const AB = [written('db.mart.out', 'a b')];
const EMAIL = { a: 'users.email' };

describe('repairs', () => {
  test.each(
    cases([
      ['insert out (a) select email from users', EMAIL, 'bigquery'],
      [
        'create table out as table orders',
        { id: 'orders.id', user_id: 'orders.user_id', amount: 'orders.amount', placed: 'orders.placed' },
      ],
      [
        'update out set (a, b) = (u.id, md5(u.email)) from users u',
        { a: 'users.id', b: 'users.email:transformation#' },
        'postgres',
        AB,
      ],
      ['update out set (a, b) = (select id, email from users)', { a: 'users.id', b: 'users.email' }, 'postgres', AB],
      [
        'select name from users where id > (select max(user_id) from orders) union select placed from orders',
        { name: 'orders.placed users.name', $rows: 'orders.user_id:filter users.id:filter' },
      ],
      ['create materialized view out as select email a from users with no data', EMAIL],
      ['create view out as select email a from users with no schema binding', EMAIL, 'redshift'],
      ['alter view out as select email a from users', EMAIL, 'tsql'],
      ['create view out with (security_barrier) as select email a from users with local check option', EMAIL],
      [
        'create view out as (select email a from users) union (select name from users)',
        { a: 'users.email users.name' },
      ],
    ]),
  )('%s', (_, each) => expect(summarise(each)).toEqual(each[1]));
});

describe('cutting a script', () => {
  test.each(
    cases([
      ['truncate table out\ninsert into out (a) select email from users\nGO\ndrop table old', EMAIL, 'tsql'],
      [
        'create procedure p as insert into out (b) select name from users; delete from out;\nGO\ninsert into out (a) select email from users',
        { ...EMAIL, b: 'users.name' },
        'tsql',
      ],
      [
        'create procedure p() begin delete from out; insert into out (b) select name from users; end; insert into out (a) select email from users',
        { ...EMAIL, b: 'users.name' },
        'mysql',
      ],
      ['begin insert into out (a) select email from users; end', EMAIL, 'bigquery'],
      ['\\set ON_ERROR_STOP on\ninsert into out (a) select email from users', EMAIL],
      ['\uFEFF-- a note\rinsert into out (a)\r\nselect email from users', EMAIL],
    ]),
  )('%s', (_, each) => expect(summarise(each)).toEqual(each[1]));
});
