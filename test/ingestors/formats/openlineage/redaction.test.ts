import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { redact, redactText } from '../../../../src/model/facts/redaction/index.js';
import { ask, lineageOf } from '../../sql/support.js';
import { SEED } from './reading.js';

const GONE = '[redacted]';
const SECRET = 'plum-Kettle-41';
const EMAIL = 'jane.doe@example.com';
const CARD = '4111111111111111';
const IBAN = 'DE89370400440532013000';
/** One case a line. `§` stands for what must go, and `¶` for a new line. */
const cases = ({ raw: [text] }) =>
  text
    .replace(/\\(?=\{DB)/g, '')
    .trim()
    .split('\n')
    .map((line) => line.trim().replaceAll('¶', '\n'));
const filled = (template, value) => template.replaceAll('§', () => value);
const inSql = (query, dialect?) => (redact({ query, dialect }) as any).query;

const SETTINGS = cases`
  database.password=§
  database.user=reader¶database.password=§¶topic.prefix=depot
  database.password = §
  {database.user=reader, database.password=§, tasks.max=1}
  DB_PASSWORD=§ ./load.sh
  export AWS_SECRET_ACCESS_KEY=§ && run
  export API_TOKEN="§"
  docker run -e MYSQL_PWD=§ -e DB_PASS=§ image
  SECRET_KEY_BASE=§
  auth: §
  run --fast proxy_auth=§ pswd=§
  password <- "§"
  [('user', 'app'), ('password', '§')]
  password:¶  §¶user: app
  Invalid API key provided: §
  password=SecretStr('§')
  {&quot;password&quot;:&quot;§&quot;}
  lftp -u app,§ host
  dsn=app:§@db:5432/depot
  DB_PASSWORD_PROD=§
  password: §
  password:§
  db:¶  user: app¶  password: § # rotated¶  port: 5432
  client_secret: '§'
  password: |¶  §¶user: app
  - name: DB_PASSWORD¶  value: §
  Could not connect with user: app, password: §, host: db
  load --password § --fast
  load --db-password '§'
  load -password §
  load --api-key=§
  spark-submit --conf spark.hadoop.fs.s3a.secret.key=§ job.py
  --conf "spark.hadoop.fs.azure.account.key.shop.dfs.core.windows.net=§"
  keytool -storepass §
  mysql -h db -u app -p§ shop
  sshpass -p § ssh host
  docker login -u app -p § registry
  sqlcmd -S db -U app -P §
  redis-cli -h cache -a §
  sqlplus scott/§@orcl
  curl -u app:§ https://example.com
  spark.read.option("user", "app").option("password", "§").load()
  .option('sfPassword','§')
  spark.conf.set("fs.azure.account.key.shop.dfs.core.windows.net", "§")
  props.setProperty("password", "§");
  os.getenv("DB_PASSWORD", "§")
  os.environ["API_KEY"] = "§"
  connect(host="db", password="§")
  connect(user=app, passwd=§)
  password: str = "§"
  token := "§"
  Map(url -> x, "password" => "§")
  Map(url -> x, password -> §, user -> app)
  secret = b'§'
  password = """§"""
  ['load', '--password', '§', '--fast']
  [('spark.ssl.keyPassword', '§')]
  [{'name': 'password', 'value': '§'}]
  {'api_key': '§', 'n': 1}
  { "user": "app",  "password" : "§" }
  sent {\"password\":\"§\",\"n\":1} twice
  "{\\\"token\\\": \\\"§\\\"}"
  a=1\ndb.password=§\nb=2
  <password>§</password>
  <property><name>fs.s3a.secret.key</name><value>§</value></property>
  <add key="ApiKey" value="§"/>
  Authorization: Bearer §
  Proxy-Authorization: Basic §¶Accept: text/csv
  curl -H 'X-Api-Key: §' host
  curl -H "Authorization: token §" host
  Cookie: §
  PRIVATE-TOKEN: §
  Ocp-Apim-Subscription-Key: §
  jdbc:teradata://db/USER=app,PASSWORD=§,TMODE=ANSI
  jdbc:databricks://host:443;AuthMech=3;UID=token;PWD=§
  Server=db;User Id=app;Password=§;Initial Catalog=shop
  Endpoint=sb://shop/;SharedAccessKeyName=root;SharedAccessKey=§
  mssql+pyodbc:///?odbc_connect=UID%3Dapp%3BPWD%3D§%3BDatabase%3Dshop
  mongodb+srv://app:§@cluster.example.com/shop
  https://shop.blob.core.windows.net/a?sv=1&sig=§&se=2
  basic.auth.user.info=§
  sasl.jaas.config=PlainLoginModule required username="app" password="§";
  requests.get(url, auth=("app", "§"))
  DriverManager.getConnection(url, "app", "§")
  builder.user("app").password("§").setApiKey('§')
  aws configure set aws_secret_access_key §
  Login failed with password § for app
  AIRFLOW__CORE__FERNET_KEY=§ STRIPE_KEY=§
  https://example.com/v1?key=§&page=2
  app:§@tcp(db:3306)/shop
  <entry key="password">§</entry>
  machine db login app password §
  psql -c "ALTER USER app WITH PASSWORD '§'"
  mysql -e "CREATE USER app IDENTIFIED BY '§'"
`;

const CREDENTIALS_IN_SQL = cases`
  COPY t FROM 's3://b/k' credentials 'aws_access_key_id=id;aws_secret_access_key=§;token=§' csv
  UNLOAD ('select * from t') TO 's3://b/k' ACCESS_KEY_ID 'id' SECRET_ACCESS_KEY '§' SESSION_TOKEN '§'
  COPY t FROM 's3://b' IAM_ROLE 'arn:aws:iam::1:role/r' MASTER_SYMMETRIC_KEY '§'
  COPY INTO t FROM 's3://b' CREDENTIALS = (AWS_KEY_ID = 'id' AWS_SECRET_KEY = '§') ENCRYPTION = (MASTER_KEY = '§')
  CREATE STAGE s URL = 'azure://a' CREDENTIALS = (AZURE_SAS_TOKEN = '§')
  CREATE SECRET s TYPE = GENERIC_STRING SECRET_STRING = '§'
  CREATE SECRET (TYPE s3, KEY_ID 'id', SECRET '§')
  ALTER ROLE app WITH ENCRYPTED PASSWORD¶  '§'
  ALTER ROLE app PASSWORD $x$§$x$
  CREATE USER MAPPING FOR app SERVER s OPTIONS (user 'app', password '§')
  CREATE SUBSCRIPTION s CONNECTION 'host=db password=§ dbname=shop' PUBLICATION p
  SELECT * FROM dblink('host=db password=''§''', 'select 1') AS t(a int)
  CREATE USER app IDENTIFIED WITH caching_sha2_password BY '§'
  ALTER USER app IDENTIFIED BY '§' REPLACE '§'
  CREATE DATABASE LINK l CONNECT TO app IDENTIFIED BY "§" USING 'orcl'
  SET PASSWORD FOR 'app'@'%' = '§'
  CHANGE MASTER TO MASTER_USER = 'app', MASTER_PASSWORD = '§'; select 1
  CREATE LOGIN app WITH PASSWORD = N'§'
  CREATE DATABASE SCOPED CREDENTIAL c WITH IDENTITY = 'app', SECRET = '§'
  EXEC sp_addlinkedsrvlogin @rmtuser = 'app', @rmtpassword = '§'
  SELECT a FROM OPENROWSET('SQLOLEDB', 'db';'app';'§', 'select a from t')
  CREATE TABLE t (a INT) WITH ('connector' = 'jdbc', 'password' = '§')
  CREATE TABLE t USING jdbc OPTIONS (url "jdbc:postgresql://db/shop", password "§")
  CREATE TABLE t USING jdbc OPTIONS ('user' 'app', 'password' '§')
  CREATE TABLE t (a INT) TBLPROPERTIES ("hive.sql.dbcp.password" = "§")
  SELECT a FROM mysql('db:3306', 'shop', 't', 'app', '§')
  SELECT a FROM s3('https://b/k', 'ABCDEFGHIJKLMNOPQRST', '§', 'CSV')
  SELECT pgp_sym_encrypt(email, '§') AS e FROM users
  SELECT * FROM read_files('s3://b', awsSecretKey => '§')
  SELECT id FROM users WHERE password = '§'
  SELECT id FROM users WHERE password = "§"
  SELECT 1 -- password=§
  SELECT id FROM users WHERE api_key IN ('§', '§') AND kind IN ('a')
  INSERT INTO users (name, "password", note) VALUES (f('a', 'b'), '§', 'c,'), ('d', '§', 'e') RETURNING f(1, 'x')
  SELECT * FROM remote('host', depot.orders, 'app', '§')
  connect app/§@depot¶select 1 from dual
  .LOGON depot/app,§;¶select 1
  SELECT 1 /* token: § */
  # don't share¶SELECT id FROM users WHERE api_key = '§'
  DO $$ BEGIN ALTER ROLE app PASSWORD '§'; END $$
  SELECT 'it\'s' AS a FROM t WHERE password = '§'
  SELECT a FROM t WHERE b = 'cut password=§
`;

describe('secrets', () => {
  test.each(SETTINGS)('leave %s', (template) => {
    const clean = filled(template, GONE);
    expect([redactText(filled(template, SECRET)), redactText(clean)]).toEqual([clean, clean]);
  });

  test.each(CREDENTIALS_IN_SQL)('leave the SQL %s', (template) => {
    const clean = filled(template, GONE);
    expect([inSql(filled(template, SECRET)), inSql(clean)]).toEqual([clean, clean]);
  });

  test.each([
    ['SET fs.s3a.secret.key=§; select 1', 'a/b+c'],
    ["COPY INTO t FROM 's3://b' CREDENTIALS = (AWS_SECRET_KEY=§)", 'a/b+c'],
    ['CREATE USER app IDENTIFIED BY § DEFAULT TABLESPACE t', 'tiger'],
    ['CREATE USER app AS PASSWORD = § PERM = 0', '1234567'],
  ])('without quotes become a string in %s', (template, secret) => {
    expect(inSql(filled(template, secret))).toBe(filled(template, `'${GONE}'`));
  });

  test.each([
    ['a.password=§\nb=1', 'two words;and&more,!'],
    ['DB_PASSWORD=§ run', 'p@ss;w&rd,1#(x'],
    ['password=§', '12345'],
    ['postgres://app:§@db/depot', 'a/b#c'],
    ['https://§@git.example.com/a', 'abcdef1234abcdef1234abcd'],
    ['-----BEGIN PRIVATE KEY-----§-----END PRIVATE KEY-----', '\nshort1\n'],
    ['password=§', '$ecret1'],
    ['password=§', 'top_secret'],
    ['password=§', "o'clock"],
    ['password: §', 'swordfish'],
    ['password: §', 'correct horse battery'],
    ['token: §', 'abcdef'],
    ['UID=a;PWD=§;Port=1', '{a;b}}c}'],
    ['UID=a;Password=§;Port=1', 'a b'],
    ['x password="§" y', 'a \\" b'],
    ["x password='§' y", "it''s"],
    ['Cookie: §', 'a=1; session=abc'],
  ])('go whole from %s when they are %s', (template, secret) => {
    expect(redactText(filled(template, secret))).toBe(filled(template, GONE));
  });

  // Put together here, so that no scanner takes this file for a leak.
  const body = (length) => 'aB3dE6'.repeat(length).slice(0, length);
  test.each([
    `ghp_${body(36)}`,
    `github_pat_${body(82)}`,
    `glpat-${body(20)}`,
    `xoxb-1234567890-1234567890-${body(24)}`,
    `dapi${body(32).toLowerCase()}`,
    `npm_${body(36)}`,
    `sk-${body(20)}T3BlbkFJ${body(20)}`,
    `hvs.${body(95)}`,
    `SG.${body(22)}.${body(43)}`,
    `AKIA${body(16).toUpperCase()}`,
    `AIza${body(35)}`,
    `sk_live_${body(24)}`,
    `ya29.${body(60)}`,
    `eyJ${body(20)}.eyJ${body(30)}.${body(40)}`,
  ])('are known by a shape such as %s', (token) => {
    expect(redactText(`used ${token} today, and x=${token}`)).toBe(`used ${GONE} today, and x=${GONE}`);
    expect(inSql(`select f('${token}')`)).toBe(`select f('${GONE}')`);
  });

  test.each(['', 'RSA ', 'ENCRYPTED ', 'OPENSSH '])('leave a %sPEM key, whole or cut short', (sort) => {
    const [begin, end] = ['BEGIN', 'END'].map((word) => `-----${word} ${sort}PRIVATE KEY-----`);
    for (const gap of ['\n', '\\n', ' ']) {
      const key = [begin, body(64), `${body(20)}==`].join(gap);
      expect([redactText(`key ${key}${gap}${end} ok`), redactText(key)]).toEqual([
        `key ${begin}${GONE}${end} ok`,
        begin + GONE,
      ]);
    }
    expect(redactText(`private_key=${begin}\n${body(64)}\n${end}`)).not.toContain(body(12));
  });

  test.each([
    { args: ['load', '--password', '§', '--fast'] },
    { list: ['sqlcmd', '-U', 'app', '-P', '§'] },
    { list: ['mysql', '-p§'] },
    { list: ['password', '§'], more: ['user', 'app', 'db.password', '§'], pair: { _1: 'password', _2: '§' } },
    { auth: '§', http_auth: ['app', '§'], transport: { auth: { type: 'api_key', key: '§' } } },
    { 'ssl.keystore.key': '§', sasKey: '§' },
    { settings: [{ Name: 'DB_PASSWORD', Value: '§' }] },
    { settings: [{ ParameterKey: 'ApiToken', ParameterValue: '§' }] },
    { settings: [{ key: 'db.pass', value: '§' }] },
    {
      settings: [
        ['spark.app.id', 'a'],
        ['spark.ssl.keyPassword', '§'],
      ],
    },
    { db_pass: '§', sasToken: '§', master_key: '§' },
    { extra: '{"list":[{"value":"§","name":"password"}]}' },
    { extra: JSON.stringify({ inner: JSON.stringify({ env: { HOME: '§' } }) }) },
    { dataSource: { name: 'Server=db,Pwd=§' } },
    { documentation: { description: 'Log in with password: §' } },
  ])('leave %j', (template) => {
    const [sent, clean] = [SECRET, GONE].map((value) => JSON.parse(filled(JSON.stringify(template), value)));
    expect([redact(sent), redact(clean)]).toEqual([clean, clean]);
  });
});

describe('what is plainly personal', () => {
  const VALUES = [
    EMAIL,
    "o'brien+x@mail.example.co.uk",
    'zoë@example.de',
    'jane%40example.com',
    CARD,
    '4111 1111 1111 1111',
    '5555-5555-5555-4444',
    '3782 822463 10005',
    IBAN,
    'DE89 3704 0044 0532 0130 00',
    'BE68 5390 0754 7034',
    'gb82west12345698765432',
  ];

  test.each(VALUES)('%s leaves SQL, parameters and errors', (value) => {
    const places = (text, quoted) => ({
      sql: { query: `select a from t where b in ('x', '${quoted}') or c like '%: ${quoted} was%'` },
      task: { sql: [`delete from t where b = '${quoted}'`], op_kwargs: { who: text } },
      code: `cursor.execute("select a from t where b = '${text}'")`,
      dagRun: { conf: { name: text } },
      parameters: [{ key: 'customer', value: text }],
      errorMessage: { message: `Key (b)=(${text}) already exists`, stackTrace: `no row for ${text} was found.` },
      plan: [{ class: 'org.apache.spark.sql.catalyst.expressions.Literal', value: text }],
      transformations: [{ description: `b = '${text}'` }],
    });
    expect(redact(places(value, value.replace("'", "''")))).toEqual(places(GONE, GONE));
  });

  test('a card that is a number, and an address in double quotes, go too', () => {
    expect(redact({ params: { card: Number(CARD), at: 1735689600000 } })).toEqual({
      params: { card: GONE, at: 1735689600000 },
    });
    expect(inSql(`select a from t where b = ${CARD}`)).toBe('select a from t where b = 0');
    for (const dialect of ['bigquery', undefined]) {
      expect(inSql(`select a from t where b = "${EMAIL}"`, dialect)).toBe(`select a from t where b = "${GONE}"`);
    }
  });
});

test('a contact in a condition that an error quotes is data', () => {
  const error = (value) => `failed near WHERE c.contact_email = '${value}'`;
  expect(redactText(error(EMAIL), 'values')).toBe(error(GONE));
});

describe('guards', () => {
  test.each(cases`
    database.user=reader¶message.key.columns=depot.orders:id¶password.min.length=12
    token_type=bearer tokenizer=bert max_tokens=512 password_file=/run/secrets/db secret_name=prod
    Done. PASS=12 WARN=0 ERROR=0
    auth: kerberos, auth=SCRAM-SHA-256, oauth: x, first_pass: complete, auth:login, http://auth:8080/a@b
    password:¶  type: string¶df.select('password', 'line1a'); mailto:jane@example.com:25
    use_token=true require_password=false password=
    password=$\{DB_PASSWORD} token={{ var.value.token }} secret=$SECRET pwd=***
    connect(password=os.environ["PW"], token=get_token(), secret=self.secret)
    url = "https://example.com?token=" + token + "&a=1"
    df.select("password", "email").drop('token', 'secret')
    struct<password:string,token:array<string>>
    Password: the salted hash that a user logs in with
    Token: unique id of a session
    Failed to refresh token: connection refused
    Unexpected token: FROM
    Access denied for user app (using password: YES)
    arn:aws:secretsmanager:eu-west-1:123456789012:secret:prod/db
    http://auth-token:8080/path
    s3://bucket/day=2025-01-01/token=abc/part-0
    PWD=/home/app GOOGLE_APPLICATION_CREDENTIALS=/keys/app.json
    psql --no-password shop; docker login --password-stdin; mysql -p shop; mkdir -p out; mysql -P3306
    password varchar2(20), api_key sha256 hashed; get_secret("prod/db1"); SORT_KEY=created_at_2025
  Users are identified by email.
    psql -c "select u.id from users u join l on u.password=l.password"
    Ask jane.doe@example.com about this table
    {"query":"update users set password=new_hash where id=1"}
  `)('the text %s is kept', (text) => {
    expect(redactText(text)).toBe(text);
  });

  test.each(cases`
    select u.id from users u join logins l on u.password=l.password and u.token = l.token
    update users set password=s.hash, token=md5(s.seed) from staging s where password=old
    update users set "password" = "new_password", secret = "s"."x"
    select password as "Password", token "Token" from users where password is null or password = ''
    select a from t where kind in ('password', 'token') and token_type = 'bearer' and b like '%password=%'
    select case when kind = 'password' then 'reset' else 'other' end from t where password = :password or token = ?
    create table users (password varchar(60) default 'x' comment 'Password: the hash', s struct<token:string>)
    select 'https://example.com?token=' || token || '&a=1', 'reset password ' || name from users
    copy t from 's3://b/k' credentials 'aws_iam_role=arn:aws:iam::123456789012:role/load'
    select a from "jane.doe@example.com".t join remote@link.example.com r on 1 = 1
    select a from read_csv('/Users/jane.doe@example.com/a.csv') join 'abfss://raw@shop.dfs.core.windows.net/b'
    select a from t where b like '%@example.com' and c > 1735689600000006 and d = '4111111111111112'
    select 0.4111111111111111, '550e8400-e29b-41d4-4111-111111111111', 'DE89370400440532013001', t_4111111111111111
    -- Author: Jane Doe <jane.doe@example.com>¶select 1
  `)('the SQL %s is kept', (sql) => {
    expect(inSql(sql)).toBe(sql);
  });

  test('names, owners and contacts are kept', () => {
    const kept = {
      job: { namespace: 'token:prod', name: `/Users/${EMAIL}/secret=public` },
      ownership: { owners: [{ name: `user:${EMAIL}` }] },
      tags: { tags: [{ key: 'secret', value: 'password: high' }] },
      schema: { fields: [{ name: 'pass', type: 'struct<secret:custom>', description: `As for ${EMAIL}` }] },
      columnLineage: { fields: { pass: { inputFields: [{ namespace: 'n', name: CARD, field: 'token=a' }] } } },
      task: { owner: EMAIL, email: [EMAIL], default_args: { email: EMAIL } },
      params: { owner: EMAIL, alert_emails: [EMAIL], list: [{ name: 'contact', value: EMAIL }] },
      columns: ['password', 'email', 'token', 'address1'],
      list: ['password', 'email', 'token', 'address_line_1'],
      connection: { auth: 'oauth2', proxy_auth: { type: 'basic' } },
      types: [['password', 'text']],
      results: { pass: 12 },
    };
    expect(redact(kept)).toBe(kept);
  });
});

test.each([
  ['postgres', `create table db.mart.out as select id, '${EMAIL}' as e from db.raw.users where email <> '${IBAN}'`],
  [
    'postgres',
    `create table db.mart.out as select ${CARD} + id as a, pgp_sym_encrypt(email, 'k''ey') as b from db.raw.users`,
  ],
  ['postgres', `create table db.mart.out as select 'password=' || name || ';token=abc' as a, email from db.raw.users`],
  [
    'bigquery',
    `create table db.mart.out as select if(email = "${EMAIL}", name, 'it\\'s pwd=x') as a from db.raw.users`,
  ],
  ['snowflake', `create table db.mart.out as select $$${EMAIL}$$ as a, /* secret: x1 */ email from db.raw.users`],
  ['spark', `set fs.s3a.secret.key=abc; create table db.mart.out as select email from db.raw.users -- pwd=x`],
])('redacted %s has the same lineage: %s', (dialect, sql) => {
  const [clean, answer] = [inSql(sql, dialect), ask(sql, dialect)];
  expect([clean === sql, answer.outputs[0].columns.some(({ inputs }) => inputs.length > 0)]).toEqual([false, true]);
  expect(lineageOf(ask(clean, dialect))).toBe(lineageOf(answer));
});

test('a second pass changes nothing, and the first gives up on no text', () => {
  const pieces = [
    ...`password token -- -p mysql select set from = : :// @ ; , ' '' " \\ { } [ ] ( ) < > $$ /* */ a 1 value`.split(
      ' ',
    ),
    ' ',
    ' ',
    '\n',
    EMAIL,
    CARD,
    IBAN,
    GONE,
  ];
  const texts = fc
    .array(fc.constantFrom(...pieces), { maxLength: 24, size: 'max' })
    .map((chosen) => `x ${chosen.join('')}`);
  fc.assert(
    fc.property(texts, fc.constantFrom('text', 'sql', 'values'), (text, kind) => {
      const clean = redactText(text, kind);
      return redactText(clean, kind) === clean && clean.startsWith('x ');
    }),
    { ...SEED, numRuns: 20_000 },
  );
});

// In quadratic time each of these would outlast the test's time limit.
test.each([
  'token',
  'token=',
  'token: the ',
  'token="',
  "password='\\",
  'token ',
  'token={',
  ';pwd=a ',
  '--token --',
  'mysql ',
  'select ',
  'a@',
  'a.',
  'a-',
  'eyJaaaaaaaaa-',
  'Bearer ',
  '4111 ',
  'DE89 ',
  "'a',",
  '$a$',
  '\\',
  ' ',
  '-----BEGIN PRIVATE KEY-----',
])('a megabyte of %s is got through', (piece) => {
  const text = `select ${piece.repeat(1_000_000 / piece.length)}\n;\npassword=${SECRET}`;
  for (const kind of ['sql', 'values']) expect(redactText(text, kind).startsWith('select ')).toBe(true);
});
