// Each script is followed twice: as the SQL of a run, and as a file that is cut into one job for each table.
import { PLPGSQL } from './plpgsql-cases.js';
import { testScripts } from './script-support.js';

testScripts('PostgreSQL', 'postgres', PLPGSQL);

testScripts('T-SQL', 'tsql', [
  [
    'variables, with no semicolons',
    `DECLARE @e nvarchar(9), @n AS nvarchar(9) = (SELECT MAX(name) FROM raw.users), @c varchar(2)
      SELECT TOP (1) @e = email, @c = CASE WHEN id > 1 THEN country ELSE '' END FROM raw.users WITH (NOLOCK) ORDER BY id
      SET @e += @n
      SET NOCOUNT ON
      INSERT mart.a VALUES (@e, @c)`,
    'a.x<users.email a.x<users.name a.y<users.country',
  ],
  [
    'a query that finds no row leaves a variable as it was',
    `DECLARE @v varchar(9) = (SELECT MAX(email) FROM raw.users) SELECT @v = note FROM raw.orders INSERT mart.a (x) VALUES (@v)`,
    'a.x<orders.note a.x?users',
  ],
  [
    'a procedure with branches, a loop and TRY',
    `CREATE OR ALTER PROC mart.load @n int = 1, @o varchar(9) OUTPUT WITH EXECUTE AS OWNER AS
      IF OBJECT_ID('tempdb..#t') IS NOT NULL DROP TABLE #t
      SELECT email, name INTO #t FROM raw.users
      BEGIN TRY
        BEGIN TRAN
        IF @n = 1 INSERT INTO a (x) SELECT email FROM #t;
        ELSE IF EXISTS (SELECT 1 FROM raw.orders) BEGIN UPDATE b SET x = t.name FROM mart.b b JOIN #t t ON 1 = 1 END
        ELSE PRINT 'none'
        WHILE @n < 3 BEGIN
          WITH o AS (SELECT note FROM raw.orders) INSERT mart.c (y) SELECT note FROM o OPTION (MAXDOP 1)
          SET @n = @n + 1 IF @n > 9 BREAK
        END
        COMMIT
      END TRY
      BEGIN CATCH ROLLBACK; THROW END CATCH
      GO`,
    'a.x<users.email b.x<users.name c.y<orders.note',
  ],
  [
    'a table variable with an identity and a computed column',
    `DECLARE @t TABLE (n int IDENTITY(1, 1) PRIMARY KEY, v varchar(9), w AS LOWER(v), z varchar(9))
      INSERT @t SELECT email, name FROM raw.users
      UPDATE @t SET z += v WHERE n = 1
      INSERT mart.a SELECT t.w, z FROM @t t`,
    'a.x<users.email a.y<users.email a.y<users.name',
  ],
  [
    'a cursor',
    `DECLARE @e varchar(9), @n varchar(9)
      DECLARE k CURSOR LOCAL FAST_FORWARD FOR SELECT email, name FROM raw.users FOR READ ONLY
      OPEN k FETCH NEXT FROM k INTO @e, @n
      WHILE @@FETCH_STATUS = 0 BEGIN INSERT mart.a VALUES (@n, @e) FETCH NEXT FROM k INTO @e, @n END
      CLOSE k DEALLOCATE k`,
    'a.x<users.name a.y<users.email',
  ],
  [
    'OUTPUT',
    `DELETE TOP (9) u OUTPUT deleted.email, deleted.name INTO mart.a (y, x) FROM raw.users u WHERE id = 1
      DECLARE @t TABLE (act varchar(9), v varchar(9));
      MERGE mart.b AS t USING raw.orders AS s ON 1 = 0 WHEN NOT MATCHED THEN INSERT (x) VALUES (s.amount) OUTPUT $action, s.note INTO @t;
      INSERT mart.c SELECT * FROM @t`,
    'a.x<users.name a.y<users.email b.x<orders.amount c.y<orders.note',
  ],
  [
    'INSERT … EXEC, output parameters and a table as a parameter',
    `CREATE TYPE dbo.list AS TABLE (v varchar(9))
      GO
      CREATE PROCEDURE dbo.p (@l dbo.list READONLY, @o varchar(9) OUT) AS BEGIN SELECT @o = note FROM raw.orders; SELECT 1, v FROM @l END
      GO
      DECLARE @l dbo.list, @o varchar(9), @r int
      INSERT @l SELECT email FROM raw.users
      INSERT INTO mart.a EXEC @r = dbo.p @o = @o OUTPUT, @l = @l
      INSERT mart.b (x) VALUES (@o)`,
    'a.y<users.email b.x<orders.note',
  ],
  [
    'functions',
    `CREATE FUNCTION dbo.f (@k int) RETURNS varchar(9) WITH SCHEMABINDING AS BEGIN RETURN (SELECT email FROM raw.users WHERE id = @k) END
      GO
      CREATE FUNCTION dbo.g (@v varchar(9)) RETURNS @r TABLE (p varchar(9), q int) AS BEGIN INSERT @r VALUES (@v, 1) RETURN END
      GO
      CREATE FUNCTION dbo.h () RETURNS TABLE AS RETURN WITH u AS (SELECT name FROM raw.users) SELECT name FROM u
      GO
      INSERT mart.a SELECT dbo.f(user_id), g.p FROM raw.orders CROSS APPLY dbo.g(note) g
      INSERT mart.b (x) SELECT name FROM dbo.h()`,
    'a.x<users.email a.y<orders.note b.x<users.name',
  ],
  [
    'a trigger',
    `CREATE TRIGGER t ON raw.users AFTER INSERT, UPDATE AS IF UPDATE(email)
      INSERT mart.a SELECT i.email, d.name FROM inserted i JOIN deleted d ON i.id = d.id`,
    'a.x<users.email a.y<users.name',
  ],
  [
    'an UPDATE that sets a variable, and one through a CTE',
    `DECLARE @v varchar(9); UPDATE raw.users SET @v = email;
      WITH k AS (SELECT x AS p FROM mart.a) UPDATE k SET p = @v`,
    'a.x<users.email',
  ],
  [
    'GOTO',
    `DECLARE @p varchar(9), @q varchar(9)
      again: INSERT mart.a (x) VALUES (@q) SET @q = @p SET @p = (SELECT MAX(email) FROM raw.users) IF @q IS NULL GOTO again`,
    'a.x<users.email',
  ],
  [
    'dynamic SQL that is constant',
    `DECLARE @s nvarchar(max) = N'INSERT mart.' + QUOTENAME('a'), @n varchar(9) = (SELECT MAX(name) FROM raw.users)
      SET @s = @s + N' SELECT email, @p FROM raw.users' EXEC sp_executesql @s, N'@p varchar(9)', @p = @n
      EXEC ('INSERT mart.b (x) SELECT note FROM raw.orders')`,
    'a.x<users.email a.y<users.name b.x<orders.note',
  ],
  [
    'a switch and a rename',
    `ALTER TABLE mart.a SWITCH PARTITION 1 TO mart.b PARTITION 1
      SELECT email x, name y INTO mart.c_new FROM raw.users DROP TABLE mart.c EXEC sp_rename 'mart.c_new', 'c'`,
    'b.x<a.x b.y<a.y c.x<users.email c.y<users.name',
  ],
  [
    'a computed column',
    'CREATE TABLE mart.a (x varchar(9), y AS UPPER(x) PERSISTED NOT NULL) INSERT mart.a SELECT email FROM raw.users',
    'a.x<users.email a.y<a.x',
  ],
]);

testScripts('Snowflake', 'snowflake', [
  [
    'session variables',
    `set (e, n) = (select max(email), max(name) from raw.users); set t = 'mart.a'; insert into identifier($t) values ($n, $e);`,
    'a.x<users.name a.y<users.email',
  ],
  [
    'a block with a RESULTSET and cursors',
    `execute immediate $$ declare e varchar; res resultset default (select email from raw.users); k cursor for res; bad exception (-20001, 'z');
      begin
        for r in k do let m := r.email; insert into mart.a (x) values (:m); end for;
        let n := (select max(name) from raw.users);
        let j cursor for select note, ? from raw.orders; open j using (n); fetch j into e, n;
        repeat insert into mart.b values (:e, :n); until (n is null) end repeat;
        select country into :e from raw.users; if (e <> '') then insert into mart.c (y) select :e; end if;
      exception when other then raise; end; $$;`,
    'a.x<users.email b.x<orders.note b.y<users.name c.y<users.country',
  ],
  [
    'procedures, with and without quotes',
    `create procedure mart.who() returns varchar language sql execute as caller as declare v varchar; begin v := (select max(email) from raw.users); return v; end;
      create or replace procedure mart.p(n varchar) returns table () as 'begin let v varchar; call mart.who() into :v; insert into a values (:v, :n); end';
      call mart.p((select max(name) from raw.users));`,
    'a.x<users.email a.y<users.name',
  ],
  [
    'functions',
    `create function mart.f(v varchar) returns varchar as 'upper(v)';
      create function mart.g(k int) returns table (p varchar) as $$ select note from raw.orders where user_id = k $$;
      insert into mart.a select mart.f(email), p from raw.users, table(mart.g(id));`,
    'a.x<users.email a.y<orders.note',
  ],
  [
    'a task on a stream',
    `create stream raw.fresh on table raw.users append_only = true;
      create task t warehouse = w when system$stream_has_data('raw.fresh') as
      begin insert into mart.a select email, metadata$action from raw.fresh; end; alter task t resume;`,
    'a.x<users.email',
    'a.x<fresh.email a.y<fresh.metadata$action fresh.country<users.country fresh.email<users.email fresh.id<users.id fresh.name<users.name',
  ],
  [
    'a dynamic table',
    `create or replace dynamic table mart.a (x, y comment 'z') target_lag = downstream warehouse = w as select email x, name y from raw.users;`,
    'a.x<users.email a.y<users.name',
  ],
  [
    'a name with no colon is a column, in a table with no schema too',
    `begin let phone varchar := 'z'; insert into mart.a select phone, :phone from db.raw.leads; end;`,
    'a.x<leads.phone',
  ],
  [
    'the rows of an earlier query, and of a procedure',
    `create procedure p() returns table (e varchar) as $$ declare r resultset; begin r := (select name from raw.users); return table(r); end $$;
      begin select email from raw.users; insert into mart.a (x) select email from table(result_scan(last_query_id())); end;
      insert into mart.b (x) select e from table(p());`,
    'a.x<users.email b.x<users.name',
  ],
  ['a swap', 'alter table mart.a swap with mart.b;', 'a.x<b.x a.y<b.y b.x<a.x b.y<a.y'],
  [
    'a swap with a table that is then dropped',
    'create table mart.n as select email x, name y from raw.users; alter table mart.n swap with mart.a; drop table mart.n;',
    'a.x<users.email a.y<users.name',
  ],
]);

testScripts('BigQuery', 'bigquery', [
  [
    'variables, loops and handlers',
    `declare e, n string; declare s struct<p string, q array<string>> default (select as struct country p, [''] q from raw.users limit 1);
      set (e, n) = (select as struct email, name from raw.users limit 1);
      insert mart.a values (n, s.p);
      outer_loop: for r in (select * from raw.orders) do
        begin while e is not null do insert mart.b values (r.note, e); leave outer_loop; end while;
        exception when error then raise using message = @@error.message; end;
      end for outer_loop;`,
    'a.x<users.name a.y<users.country b.x<orders.note b.y<users.email',
  ],
  [
    'routines',
    `create temp function f(v any type) as (lower(v));
      create table function mart.g(k int64) as select note from raw.orders where id = k;
      create or replace procedure \`db.mart.p\`(in v string, out o string) options (strict_mode = false)
      begin insert mart.a select f(v), note from mart.g(1); set o = (select max(name) from raw.users); end;
      begin declare o string; call mart.p((select max(email) from raw.users), o); insert mart.b (x) values (o); end;`,
    'a.x<users.email a.y<orders.note b.x<users.name',
  ],
  [
    'dynamic SQL that is constant',
    `declare v string; execute immediate "select email from raw.users" into v;
      execute immediate format("""insert %s values (?, 'z')""", 'mart.a') using v; execute immediate 'insert mart.b (y) values (@p)' using v as p;`,
    'a.x<users.email b.y<users.email',
  ],
]);

testScripts('MySQL', 'mysql', [
  [
    'user variables',
    `select email, name into @e, @n from raw.users limit 1; set @c := (select max(country) from raw.users), names utf8, @n = concat(@n, @c);
      insert into mart.a values (@e, @n); insert into mart.b select @p, @p := note from raw.orders;`,
    'a.x<users.email a.y<users.country a.y<users.name b.x<orders.note b.y<orders.note',
  ],
  [
    'a procedure between delimiters',
    `DELIMITER $$
      CREATE DEFINER=\`root\`@\`%\` PROCEDURE mart.p(IN n INT) MODIFIES SQL DATA COMMENT 'costs $$'
      main: BEGIN # it's a comment
        DECLARE e, c VARCHAR(9) CHARACTER SET utf8; DECLARE k CURSOR FOR SELECT email, country FROM raw.users;
        DECLARE CONTINUE HANDLER FOR NOT FOUND, SQLSTATE '23000' INSERT INTO b (x) VALUES (c);
        OPEN k; l: LOOP FETCH k INTO e, c; IF n THEN LEAVE l; ELSEIF n > 1 THEN ITERATE l; END IF; INSERT INTO a (x) VALUES (e); END LOOP l;
      END main$$
      DELIMITER ;
      INSERT INTO mart.c (x) SELECT note FROM raw.orders;`,
    'a.x<users.email b.x<users.country c.x<orders.note',
  ],
  [
    'triggers, as a dump has them',
    `DELIMITER ;;
      /*!50003 CREATE*/ /*!50017 DEFINER=root@localhost*/ /*!50003 TRIGGER t AFTER UPDATE ON raw.users FOR EACH ROW BEGIN
        INSERT INTO mart.a VALUES (OLD.email, NEW.name); END */;;
      DELIMITER ;
      CREATE TRIGGER u BEFORE INSERT ON mart.b FOR EACH ROW SET NEW.y = lower(NEW.x);`,
    'a.x<users.email a.y<users.name b.y<b.x',
  ],
  [
    'a function and an event',
    `create function mart.f(k int) returns text deterministic return (select email from raw.users where id = k);
      create event mart.e on schedule every 1 day do insert into mart.a (x) select mart.f(user_id) from raw.orders;`,
    'a.x<users.email',
  ],
  [
    'an update of several tables',
    'update raw.users u join mart.a on 1 = 1 join mart.b t on 1 = 1 set a.x = u.email, t.y = name;',
    'a.x<users.email b.y<users.name',
  ],
  [
    'a prepared string',
    `set @s = concat('insert into mart.a ', 'select email, ? from raw.users'); select max(note) into @n from raw.orders;
      prepare q from @s; execute q using @n; deallocate prepare q;`,
    'a.x<users.email a.y<orders.note',
  ],
  [
    'an update that joins by USING',
    'update raw.users u join raw.orders o using (id) join mart.a on 1 = 1 set a.x = u.email;',
    'a.x<users.email',
  ],
  [
    'a table from a query, with options and no AS',
    'create table mart.a engine = InnoDB select email x, name y from raw.users;',
    'a.x<users.email a.y<users.name',
  ],
  ['a column that is changed', 'alter table mart.a change x z text, change column y y int;', 'a.z<a.x'],
  [
    'RENAME TABLE',
    `create table mart.n like mart.a; insert into mart.n select email, name from raw.users;
      rename table mart.a to mart.o, mart.n to mart.a; drop table mart.o;`,
    'a.x<users.email a.y<users.name',
  ],
]);

testScripts('DuckDB', 'duckdb', [
  [
    'variables and macros',
    `set variable v = (select max(note) from raw.orders); create macro m(p, q := 'z') as p || md5(q);
      create or replace macro t(k) as table select name from raw.users where id = k;
      insert into mart.a select m(email, q := name), getvariable('v') from raw.users; insert into mart.b (x) from t(1);`,
    'a.x<users.email a.x<users.name# a.y<orders.note b.x<users.name',
  ],
]);

testScripts('Hive', 'hive', [
  [
    'several inserts from one FROM',
    `from raw.users u insert overwrite table mart.a select u.email, u.name where id > 1 insert into table mart.b select country, count(*) group by country`,
    'a.x<users.email a.y<users.name b.x<users.country',
  ],
]);

testScripts('Oracle', 'oracle', [
  [
    'a procedure with a cursor and a hint',
    `create or replace procedure p (n in number) is cursor k is select email from raw.users;
    begin for r in k loop insert /*+ append */ into mart.a (x) values (r.email); end loop; end p;\n/`,
    'a.x<users.email',
  ],
]);
