// Scripts that PostgreSQL can run. test/interop/scripts.test.ts checks their flows against it.
import type { ScriptCase } from './script-support.js';

const block = (declarations: string, body: string) => `do $$ declare ${declarations} begin ${body} end $$;`;

export const PLPGSQL: ScriptCase[] = [
  [
    'SELECT INTO, before or after FROM',
    block(
      'e text; n text; c text;',
      `select email, name into strict e, n from raw.users limit 1; select country from raw.users into c;
      insert into mart.a values (e, c); insert into mart.b (y) values (upper(n));`,
    ),
    'a.x<users.email a.y<users.country b.y<users.name',
  ],
  [
    'a variable that is given another value',
    block(
      'v text := (select max(email) from raw.users);',
      `insert into mart.a (x) values (v); v = md5(v); insert into mart.b (x) values (v);`,
    ),
    'a.x<users.email b.x<users.email#',
  ],
  [
    'either branch may run, and neither sees the other',
    block(
      'v text; w text;',
      `for i in 1..3 loop
        select email, name into v, w from raw.users;
        if i = 1 then v := w; insert into mart.b (x) values (v);
        elsif i = 2 then insert into mart.c (x) values (v);
        else v := case when i > 5 then 'z' else v end; end if;
        insert into mart.a (x) values (v);
      end loop;`,
    ),
    'a.x<users.email a.x<users.name b.x<users.name c.x<users.email',
  ],
  [
    'a CASE statement',
    block(
      'n int := 1;',
      `case n when 1, 2 then insert into mart.a (x) select email from raw.users; else null; end case;`,
    ),
    'a.x<users.email',
  ],
  [
    'a value moves one variable further in each round of a loop',
    block(
      'p text; q text; r text; n int := 0;',
      `<<again>> while n < 5 loop insert into mart.a (x) values (r); r := q; q := p; p := (select max(email) from raw.users);
      n := n + 1; exit again when n > 9; end loop again;`,
    ),
    'a.x<users.email',
  ],
  [
    'FOR over a query, with a record or with variables',
    block(
      'r record; e text; c text;',
      `for r in select * from raw.users loop insert into mart.a values (r.email, r.country); end loop;
      for e, c in select name, country from raw.users loop insert into mart.b values (e, c); end loop;`,
    ),
    'a.x<users.email a.y<users.country b.x<users.name b.y<users.country',
  ],
  [
    'a row type takes columns by position',
    block(
      'r mart.c%rowtype;',
      `select email y, name x into r from raw.users; r.y := md5(r.y); insert into mart.a values (r.*);`,
    ),
    'a.x<users.email a.y<users.name#',
  ],
  [
    'cursors',
    block(
      'k cursor (t text) for select email, t from raw.users; j refcursor; e text; n text; r record;',
      `open k((select max(name) from raw.users)); loop fetch k into e, n; exit when not found; insert into mart.a values (e, n); end loop; close k;
      open j for select note from raw.orders; fetch next from j into r; insert into mart.b (x) values (r.note);
      for q in k('z') loop insert into mart.c (x) values (q.email); end loop;`,
    ),
    'a.x<users.email a.y<users.name b.x<orders.note c.x<users.email',
  ],
  [
    'FOREACH and elements of an array',
    block(
      'l text[]; e text;',
      `l[1] := (select max(email) from raw.users); l[2] := 'z'; foreach e in array l loop insert into mart.a (x) values (e); end loop;`,
    ),
    'a.x<users.email',
  ],
  [
    'a handler sees what a variable held on the way',
    block(
      'v text;',
      `begin v := (select max(email) from raw.users); perform 1 / (length(v) - length(v)); v := 'z';
      exception when division_by_zero or no_data_found then insert into mart.a (x) values (v); when others then raise; end;`,
    ),
    'a.x<users.email',
  ],
  [
    'an inner block hides a variable',
    block(
      'v text := (select max(email) from raw.users);',
      `declare v text := 'z'; begin insert into mart.a (x) values (v); end; insert into mart.b (x) values (v);`,
    ),
    'b.x<users.email',
  ],
  [
    'RETURNING INTO',
    block(
      'v text;',
      `delete from raw.users u where id = '1' or true returning u.email into v; insert into mart.b (x) values (v);`,
    ),
    'b.x<users.email',
  ],
  [
    'a procedure that writes three tables, in any quoting',
    `create procedure p() language plpgsql as 'begin
      create temp table t as select email, name from raw.users where country <> ''z'';
      insert into mart.a (x) select email from t; insert into mart.b (x) select note from raw.orders;
      update t set email = name; insert into mart.c (x) select email from t; end'; call p();`,
    'a.x<users.email b.x<orders.note c.x<users.name',
  ],
  [
    'arguments by position and by name, and output parameters',
    `create procedure put(p text, q text default 'z', inout r text default null) language plpgsql as $b$
    begin insert into mart.a values (p, q); select name into r from raw.users; end $b$;
    ${block('e text := (select max(email) from raw.users); o text;', 'call put(q => e, p => null, r => o); insert into mart.b (x) values (o);')}`,
    'a.y<users.email b.x<users.name',
  ],
  [
    'functions in SQL',
    `create function f(text, n text) returns text language sql as $$ select 1; select $1 || md5(f.n) $$;
    create function g(k text) returns text return (select max(note) from raw.orders where id <> k);
    create function h() returns table (p text, q text) begin atomic select name, country from raw.users; end;
    insert into mart.a select f(email, name), g(id) from raw.users; insert into mart.b select q, p from h();`,
    'a.x<users.email a.x<users.name# a.y<orders.note b.x<users.country b.y<users.name',
  ],
  [
    'RETURN QUERY, RETURN NEXT and OUT',
    `create function f() returns table (p text, q text) as $$ begin
      return query select email, 'z' from raw.users; q := (select max(note) from raw.orders); return next; end $$ language plpgsql;
    create function g(out p text, out q text) language plpgsql as $$ begin select name, country into p, q from raw.users; end $$;
    insert into mart.a select * from f(); insert into mart.b (x) select (g()).q;`,
    'a.x<users.email a.y<orders.note b.x<users.country',
  ],
  [
    'an early RETURN leaves an output parameter as it was',
    `create function f(e text, out o text) language plpgsql as $$ begin o := e; if e <> '' then return; end if; o := 'z'; end $$;
    insert into mart.a (x) select f(email) from raw.users;`,
    'a.x<users.email',
  ],
  [
    'a function that calls itself with its arguments turned',
    `create function f(p text, q text, n int) returns text language plpgsql as $$
    begin if n = 0 then return p; end if; return f(q, p, n - 1); end $$;
    insert into mart.a (x) select f('z', email, 1) from raw.users;`,
    'a.x<users.email',
  ],
  [
    'overloads are told apart by how much they take',
    `create function f(p text) returns text return md5(p); create function f(p text, q text) returns text return q;
    insert into mart.a select f(email), f(email, name) from raw.users;`,
    'a.x<users.email# a.y<users.name',
  ],
  [
    'a function that writes',
    `create function note(m text) returns void language sql as $$ insert into mart.c (x) values (m) $$;
    ${block('', 'perform note(email) from raw.users;')}`,
    'c.x<users.email',
  ],
  [
    'triggers',
    `create function keep() returns trigger language plpgsql as $$ begin
      if tg_op = 'INSERT' then new.y := lower(new.x); insert into mart.b values (to_jsonb(new), new.x); end if; return new; end $$;
    create trigger k before insert or update on mart.a for each row execute function keep();
    insert into mart.a (x) select email from raw.users;`,
    'a.x<users.email a.y<a.x b.x<a.x b.y<a.x',
  ],
  [
    'a transition table and a rule',
    `create function keep() returns trigger language plpgsql as $$ begin insert into mart.b (x) select x from fresh; return null; end $$;
    create trigger k after insert on mart.a referencing new table as fresh for each statement execute procedure keep();
    create rule r as on insert to mart.a do also (insert into mart.c (y) values (new.y); notify done);
    insert into mart.a select email, name from raw.users;`,
    'a.x<users.email a.y<users.name b.x<a.x c.y<a.y',
  ],
  [
    'dynamic SQL that is constant',
    `create procedure copy_to(t text) language plpgsql as $$ declare v text; begin
      execute 'select name ' || 'from raw.users' into v;
      execute format('insert into mart.%I select email, $1 from raw.users where country <> %L', t, 'z') using v; end $$;
    call copy_to('b');`,
    'b.x<users.email b.y<users.name',
  ],
  [
    'prepared statements and EXPLAIN ANALYZE',
    `prepare q (text) as insert into mart.a select email, $1 from raw.users; execute q('z');
    explain (analyze, costs off) insert into mart.b (x) select name from raw.users; explain insert into mart.c (x) select name from raw.users;`,
    'a.x<users.email b.x<users.name',
  ],
  [
    'settings as variables',
    `select set_config('app.who', email, false) from raw.users; insert into mart.a (x) values (current_setting('app.who'));`,
    'a.x<users.email',
  ],
  [
    'a temporary table that is emptied',
    `create temp table t (v text); insert into t select email from raw.users; insert into mart.a (x) select v from t;
    truncate t; insert into t select name from raw.users; insert into mart.b (x) select v from t;
    delete from t; insert into t select country from raw.users; delete from t where v = 'z'; insert into mart.c (x) table t;`,
    'a.x<users.email b.x<users.name c.x<users.country',
  ],
  [
    'a temporary table that only a branch empties',
    `create temp table t as select email from raw.users; ${block('', 'if false then truncate t; end if;')} insert into mart.a (x) select * from t;`,
    'a.x<users.email',
  ],
  [
    'a truncation that is rolled back',
    'create temp table t as select email from raw.users; savepoint s; truncate t; rollback to s; insert into mart.a (x) select * from t;',
    'a.x<users.email',
  ],
  [
    'a temporary view shows what its table is given later',
    `create temp table t (v text) on commit drop; create temp view w as select v from t; insert into t select email from raw.users;
    insert into mart.a (x) select v from w; insert into mart.b (x) select v from w;`,
    'a.x<users.email b.x<users.email',
  ],
  [
    'a variable after the label of its block',
    `do $$ <<o>> declare v text; begin o.v := (select max(email) from raw.users);
    declare v text; begin insert into mart.a values (o.v, v); end; end o $$;`,
    'a.x<users.email',
  ],
  [
    'a generated column of a temporary table',
    `create temp table t (v text, w text generated always as (lower(v)) stored); insert into t (v) select email from raw.users;
    insert into mart.a (x) select w from t;`,
    'a.x<users.email',
  ],
  [
    'ALTER … USING',
    'insert into mart.a (x) select email from raw.users; alter table mart.a alter column y type text using x, alter x type text using x::text;',
    'a.x<users.email a.y<a.x',
  ],
  [
    'a search path of several schemas',
    'set search_path to "$user", mart, raw; insert into a (x) select email from users;',
    'a.x<users.email',
  ],
  [
    'a table that takes the place of another, with its columns renamed',
    `create table mart.a_new as select email as y, name as x from raw.users;
    alter table mart.a_new rename x to z; alter table mart.a_new rename column y to x; alter table mart.a_new rename z to y;
    alter table mart.a rename to a_old; alter table mart.a_new rename to a; drop table mart.a_old;`,
    'a.x<users.email a.y<users.name',
  ],
];
