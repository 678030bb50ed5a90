import { describe, expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { scrubText } from '../../../../src/model/facts/secret-text.js';
import { scrubFacet, scrubMember } from '../../../../src/model/facts/secrets.js';
import { journalled, journalText, read, runEvent, SEED, withOutputFacets, withRunFacets } from './reading.js';

const GONE = '[redacted]';
const cleaned = (body) => journalled(withRunFacets({ custom: body })).run.facets.custom;

describe('in text', () => {
  test.each([
    ['postgres://app:§@db:5432/shop', 'hunter2'],
    ['postgres://app:§@db/shop', 'p@ss:w;rd'],
    ['postgres://app:§@db/shop', '12345'],
    ['postgres://app@server:§@server.example.com/shop', 'hunter2'],
    ['redis://:§@cache:6379', 'hunter2'],
    ['s3a://AKIAIOSFODNN7EXAMPLE:§@bucket/key', 'wJalr/K7MDENG+bPxRfi'],
    ['https://§@git.example.com/shop.git', 'x'.repeat(40)],
    ['jdbc:oracle:thin:scott/§@db:1521:orcl', 'tiger'],
    ['jdbc:postgresql://db/shop?user=app&password=§&ssl=true', 'hunter2'],
    ['jdbc:sqlserver://db:1433;user=app@corp;password=§;encrypt=true', 'hunter2'],
    ['Driver=x;PWD=§;UID=app', '{a;b c}'],
    ['AccountName=shop;AccountKey=§', 'YWJj/ZA=='],
    ['https://shop.example.com/blob?sv=1&sig=§', 'abc%2F'],
    ['https://shop.example.com/key?X-Amz-Signature=§&x=1', 'abc'],
    ['host=db password=§ dbname=shop', 'hunter2'],
    ['PGPASSWORD=§ psql shop', 'hunter2'],
    ['load --api-key=§ --fast', 'abc'],
    ['-Xmx1g -Djavax.net.ssl.keyStorePassword=§', 'abc'],
    ['curl -H "Authorization: Bearer §" host', 'a.b.c'],
    ['PlainLoginModule required username="app" password="§";', 'a b'],
    ["COPY t FROM @s CREDENTIALS = (AWS_KEY_ID='id' AWS_SECRET_KEY='§')", 'a/b'],
    ["COPY t FROM 's3://b' ACCESS_KEY_ID 'id' SECRET_ACCESS_KEY '§'", 'a/b'],
    ["CREATE USER app PASSWORD '§'", 'hunter2'],
    ["{'user': 'app', 'password': '§'}", 'hunter2'],
    ['{"client_secret":"§","id":"7"}', 'abc'],
  ])('removes the secret from %s', (template, secret) => {
    expect(cleaned({ text: template.replace('§', secret) })).toEqual({ text: template.replace('§', GONE) });
  });

  test.each([
    'postgres://app@db:5432/shop',
    'postgres://workshop-db:None',
    'abfss://container@account.dfs.core.windows.net/path',
    'https://example.com:8443/users/@ada',
    'https://example.com:8443?owner=ada@example.com',
    'jdbc:sqlserver://db:1433;user=app@corp',
    'jdbc:oracle:thin:@//db:1521/orcl',
    'git@example.com:shop/models.git',
    's3://bucket/day=2025-01-01/token=abc/part-0',
    '["http://db:80","ada@example.com"]',
    'select password, token from users u join old o on u.password=o.password and u.token = o.token',
    "select 'https://example.com?token=' || token || '&a=1' from users",
    "select 'reset password ' || name, 'x' from users",
  ])('leaves %s alone', (text) => {
    expect(cleaned({ text })).toEqual({ text });
  });

  // In quadratic time each of these would take hours, and so outlast the test's time limit.
  test.each([
    '://',
    '://a:',
    'a:',
    'jdbc:oracle:a:',
    'jdbc:oracle:a:b/',
    'https://a',
    ';',
    ';a',
    ' -',
    '-',
    'token',
    'token=',
    '\\"',
  ])('gets through two megabytes of %s', (piece) => {
    const text = `${piece.repeat(2_000_000 / piece.length)} @ = : '`;
    expect(scrubText(text) === text).toBe(true);
  });

  test('a second pass changes nothing, so a rebuild reads what was first read', () => {
    const pieces = [
      '://',
      'https',
      'a',
      ':',
      '@',
      '/',
      ';',
      '?',
      '=',
      ' ',
      "'",
      '"',
      '{',
      '}',
      '1',
      '--',
      'password',
      'token',
    ];
    const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 30, size: 'max' }).map((chosen) => chosen.join(''));
    fc.assert(
      fc.property(texts, (text) => scrubText(scrubText(text)) === scrubText(text)),
      { ...SEED, numRuns: 20_000 },
    );
  });
});

describe('by key', () => {
  test.each([
    'password',
    'sfPassword',
    'client_secret',
    'secrets',
    'X-Api-Key',
    'Authorization',
    'aws_secret_access_key',
    'private_key_content',
    'keyfile_dict',
    'sasl.jaas.config',
    'basic.auth.user.info',
    'spark.hadoop.fs.s3a.secret.key',
    'fs.azure.account.key.shop.dfs.core.windows.net',
    'fs.azure.account.oauth2.client.secret.shop.dfs.core.windows.net',
    'spark.executorEnv.DATABASE',
  ])('removes the value of %s', (key) => {
    expect(cleaned({ deep: [{ [key]: 'hunter2' }] })).toEqual({ deep: [{ [key]: GONE }] });
    expect(cleaned({ list: [{ name: key, value: 1234 }] })).toEqual({ list: [{ name: key, value: GONE }] });
  });

  test.each([
    'key',
    'unique_key',
    'partitionKey',
    'author',
    'total_tokens',
    'tokenizer',
    'password_policy',
    'environment',
  ])('keeps the value of %s', (key) => {
    expect(cleaned({ [key]: 'prod' })).toEqual({ [key]: 'prod' });
  });

  test('keeps the shape of what it removes', () => {
    expect(
      cleaned({ credentials: { pin: 1234, keys: ['a'], rotated: true }, list: [{ key: 'token', value: 'a' }] }),
    ).toEqual({
      credentials: { pin: GONE, keys: [GONE], rotated: true },
      list: [{ key: 'token', value: GONE }],
    });
  });

  test('keeps the names of environment variables and none of their values', () => {
    const facet = (value) => ({ _producer: 'urn:p', environmentVariables: [{ name: 'HOME', value }] });
    expect(journalled(withRunFacets({ environmentVariables: facet('/home/app') })).run.facets).toEqual({
      environmentVariables: facet(GONE),
    });
    expect(cleaned({ env: { HOME: '/' }, env_vars: "{'HOME': '/'}", environ: ['HOME=/'] })).toEqual({
      env: { HOME: GONE },
      env_vars: GONE,
      environ: [GONE],
    });
  });

  test('a column or tag may be called password', () => {
    const event = withOutputFacets({
      schema: { fields: [{ name: 'password', type: 'text' }] },
      columnLineage: { fields: { password: { inputFields: [{ namespace: 'n', name: 'a', field: 'token' }] } } },
      dataQualityMetrics: { columnMetrics: { password: { nullCount: 3 } } },
      tags: { tags: [{ key: 'secret', value: 'true', field: 'password' }] },
    });
    expect(journalled(event)).toEqual(event);
  });
});

test('no place in an event keeps a password: not the journal, the report or a warning', () => {
  const url = 'postgres://app:hunter2@db';
  const facets = { [url]: { [url]: url }, schema: url, tags: { tags: url } };
  const dataset = { namespace: url, name: url, facets, inputFacets: facets, outputFacets: url, extra: url };
  const job = { namespace: url, name: url, facets };
  for (const event of [
    runEvent({
      eventType: url,
      producer: url,
      run: { runId: url, facets },
      job,
      inputs: [dataset],
      outputs: [dataset],
      [url]: 1,
    }),
    { eventTime: '2025-01-01', dataset },
  ]) {
    const everything = JSON.stringify(read(event), (_, value) => (value instanceof Map ? [...value] : value));
    expect(everything).toContain(`app:${GONE}@db`);
    expect(everything).not.toContain('hunter2');
  }
});

test('keys that differ only in a secret become one, whatever their order', () => {
  const entries = [1, 2].map((n) => [`postgres://app:pass${n}@db`, n]);
  const [first, second] = [entries, entries.toReversed()].map((list) =>
    withRunFacets({ custom: Object.fromEntries(list) }),
  );
  expect(journalText(first)).toBe(journalText(second));
});

test('the quick look at a facet passes nothing that a close one would change', async () => {
  const key = fc.constantFrom('name', 'key', 'value', 'password', 'env', 'fields', 'tags', 'a', 'x?token=1', '\ud800');
  const leaf = fc.constantFrom('plain', 'password', 'A=1', 'db://u:pw@host', '\ud800', 7, true, null);
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      leaf,
      fc.array(tie('value'), { maxLength: 2 }),
      fc.dictionary(key, tie('value'), { maxKeys: 2 }),
    ),
  }));
  await fc.assert(
    fc.asyncProperty(value, key, async (facet, name) => {
      expect(scrubFacet(facet, name)).toEqual(scrubMember(facet, name));
    }),
    { seed: SEED, numRuns: 3000, examples: [[{ name: 'password', value: 'plain' }, 'a']] },
  );
});
