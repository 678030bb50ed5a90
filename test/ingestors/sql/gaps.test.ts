import { describe, expect, test } from '@jest/globals';
import { analyse } from '../../../ingestors/sql/analyse.js';
import { ask, cases, summarise, table, written } from './support.js';

const OUT = written('db.mart.out');
const PARTIAL = [OUT, table('db.raw.part', 'a', { partial: true })];

describe('what is not known', () => {
  test.each(
    cases([
      ['with c as (select * from bare) select x, current_user u from c', { x: 'bare.x', u: '' }],
      ['select *, 1 one from bare', { one: '', $blind: 'bare', $more: 'columns', $gaps: 'UNEXPANDED_STAR' }],
      [
        'select * from part',
        { a: 'part.a', $blind: 'part', $more: 'columns', $gaps: 'UNEXPANDED_STAR' },
        'postgres',
        PARTIAL,
      ],
      ['select a, z from part', { a: 'part.a', z: 'part.z' }, 'postgres', PARTIAL],
      [
        'insert into out (x, y) select * from part',
        { x: '', y: '', $blind: 'part(x,y)', $gaps: 'UNEXPANDED_STAR' },
        'postgres',
        PARTIAL,
      ],
      [
        'insert into out (x, y, z) select id, b.*, name from users, bare b',
        { x: 'users.id', y: '', z: 'users.name', $blind: 'bare(y)', $gaps: 'UNEXPANDED_STAR' },
      ],
      [
        'select email from users union select * from bare',
        { email: 'users.email', $blind: 'bare', $gaps: 'UNEXPANDED_STAR' },
      ],
      ['select email, x from users, bare', { email: 'users.email', x: 'bare.x' }],
      [
        'select x from bare, part',
        { x: '', $blind: 'bare(x) part(x)', $gaps: 'AMBIGUOUS_COLUMN' },
        'postgres',
        PARTIAL,
      ],
      ['select id from users, orders', { id: '', $blind: 'orders(id) users(id)', $gaps: 'AMBIGUOUS_COLUMN' }],
      [
        'select phone from (select * from users) u',
        { phone: 'users.phone', $blind: 'users(phone)', $gaps: 'UNKNOWN_COLUMN' },
      ],
      ['select phone from users, orders', { phone: '', $blind: 'orders(phone) users(phone)', $gaps: 'UNKNOWN_COLUMN' }],
      [
        'select email from (select * except (email) from users)',
        { email: '', $blind: 'users(email)', $gaps: 'UNKNOWN_COLUMN' },
        'bigquery',
      ],
      [
        'insert into out (z) select id from users',
        { z: 'users.id', $gaps: 'UNKNOWN_COLUMN' },
        'postgres',
        [written('db.mart.out', 'a')],
      ],
      [
        'insert into out select id, name from users',
        { $blind: 'users', $more: 'columns', $gaps: 'UNKNOWN_COLUMN' },
        'postgres',
        [written('db.mart.out', 'a')],
      ],
      ['insert into out select id from users', { $blind: 'users', $more: 'columns', $gaps: 'UNKNOWN_TARGET' }],
      ['select id + 1 from users', { $blind: 'users', $more: 'columns', $gaps: 'UNKNOWN_TARGET' }],
      ['select to_json(b) j from bare b', { j: '', $blind: 'bare(j)', $gaps: 'UNEXPANDED_STAR' }],
      [
        'select f.x, name from users, my_function(email) f',
        { x: 'users.email:transformation', name: 'users.name', $blind: 'users(x)', $gaps: 'UNSUPPORTED' },
      ],
      ['select x from mystery', { x: '', $gaps: 'UNKNOWN_TABLE' }],
      [
        'select id from users',
        { id: '', $blind: 'users(id) users(id)', $gaps: 'UNKNOWN_TABLE' },
        'postgres',
        [OUT, table('db.old.users')],
      ],
      ['select id from users', { $gaps: 'UNKNOWN_TARGET' }, 'postgres', [OUT, written('db.mart.other')]],
      ['insert into elsewhere (x) select id from users', { $gaps: 'UNKNOWN_TARGET' }],
      ["select id from {{ ref('users') }}", { $gaps: 'UNPARSED' }],
    ]),
  )('%s', (_, each) => expect(summarise(each)).toEqual(each[1]));

  test.each([
    "select 'secret' 'secret' from from",
    "select x from 'key:secret@bucket/file'",
    "select f('secret'), * from g('secret')",
  ])('no message repeats a literal of %s', (sql) => {
    const { gaps } = ask(sql, 'duckdb');
    expect(gaps).not.toEqual([]);
    expect(JSON.stringify(gaps)).not.toContain('secret');
  });
});

describe('the names of tables', () => {
  test.each([
    ['postgres', 'db.mart.out', 'Other.Raw."T"', 'other.raw.T'],
    ['postgres', 'db.mart.out', 'crm.t', 'db.crm.t'],
    ['snowflake', 'DB.MART.OUT', 'db.crm.t', 'DB.CRM.T'],
    ['snowflake', 'DB.mart.out', 'DB.crm.t', 'DB.crm.t'],
    ['snowflake', 'DB.MART.OUT', 'crm.t', undefined],
    ['bigquery', 'my-project.mart.out', '`my-project.crm.T`', 'my-project.crm.T'],
    ['spark', '/warehouse/out', 't', undefined],
  ])('in %s beside %s, %s is %s', (dialect, output, name, full) => {
    const { unlisted, gaps } = analyse({ sql: `select x from ${name}`, dialect, tables: [written(output)] });
    expect(unlisted.map((each) => each.name)).toEqual(full ? [full] : []);
    expect(gaps.map(({ kind }) => kind)).toEqual(full ? [] : ['UNKNOWN_TABLE']);
  });

  test.each([
    ['select x from a.b.t', table('b.t')],
    ['select x from `T`', table('/files/t', undefined, { aliases: ['default.t'] })],
  ])('%s finds its table', (sql, source) => {
    expect(analyse({ sql, dialect: 'spark', tables: [source, OUT] }).outputs[0]?.reads[0]?.name).toBe(source.name);
  });

  test.each([
    ['postgres', 'set search_path to old'],
    ['snowflake', 'use schema db.old'],
  ])('%s: %s settles which is meant', (dialect, setting) => {
    const { outputs } = ask(`${setting}; insert into mart.out (x) select id from users`, dialect, [
      OUT,
      table('db.old.users'),
    ]);
    expect(outputs[0]?.reads.map(({ name }) => name)).toEqual(['db.old.users']);
  });

  test('the defaults of a question settle which is meant', () => {
    const tables = [OUT, table('db.raw.users'), table('db.old.users')];
    const defaults = { database: 'db', schema: 'old' };
    const { outputs } = analyse({ sql: 'select id from users', dialect: 'postgres', defaults, tables });
    expect(outputs[0]?.reads.map(({ name }) => name)).toEqual(['db.old.users']);
  });

  test('the namespace of the written table gives the dialect', () => {
    const tables = [table('t', 'a'), written('out', undefined, { namespace: 'mysql://db:3306' })];
    expect(analyse({ sql: 'select "a" as x from t', tables }).outputs[0]?.columns).toEqual([{ name: 'x', inputs: [] }]);
  });
});
