// `headwater ingest sql` against a server. Each test has a warehouse of its own.
import { mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { commandsFor, save, scratch, start } from '../../cli/harness.js';
import { ASSET, apiAt, nameOf } from '../../support/api.js';
import { prove } from '../../support/proofs.js';
import { useServer } from '../../support/server.js';

const server = useServer();
const { run } = commandsFor(() => server.url);

function warehouse(folder, namespace = `postgres://${folder}:5432`, options = ['--database', 'shop']) {
  const api = apiAt(server.url, namespace);
  const write = (files) => {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(scratch, folder, name)), { recursive: true });
      save(join(folder, name), content);
    }
  };
  const words = (path = folder) => ['ingest', 'sql', path, '-n', namespace, '--root', folder, ...options];
  const edge = `from ${ASSET} to ${ASSET} parsed`;
  const into = async (name) =>
    (
      await api.ask(
        `lineage(of: { dataset: ${api.named(name)} }, direction: UPSTREAM, depth: 1) {
          edges { ${edge} blind job { name } columnEdges { ${edge} } } }`,
      )
    ).edges.filter(({ to }) => to.name === name);
  return {
    ...api,
    write,
    words,
    into,
    column: (path) => {
      const dot = path.lastIndexOf('.');
      return { column: { namespace, dataset: path.slice(0, dot), name: path.slice(dot + 1) } };
    },
    async ingest(files = {}, path = folder) {
      write(files);
      return run(words(path));
    },
    scan: (name, columns) =>
      api.sendOne({
        source: 'scan',
        takenAt: '2026-01-01T00:00:00Z',
        namespace,
        datasets: [{ name, fields: columns.split(' ').map((column) => ({ name: column, type: 'text' })) }],
      }),
    /** The edges between columns that lead into a table, as `table.column>column`. */
    feeds: async (name) =>
      (await into(name))
        .flatMap(({ columnEdges }) => columnEdges.filter(({ to }) => to.dataset))
        .map(({ from, to }) => `${nameOf(from).split('.').slice(-2).join('.')}>${to.name}`)
        .toSorted(),
  };
}

const clean = (events) => ({ code: 0, stdout: `Ingested ${events}.\n`, stderr: '' });

test('stars expand over what the server knows and what other files create, in any order', async () => {
  const t = warehouse('stars');
  await t.scan('shop.raw.users', 'id email');
  const sent = await t.ingest({
    'a_report.sql': 'create view report as select * from mart.people',
    'b_load.sql': 'insert into mart.people select * from staged',
    'deep/c_staged.SQL': 'create view staged as select *, md5(email) as hash from raw.users',
    'd_tables.sql': 'create table mart.people (key int, mail text);\nalter table mart.people add column digest text;',
    'notes.md': 'Not SQL.',
  });
  expect(sent).toEqual(clean('4 events'));
  expect(await t.feeds('shop.mart.people')).toEqual(['staged.email>mail', 'staged.hash>digest', 'staged.id>key']);
  expect(await t.feeds('shop.public.report')).toEqual(['people.digest>digest', 'people.key>key', 'people.mail>mail']);
  expect(await t.columns({ dataset: { namespace: t.namespace, name: 'shop.mart.people' } })).toEqual([
    'key:int',
    'mail:text',
    'digest:text',
  ]);
  const [edge] = await t.into('shop.public.staged');
  expect(edge).toMatchObject({ blind: false, parsed: true, job: { name: 'shop.public.staged:deep/c_staged.SQL' } });
  expect(edge.columnEdges.map(({ parsed }) => parsed)).toEqual([true, true, true]);

  await t.tag(t.column('shop.raw.users.email'), 'pii');
  expect([
    await t.tags(t.column('shop.public.report.mail')),
    await t.tags(t.column('shop.public.report.digest')),
  ]).toEqual([['pii'], []]);
  const proof = await prove(t, { asset: t.column('shop.public.report.mail') }, { direction: 'UPSTREAM' });
  expect(proof.members).toContain('shop.raw.users.email');

  const latest = () => t.ask('audit(newestFirst: true, first: 1) { edges { cursor } }');
  const before = await latest();
  expect(await t.ingest()).toEqual(clean('4 events'));
  expect(await latest()).toEqual(before);
});

test('a script joins each table to its own sources only, through temporary tables and settings', async () => {
  const t = warehouse('script');
  const sent = await t.ingest({
    'night.sql': `create temp table t as select email from raw.users;
      create table a as select * from t;
      insert into a values ('kim@example.com');
      set search_path to mart;
      create table b_new as select u.name, users.total from raw.users u join users using (id);
      alter table b_new rename to b;
      create table users (id int, total int);`,
  });
  expect(sent).toEqual(clean('3 events'));
  expect(await t.list('datasets')).toEqual(['shop.mart.b', 'shop.mart.users', 'shop.public.a', 'shop.raw.users']);
  expect((await t.into('shop.public.a')).map(({ from }) => from.name)).toEqual(['shop.raw.users']);
  expect(await t.feeds('shop.public.a')).toEqual(['users.email>email']);
  expect((await t.into('shop.mart.b')).map(({ from, blind }) => [from.name, blind]).toSorted()).toEqual([
    ['shop.mart.users', false],
    ['shop.raw.users', false],
  ]);
  const { facets } = await t.job('shop.public.a:night.sql', 'facets');
  expect(facets.sql.query).toBe(
    'create temp table t as select email from raw.users;\ncreate table a as select * from t;',
  );
});

test('a changed file replaces its edges, but one that no longer parses ends none', async () => {
  const t = warehouse('changed');
  const view = (name, column) => `create view ${name} as select ${column} as x from users;\n`;
  await t.ingest({ 'v.sql': view('a', 'email') + view('b', 'email') + view('c', 'email') });
  await t.tag(t.column('shop.public.users.email'), 'pii');
  const tagged = () => t.list('columns', { tag: 'pii' });
  const all = await tagged();
  expect(all).toHaveLength(4);

  await t.ingest({ 'v.sql': `create view a as select email x from users where;\ncreat view b as select 1;` });
  expect(await tagged()).toEqual(all);

  const changed = { 'v.sql': `${view('a', 'name')}create view b as select 1 as x;` };
  expect(await t.ingest(changed, 'changed/v.sql')).toEqual(clean('3 events'));
  expect(await tagged()).toEqual(['shop.public.users.email']);
  expect(await t.feeds('shop.public.a')).toEqual(['users.name>x']);
  expect([await t.into('shop.public.b'), await t.into('shop.public.c')]).toEqual([[], []]);
  expect(await t.ingest()).toEqual(clean('2 events'));
});

test('what cannot be resolved stays blind, and is reported with its file and line', async () => {
  const t = warehouse('gaps');
  const { code, stderr } = await t.ingest({
    'g.sql': [
      '-- Nobody knows the columns of events.',
      'create view a as select * from events;',
      'insert into b (x) select from from events;',
      'insert into log_{{ day }} select 1;',
      'select * from events;',
      'call refresh();',
      'create function f() returns int as $$ select 1 $$ language sql;',
      "select 'no end",
    ].join('\n'),
  });
  expect([code, ...stderr.trim().split('\n')]).toEqual([
    0,
    'gaps/g.sql:2: warning: The columns of shop.public.events are not all known.',
    'gaps/g.sql:3: warning: The statement at line 3 cannot be parsed as postgresql SQL.',
    'gaps/g.sql:4: warning: The statement at line 4 holds a template that was not rendered.',
    'gaps/g.sql:5: warning: This query writes no table, so it has no lineage.',
    'gaps/g.sql:6: warning: The statement at line 6 calls refresh, whose body is not known.',
    'gaps/g.sql:8: warning: The file is not read from here on: a string or comment never ends, or a character is not SQL.',
  ]);
  expect(await t.list('datasets')).toEqual(['shop.public.a', 'shop.public.b', 'shop.public.events']);
  for (const name of ['shop.public.a', 'shop.public.b']) {
    expect(await t.into(name)).toMatchObject([{ from: { name: 'shop.public.events' }, blind: true, columnEdges: [] }]);
  }

  const { sqlFindings } = await t.ask('diagnosis { sqlFindings { totalCount } }');
  await t.scan('shop.public.events', 'kind');
  await server.parsed();
  expect(await t.feeds('shop.public.a')).toEqual(['events.kind>kind']);
  expect(await t.ask('diagnosis { sqlFindings { totalCount } }')).toEqual({
    sqlFindings: { totalCount: sqlFindings.totalCount - 1 },
  });
});

test('a procedure gives a job for each table, and the server keeps a function for the files that come later', async () => {
  const t = warehouse('routines');
  await t.scan('shop.raw.users', 'id email name');
  await t.ingest({
    'p.sql': `create function util.mail(k int) returns text return (select email from raw.users where id = k);
      create procedure load() language plpgsql as $$ declare r record; begin
        for r in select * from raw.users loop insert into a (x) values (r.email); end loop;
        insert into b (x) select note from raw.orders;
        execute 'insert into c select ' || current_user || ' from raw.users';
      end $$;`,
  });
  await t.ingest({ 'later.sql': 'create view v as select util.mail(user_id) x from raw.orders' }, 'routines/later.sql');
  await server.parsed();
  await t.tag(t.column('shop.raw.users.email'), 'pii');
  expect(await t.list('columns', { tag: 'pii' })).toEqual([
    'shop.public.a.x',
    'shop.public.v.x',
    'shop.raw.users.email',
  ]);
  const possible = (name) => t.possibleTags({ dataset: { namespace: t.namespace, name } });
  expect([await possible('shop.public.b'), await possible('shop.public.c')]).toEqual([[], ['pii']]);
});

test('files that need each other both expand', async () => {
  const t = warehouse('circle');
  const sent = await t.ingest({
    'a.sql': 'create table a (x int); insert into a select * from b;',
    'b.sql': 'create table b as select * from a;',
  });
  expect(sent).toEqual(clean('2 events'));
  expect([await t.feeds('shop.public.a'), await t.feeds('shop.public.b')]).toEqual([['b.x>x'], ['a.x>x']]);
});

test.each([
  ['snowflake://org-account', '--database shop', 'raw.users', ['SHOP.PUBLIC.V', 'SHOP.RAW.USERS']],
  ['mysql://db:3306', '--database shop', '`crm`.Users', ['crm.Users', 'shop.v']],
  ['bigquery', '--database my-project --schema mart', '`other.raw.users`', ['my-project.mart.v', 'other.raw.users']],
  ['warehouse', '--dialect mssql --database Shop', '[raw].[Users]', ['Shop.dbo.v', 'Shop.raw.Users']],
])('names in %s', async (namespace, options, source, names) => {
  const t = warehouse(namespace.replace(/\W/g, ''), namespace, options.split(' '));
  expect(await t.ingest({ 'v.sql': `create view v as select email from ${source}` })).toEqual(clean('1 event'));
  expect((await t.list('datasets')).toSorted()).toEqual(names);
});

test("a table keeps the server's spelling where producers disagree on case", async () => {
  const t = warehouse('spelling', 'snowflake://spelling');
  await t.scan('shop.raw.users', 'email');
  await t.ingest({ 'v.sql': 'create view v as select * from raw.users' });
  expect(await t.feeds('SHOP.PUBLIC.V')).toEqual(['users.email>email']);
  expect(await t.list('datasets')).toHaveLength(2);
});

test('files read the same however they were saved', async () => {
  const t = warehouse('saved');
  const text = (name) => `\uFEFF-- é\r\n\r\ncreate view ${name} as\r\nselect prénom from users;\r\ncall f();\r\n`;
  const { stderr } = await t.ingest({
    'a.sql': text('a'),
    'b.sql': Buffer.from(text('b'), 'utf16le'),
    'c.sql': Buffer.from(text('c'), 'utf16le').swap16(),
  });
  expect(stderr.match(/^\S+(?=: )/gm)).toEqual(['saved/a.sql:5', 'saved/b.sql:5', 'saved/c.sql:5']);
  for (const name of 'abc') expect(await t.feeds(`shop.public.${name}`)).toEqual(['users.prénom>prénom']);
});

test('a job is named by its path in the repository', async () => {
  const t = warehouse('repository');
  t.write({ '.git/HEAD': '', 'views/v.sql': 'create view shop.mart.v as select id from shop.raw.users' });
  await run(['ingest', 'sql', 'repository/views', '-n', t.namespace]);
  expect(await t.list('jobs')).toEqual(['shop.mart.v:views/v.sql']);
});

test.each([
  ['wrong -n postgres://wrong', 'wrong/v.sql:1: error: The full name of v is not known. Give --database and --schema'],
  ['wrong -n lake', 'The namespace lake does not tell the dialect. Give --dialect one of athena,'],
  ['wrong -n lake --dialect cobol', 'There is no dialect "cobol".'],
  ['wrong -n mysql://wrong --database a --schema b', 'give --database or --schema, and not both.'],
  ['missing.sql -n bigquery', 'missing.sql: error: no such file or folder'],
  ['wrong/empty -n bigquery', 'Found no .sql file in wrong/empty.'],
  ['- -n bigquery', 'SQL cannot come from standard input'],
])('ingest sql %s fails with its cause', async (words, message) => {
  warehouse('wrong').write({ 'v.sql': 'create view v as select id from users', 'empty/notes.txt': '' });
  const { code, stderr } = await run(`ingest sql ${words}`);
  expect(stderr).toContain(message);
  expect(code).not.toBe(0);
});

test('a tag follows exports to a bucket and a stage, and a load from there, until the export goes', async () => {
  const t = warehouse('unload', 'snowflake://unload', ['--database', 'DEPOT']);
  const table = 'create table crm.members (id int, email text); create table crm.back (id int, email text);';
  const result = await t.ingest({
    'a.sql': `${table}
      copy into 's3://unload/members/' from (select id, email from crm.members);
      copy into @crm.partner/daily/ from crm.members;
      copy into @crm.inner_stage/x from (select email from crm.members);
      copy into crm.back from @crm.inner_stage/x/data.csv;`,
    'b.sql': "create stage crm.partner url = 'gcs://unload/out/' storage_integration = partner;",
  });
  expect(result.stderr).not.toMatch(/warning:|error:/);
  await server.parsed();
  await t.tag(t.column('DEPOT.CRM.MEMBERS.EMAIL'), 'pii');
  const [bucket, partner] = [
    ['s3://unload', 'members'],
    ['gs://unload', 'out/daily'],
  ].map(([namespace, name]) => ({ dataset: { namespace, name } }));
  const back = { dataset: { namespace: t.namespace, name: 'DEPOT.CRM.BACK' } };
  expect([await t.tags(bucket), await t.tags(partner), await t.possibleTags(back)]).toEqual([
    ['pii'],
    ['pii'],
    ['pii'],
  ]);
  await t.ingest({ 'a.sql': table });
  expect(await t.up(bucket)).toEqual([]);
});

test.each([
  ['file', 'out/', 'out/members.csv', ['pii']],
  ['folder', 'out/members.csv', 'out/', ['pii']],
  ['prefix', 'out/members_', 'out/members_0000_part_00', ['pii']],
  ['beside', 'out/members', 'out/members2/a.csv', []],
])('%s: after an export to %s, a load of %s possibly has %j', async (bucket, exported, loaded, expected) => {
  const t = warehouse(`overlap-${bucket}`, `snowflake://overlap-${bucket}`, ['--database', 'DEPOT']);
  const load = (table) =>
    `create table crm.${table} (email text); copy into crm.${table} from 's3://${bucket}/${loaded}';`;
  await t.ingest({
    'a.sql': load('together'),
    'b.sql': `create table crm.members (email text); copy into 's3://${bucket}/${exported}' from crm.members;`,
  });
  await t.ingest({ 'c.sql': load('later') }, `overlap-${bucket}/c.sql`);
  await server.parsed();
  await t.tag(t.column('DEPOT.CRM.MEMBERS.EMAIL'), 'pii');
  for (const name of ['DEPOT.CRM.TOGETHER', 'DEPOT.CRM.LATER']) {
    expect(await t.possibleTags({ dataset: { namespace: t.namespace, name } })).toEqual(expected);
  }
});

test('a write to a branch is one to its table, though a later file creates that', async () => {
  const t = warehouse('iceberg', 'hive://iceberg:9083', ['--dialect', 'spark']);
  await t.ingest({
    'a.sql': 'insert into crm.members.branch_review select id, email from crm.raw.tag_v1;',
    'b.sql':
      'create table crm.raw (id int, email string) using iceberg; create table crm.members (id int, email string) using iceberg;',
  });
  await server.parsed();
  await t.tag(t.column('crm.raw.email'), 'pii');
  expect([await t.list('datasets'), await t.tags(t.column('crm.members.email'))]).toEqual([
    ['crm.members', 'crm.raw'],
    ['pii'],
  ]);
});

// Last, since the first key closes the server.
test("with a producer's key the server still expands stars, and the command says what it cannot see", async () => {
  const t = warehouse('producer');
  await t.scan('shop.public.users', 'email');
  const create = async (role, key?) =>
    (
      await apiAt(server.url, '', key).gql(
        `mutation { keyCreate(name: "${role.toLowerCase()}", roles: [${role}]) { secret } }`,
      )
    ).keyCreate.secret;
  const admin = await create('ADMIN');
  t.write({ 'v.sql': 'create view v as select * from users' });
  const environment = { HEADWATER_API_KEY: await create('PRODUCER', admin) };
  const { code, stderr } = await start([...t.words(), '--url', server.url], environment).finished();
  expect([code, stderr]).toEqual([0, expect.stringContaining('this key cannot read')]);
  expect(await apiAt(server.url, t.namespace, admin).up(t.column('shop.public.v.email'))).toEqual([
    'shop.public.users.email',
  ]);
});
