// What cannot be followed in a script is a doubt on all that it could affect, and on no more.
import { describe, expect, test } from '@jest/globals';
import { statementsOf } from '../../../ingestors/sql/splitting/index.js';
import { dialectNamed, GENERIC } from '../../../ingestors/sql/syntax/dialects.js';
import { isHarmless } from '../../../ingestors/sql/syntax/statement-kinds.js';
import { asFiles, asRun, flowsIn, testScripts } from './script-support.js';
import { ask, summary, written } from './support.js';

const B = 'insert into mart.b (x) select note from raw.orders;';
const procedure = (body: string, head = 'p(t text)') =>
  `create procedure ${head} language plpgsql as $$ declare v text; begin ${body} end $$;`;

testScripts('doubts in PostgreSQL', 'postgres', [
  [
    'dynamic SQL whose target is certain',
    procedure(`execute 'insert into mart.a select ' || t || ' from raw.users'; ${B}`),
    'a?users b.x<orders.note',
  ],
  [
    'dynamic SQL with unknown pieces only in its literals',
    procedure(`execute format('insert into mart.a (x) select email from raw.users where name = %L', t);`),
    'a.x<users.email a?users',
  ],
  [
    'dynamic SQL whose target is known in part',
    procedure(`execute 'insert into mart.' || t || ' select email, name from raw.users';`),
    'a?users b?users c?users',
  ],
  [
    'dynamic SQL whose target is not known',
    procedure(`execute format('insert into %I select email from raw.users', t); ${B}`),
    'b.x<orders.note b?orders b?users',
  ],
  [
    'dynamic SQL that only reads',
    procedure(`execute 'select ' || t || ' from raw.users' into v; insert into mart.a values (v, 'z'); ${B}`),
    'a.x?users b.x<orders.note',
  ],
  ['dynamic SQL that moves no rows', procedure(`execute 'truncate ' || t; ${B}`), 'b.x<orders.note'],
  [
    'a string that a loop adds to',
    procedure(
      `v := 'insert into mart.a select email'; loop v := v || ', name'; end loop; execute v || ' from raw.users';`,
    ),
    'a.x<users.email a.y<users.name a?users',
  ],
  [
    'an assignment that cannot be parsed',
    procedure(`v := (select from from raw.users); insert into mart.a values ('z', v); ${B}`),
    'a.y?users b.x<orders.note',
  ],
  [
    'an unknown procedure, which may change a temporary table',
    `create temp table t (v text); call fill((select max(email) from raw.users)); insert into mart.a (x) select v from t;`,
    'a?users',
  ],
  [
    'a body in another language',
    `create procedure p() language plpython3u as $$ plpy.execute("insert into mart.a select email, name from raw.users") $$;`,
    'a?users',
  ],
  [
    'a trigger that builds its SQL from the name of its table',
    `create function keep() returns trigger language plpgsql as $$ begin
        execute format('insert into %I.%I select ($1).*', tg_table_schema, tg_argv[0]) using new; return new; end $$;
      create trigger keep after insert on mart.a for each row execute function keep('b');`,
    'b.x<a.x b.y<a.y',
  ],
]);

test('a statement that cannot be parsed says nothing of its target, and leaves other outputs alone', () => {
  const answer = asRun(`insert into mart.a select from from raw.users; ${B}`, 'postgres');
  expect([flowsIn([answer]), answer.gaps.map(({ kind }) => kind)]).toEqual(['b.x<orders.note', ['UNPARSED']]);
});

test('an UPDATE of several tables that cannot be parsed may have written any of them', async () => {
  const { jobs } = await asFiles(['update raw.users u join mart.a t on 1 = 1 set t.x = u.email order by ((('], 'mysql');
  expect(jobs.map(({ outputs }) => outputs)).toEqual([['a', 'users']]);
});

test('an UPDATE of several tables finds the one that has a column by their schemas', async () => {
  const sql = 'update raw.users u join mart.a t on 1 = 1 set x = u.email';
  expect([flowsIn([asRun(sql, 'mysql')]), (await asFiles([sql], 'mysql')).flows]).toEqual([
    'a.x<users.email',
    'a.x<users.email',
  ]);
});

test('routines that the question gives are followed, and the others are named', () => {
  const routines = [
    {
      name: 'db.util.put',
      definition: procedure('insert into mart.a (x) values (t); call util.tell();', 'util.put(t text)'),
    },
  ];
  const answer = asRun('call util.put((select max(email) from raw.users))', 'postgres', { routines });
  expect([flowsIn([answer]), answer.calls]).toEqual(['a.x<users.email a?users', ['util.tell']]);
});

test('what the name of the output leaves out is the session’s', () => {
  const { unlisted } = ask('create table mart.out as select x from crm.t', 'duckdb');
  expect(unlisted.map(({ name }) => name)).toEqual(['db.crm.t']);
});

test('a star that cannot be expanded leaves the named columns of a known table alone', () => {
  const answer = ask('create table out as select *, 1 one from bare', 'postgres', [written('db.mart.out', 'p one')]);
  expect(summary(answer).$blind).toBe('bare(p)');
});

test.each([
  'create publication p for table t',
  'create subscription s connection x publication p',
  'alter schema a swap with b',
  'create schema a clone b',
  'create alert a if (exists (select 1)) then insert into t select 1',
  'explain analyze insert into t select 1',
  'delete from t output deleted.a into u',
  'restore table t from x',
  'frobnicate t',
])('%s is harmless only if it is a publication', (sql) => {
  expect(statementsOf(sql, GENERIC).map(isHarmless)).toEqual([sql.includes('create publication')]);
});

describe('the jobs of a file', () => {
  test('each has only what its table needs of a procedure', async () => {
    const sql = `CREATE PROC mart.p AS BEGIN
DECLARE @e text
DECLARE @n text
SET @e = (SELECT MAX(email) FROM raw.users)
IF 1 = 1 INSERT mart.a (x) VALUES (@e) ELSE INSERT mart.b (x) SELECT note FROM raw.orders
INSERT mart.a VALUES ('kim@example.com', 'z')
END`;
    const { jobs } = await asFiles([sql], 'tsql');
    expect(jobs.map(({ query, inputs }) => [query.replace(/\s+/g, ' '), inputs])).toEqual([
      [
        'CREATE PROC mart.p AS BEGIN DECLARE @e text; SET @e = (SELECT MAX(email) FROM raw.users); IF 1 = 1 INSERT mart.a (x) VALUES (@e); END; GO',
        ['users'],
      ],
      [
        'CREATE PROC mart.p AS BEGIN IF 1 = 1 BEGIN END; ELSE INSERT mart.b (x) SELECT note FROM raw.orders; END; GO',
        ['orders'],
      ],
    ]);
  });

  test('a routine of another file goes with the job that calls it', async () => {
    const { jobs, flows } = await asFiles(
      [
        'insert into mart.a (x) values (util.who()); insert into mart.b (y) values (util.who());',
        'set search_path = util; create function who() returns text return (select max(email) from raw.users);',
      ],
      'postgres',
    );
    expect(flows).toBe('a.x<users.email b.y<users.email');
    expect(jobs.map(({ query, routines }) => [query, routines?.map(({ name }) => name)])).toEqual([
      ['insert into mart.a (x) values (util.who());', ['db.util.who']],
      ['insert into mart.b (y) values (util.who());', ['db.util.who']],
    ]);
  });

  test('a call that gives nothing to the procedure of another file makes no second job', async () => {
    const { jobs } = await asFiles(['EXEC mart.p 1', `CREATE PROC mart.p @n int AS ${B}`], 'tsql');
    expect(jobs.map(({ name }) => name)).toEqual(['db.mart.b:1.sql']);
  });

  test('a variable that is set again does not bring its past along', async () => {
    const sql = Array.from(
      { length: 50 },
      (_, n) => `set @v = (select c${n} from raw.t); insert into mart.t${n} (x) values (@v);`,
    );
    const { jobs } = await asFiles([sql.join('\n')], 'mysql');
    expect(jobs.map(({ query }) => statementsOf(query, dialectNamed('mysql') ?? GENERIC).length)).toEqual(
      sql.map(() => 2),
    );
  });
});

test('functions that each call the next twice are not run twice as often at each level', () => {
  const levels = Array.from(
    { length: 30 },
    (_, n) => `create function f${n + 1}(v text) returns text return f${n}(v) || f${n}(v);`,
  );
  const sql = `create function f0(v text) returns text return v; ${levels.join('')} insert into mart.a (x) select f30(email) from raw.users`;
  expect(flowsIn([asRun(sql, 'postgres')])).toBe('a.x<users.email');
});

test('calls that multiply with other arguments each time end in a doubt on all that they may write', () => {
  const levels = Array.from(
    { length: 30 },
    (_, n) =>
      `create procedure p${n + 1}(v text) language plpgsql as $$ begin call p${n}(v || '0'); call p${n}(v || '1'); end $$;`,
  );
  const first = 'create procedure p0(v text) language sql as $$ insert into mart.a (x) select email from raw.users $$;';
  const answer = asRun(`${first} ${levels.join('')} call p30('');`, 'postgres');
  expect(flowsIn([answer])).toBe('a.x<users.email a?a a?users');
  expect(answer.gaps.map(({ message }) => message)).toEqual([expect.stringContaining('more calls than are followed')]);
});
