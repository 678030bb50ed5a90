// The printed plans, in the forms that the vendors' documentation gives. `interop/sync-stand-ins` runs some of them.
import { expect, test } from '@jest/globals';
import { sync } from '../../../src/cli/sync/sync.js';
import { Client } from '../../../src/client/client.js';
import { apiAt } from '../../support/api.js';
import { useServer } from '../../support/server.js';
import { save, scratch } from '../harness.js';

const server = useServer();
const plan = (rules, request = {}) =>
  sync(new Client({ url: server.url }), {
    rulesFile: `${scratch}/${save('rules.yaml', rules)}`,
    apply: false,
    mostLifts: 0,
    ...request,
  });
const column = (t, dataset, name) => ({ column: { namespace: t.namespace, dataset, name } });

test('Snowflake gets tags set first, and unset only on request and within the cap', async () => {
  const t = apiAt(server.url, 'snowflake://org-account');
  const people = (name) => column(t, 'shop.raw.people', name);
  await t.send(
    t.snapshot(1, {
      'shop.raw.people': [
        { name: 'email' },
        { name: 'Odd"; drop' },
        { name: 'home', fields: [{ name: 'zip' }] },
        { name: 'OLD' },
        { name: 'older' },
      ],
    }),
    t.datasetEvent('shop.marts.v', 1, {
      schema: { 'shop.marts.v': 'x' },
      facets: { 'shop.marts.v': { datasetType: { datasetType: 'VIEW' } } },
    }),
  );
  await t.tag(
    [...['email', 'Odd"; drop', 'home.zip', 'old', 'older'].map(people), column(t, 'shop.marts.v', 'x')],
    'pii',
  );
  await t.tag(people('email'), 'secret');
  await t.untag([people('old'), people('older')], 'pii');
  const rules = `warehouse: Snowflake\nnamespace: ${t.namespace}\nrules:\n  - { tag: secret, as: gov.tags.level, value: "it's" }\n  - { tag: PII, as: gov.tags.level }`;
  const alter = 'ALTER TABLE "SHOP"."RAW"."PEOPLE" MODIFY COLUMN';
  const setting = [
    `ALTER VIEW "SHOP"."MARTS"."V" MODIFY COLUMN "X" SET TAG GOV.TAGS.LEVEL = 'pii';`,
    `${alter} "EMAIL" SET TAG GOV.TAGS.LEVEL = 'it''s';`,
    `${alter} "Odd""; drop" SET TAG GOV.TAGS.LEVEL = 'pii';`,
    `${alter} "HOME" SET TAG GOV.TAGS.LEVEL = 'pii';`,
  ];
  expect(await plan(rules)).toMatchObject({ lines: setting, liftable: 2, problems: [] });
  expect(await plan(rules, { mostLifts: 1 })).toMatchObject({
    lines: setting,
    problems: [expect.stringContaining('Nothing is lifted')],
  });
  const lifting = await plan(rules, { mostLifts: 2 });
  expect(lifting.lines).toEqual([
    ...setting,
    ...['OLD', 'OLDER'].map((name) => `${alter} "${name}" UNSET TAG GOV.TAGS.LEVEL;`),
  ]);
  expect((await plan(rules, { mostLifts: 2, after: lifting.cursor })).lines).toEqual(setting);
  await expect(plan(rules, { apply: true })).rejects.toThrow('Only PostgreSQL');
});

test('Lake Formation gets grants with excluded columns, under the Glue name of a path', async () => {
  const glue = 'arn:aws:glue:eu-west-1:111122223333';
  const t = apiAt(server.url, 's3://lake');
  const symlinks = { identifiers: [{ namespace: glue, name: 'table/shop/people', type: 'TABLE' }] };
  await t.send(
    t.done('load', 1, '-> people', { schema: { people: 'id Email phone' }, facets: { people: { symlinks } } }),
  );
  await t.tag(['people.Email', 'people.phone'], 'pii');
  await t.untag('people.phone', 'pii');
  const principal = 'arn:aws:iam::111122223333:role/analyst';
  const rules = JSON.stringify({
    warehouse: 'lakeformation',
    namespace: glue,
    rules: [{ tag: 'pii', withholdFrom: [principal] }],
  });
  const grant = (ColumnWildcard) => ({
    Principal: { DataLakePrincipalIdentifier: principal },
    Resource: { TableWithColumns: { CatalogId: '111122223333', DatabaseName: 'shop', Name: 'people', ColumnWildcard } },
    Permissions: ['SELECT'],
  });
  const grants = async (mostLifts) =>
    (await plan(rules, { mostLifts })).lines.flatMap((line) => {
      const [, json] = /^aws lakeformation grant-permissions --cli-input-json '(.*)'$/.exec(line) ?? [];
      return json ? [JSON.parse(json)] : [];
    });
  const both = grant({ ExcludedColumnNames: ['email', 'phone'] });
  expect([await grants(0), await grants(5)]).toEqual([[both], [both, grant({ ExcludedColumnNames: ['email'] })]]);
  await t.untag('people.Email', 'pii');
  expect([await grants(0), await grants(5)]).toEqual([[], [grant({})]]);
});

test.each([
  [
    'snowflake',
    'snowflake://org-masked',
    { maskWith: 'gov.masks.hide' },
    [
      'ALTER VIEW "V" MODIFY COLUMN "EMAIL" SET MASKING POLICY "GOV"."MASKS"."HIDE" FORCE;',
      'ALTER TABLE "T" MODIFY COLUMN "EMAIL" SET MASKING POLICY "GOV"."MASKS"."HIDE" FORCE;',
      'ALTER TABLE "T" MODIFY COLUMN "o`d" UNSET MASKING POLICY;',
    ],
  ],
  [
    'databricks',
    'databricks://workspace',
    { as: 'class', value: "it's", maskWith: 'gov.masks.hide' },
    [
      "ALTER TABLE `v` ALTER COLUMN `email` SET TAGS ('class' = 'it\\'s');",
      "ALTER TABLE `t` ALTER COLUMN `email` SET TAGS ('class' = 'it\\'s');",
      'ALTER TABLE `t` ALTER COLUMN `email` SET MASK `gov`.`masks`.`hide`;',
      "ALTER TABLE `t` ALTER COLUMN `o``d` UNSET TAGS ('class');",
      'ALTER TABLE `t` ALTER COLUMN `o``d` DROP MASK;',
    ],
  ],
  [
    'bigquery',
    'bigquery',
    { maskWith: 'my-project.region-eu.hide' },
    [
      `ALTER TABLE \`t\` ALTER COLUMN \`email\` SET OPTIONS (data_policies = ["{'name':'my-project.region-eu.hide'}"]);`,
      'ALTER TABLE `t` ALTER COLUMN `o\\`d` SET OPTIONS (data_policies = []);',
    ],
  ],
])('%s masks a column, and a view only where it can', async (warehouse, namespace, rule, lines) => {
  const t = apiAt(server.url, namespace);
  await t.send(
    t.snapshot(1, { t: [{ name: 'id' }, { name: 'email' }, { name: 'o`d' }] }),
    t.done('v', 1, 't -> v', {
      cols: 'v.email <- t.email; v.own <- t.id',
      schema: { v: 'email own' },
      facets: { v: { datasetType: { datasetType: 'VIEW' } } },
    }),
  );
  await t.tag([column(t, 't', 'email'), column(t, 't', 'o`d')], 'pii');
  await t.untag(column(t, 't', 'o`d'), 'pii');
  const rules = JSON.stringify({ warehouse, namespace, rules: [{ tag: 'pii', ...rule }] });
  const made = await plan(rules, { mostLifts: 1 });
  expect([new Set(made.lines), made.problems]).toEqual([new Set(lines), []]);
  await t.tag(column(t, 'v', 'own'), 'pii');
  expect((await plan(rules)).problems).toHaveLength(warehouse === 'snowflake' ? 0 : 1);
});

test.each([
  [
    'warehouse: oracle\nnamespace: x\nrules: [{ tag: a, as: b }]',
    'line 1: warehouse must be postgres or snowflake or lakeformation',
  ],
  [
    'warehouse: postgres\nnamespace: x\nrules:\n  - tag: a\n    roles: [b]',
    'line 5: Unknown key roles. The keys here are tag, withholdFrom, as, value, maskWith.',
  ],
  ['warehouse: postgres\nnamespace: x\nrules:\n  - tag: a', 'line 4: withholdFrom: postgres needs it'],
  ['warehouse: postgres\nnamespace: x\nrules: [{ tag: a, maskWith: b }]', 'postgres cannot mask a column'],
  ['warehouse: snowflake\nnamespace: x\nrules:\n  - tag: a\n    as: x; drop', 'line 5: as: it must be a name'],
  ['warehouse: snowflake\nnamespace: misspelt\nrules: [{ tag: pii, as: b }]', 'The server has no namespace misspelt'],
  ['warehouse: snowflake\nnamespace: x\nrules: [{ tag: pll, as: b }]', 'The server has no tag pll. It has pii'],
])('rules that cannot be meant are refused: %#', async (rules, message) => {
  await expect(plan(rules)).rejects.toThrow(message);
});

test('a table is restricted whichever way its account is spelled', async () => {
  const t = apiAt(server.url, 'snowflake://ORG-HOSTED.snowflakecomputing.com');
  await t.send(t.snapshot(1, { 'shop.raw.guests': 'email' }));
  await t.tag(column(t, 'shop.raw.guests', 'email'), 'pii');
  const rules = 'warehouse: Snowflake\nnamespace: snowflake://org-hosted\nrules:\n  - { tag: pii, as: gov.tags.level }';
  expect(JSON.stringify(await plan(rules))).toContain('GUESTS');
});
