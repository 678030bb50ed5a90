// The plans for Snowflake and Lake Formation are run in fakesnow and moto. Neither enforces anything, so the tests look at
// the names that a plan uses and the grants that it leaves.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { packagePath } from '../../src/base/package-root.js';
import { commandsFor, save, scratch } from '../cli/harness.js';
import { apiAt } from '../support/api.js';
import { useServer } from '../support/server.js';
import { installPython } from './tools/install.js';

const OFFLINE = {
  HOME: scratch,
  AWS_ACCESS_KEY_ID: 'none',
  AWS_SECRET_ACCESS_KEY: 'none',
  AWS_EC2_METADATA_DISABLED: 'true',
  SNOWFLAKE_DISABLE_PLATFORM_DETECTION: 'true',
};

const server = useServer();
const { run } = commandsFor(() => server.url);
let python;
beforeAll(() => void (python = join(installPython('stand-ins.txt'), 'python')), 600_000);

function inStandIn(script, lines) {
  const path = packagePath('test', 'interop', 'stand-ins', script);
  return JSON.parse(
    execFileSync(python, [path], { input: JSON.stringify(lines), env: OFFLINE, stdio: 'pipe' }).toString(),
  );
}

async function plan(rules, ...flags) {
  const { code, stdout, stderr } = await run([
    'sync',
    'plan',
    '--rules',
    save('rules.json', JSON.stringify(rules)),
    ...flags,
  ]);
  return { code, stderr, lines: stdout.split('\n').filter(Boolean) };
}

test("Snowflake's plan runs, and names each column as it is stored", async () => {
  const t = apiAt(server.url, 'snowflake://org-account');
  const tables = {
    'Shop.Raw.People': 'Email',
    'SHOP.RAW.QUOTED': 'MixedCase',
    'shop.raw.v': 'email',
    'shop.raw.d': 'email',
    'shop.raw.i': 'email',
  };
  const facets = {
    'shop.raw.v': { datasetType: { datasetType: 'VIEW' } },
    'shop.raw.d': { dbt_model: { config: { materialized: 'dynamic_table' } } },
    'shop.raw.i': { dbt_model: { config: { materialized: 'table', table_format: 'iceberg' } } },
  };
  for (const [dataset, name] of Object.entries(tables)) {
    await t.send(t.datasetEvent(dataset, 1, { schema: { [dataset]: name }, facets }));
    await t.tag({ column: { namespace: t.namespace, dataset, name } }, 'pii');
  }
  const { lines } = await plan({
    warehouse: 'snowflake',
    namespace: t.namespace,
    rules: [{ tag: 'pii', as: 'gov.tags.pii' }],
  });
  const stored = inStandIn('snowflake_plan.py', [
    'create table People (Email text)',
    'create table quoted ("MixedCase" text)',
    'create view v as select email from people',
    "create dynamic table d target_lag = '1 minute' warehouse = w as select email from people",
    'create iceberg table i (email text)',
    ...lines,
  ]);
  const kinds = { V: 'VIEW', D: 'DYNAMIC TABLE', I: 'ICEBERG TABLE' };
  const expected = stored.map(
    ([table, column]) =>
      `ALTER ${kinds[table] ?? 'TABLE'} "SHOP"."RAW"."${table}" MODIFY COLUMN "${column}" SET TAG GOV.TAGS.PII = 'pii';`,
  );
  expect([lines.length, new Set(lines)]).toEqual([5, new Set(expected)]);
});

test("Lake Formation's plan leaves no grant that shows a tagged column, and gives nobody more", async () => {
  const t = apiAt(server.url, 'arn:aws:glue:eu-west-1:123456789012');
  const column = (name) => ({ column: { namespace: t.namespace, dataset: 'table/shop/people', name } });
  await t.send(t.snapshot(1, { 'table/shop/people': 'id email phone city' }));
  await t.tag(column('email'), 'pii');
  const [whole, some, none] = ['whole', 'some', 'none'].map((name) => `arn:aws:iam::123456789012:role/${name}`);
  const rules = {
    warehouse: 'lakeformation',
    namespace: t.namespace,
    rules: [{ tag: 'pii', withholdFrom: [whole, some] }],
  };
  const table = { CatalogId: '123456789012', DatabaseName: 'shop', Name: 'people' };
  const grant = (principal, Resource, permission = 'SELECT') =>
    `aws lakeformation grant-permissions --cli-input-json '${JSON.stringify({ Principal: { DataLakePrincipalIdentifier: principal }, Resource, Permissions: [permission] })}'`;
  const history = [grant('IAM_ALLOWED_PRINCIPALS', { Table: table }, 'ALL'), grant(whole, { Table: table })];
  const shown = (listing) =>
    listing.PrincipalResourcePermissions.map(({ Principal, Resource: { TableWithColumns: columns } }) => {
      const what = columns?.ColumnNames ?? `all but ${columns?.ColumnWildcard.ExcludedColumnNames ?? 'none'}`;
      return `${Principal.DataLakePrincipalIdentifier.split('/').at(-1)}: ${what}`;
    }).sort();

  const unseen = await plan(rules);
  expect(unseen.stderr).toMatch(/Give --permissions[^]*revokes IAM_ALLOWED_PRINCIPALS/);
  expect(shown(inStandIn('lake_formation_plan.py', [...history, ...unseen.lines]))).toEqual([
    'some: all but email',
    'whole: all but email',
  ]);

  history.push(grant(some, { TableWithColumns: { ...table, ColumnNames: ['id', 'email'] } }));
  let listing = inStandIn('lake_formation_plan.py', history);
  const step = async (...flags) => {
    const { code, lines } = await plan(
      rules,
      '--permissions',
      save('permissions.json', JSON.stringify(listing)),
      ...flags,
    );
    history.push(...lines);
    if (lines.length > 0) listing = inStandIn('lake_formation_plan.py', history);
    return [code, ...shown(listing)];
  };
  expect(await step()).toEqual([2, 'some: id', 'whole: all but email']);
  rules.rules[0].withholdFrom.push(none);
  expect(await step()).toEqual([0, 'some: id', 'whole: all but email']);
  await t.tag(column('phone'), 'pii');
  await t.untag(column('email'), 'pii');
  expect(await step()).toEqual([2, 'some: id', 'whole: all but email,phone']);
  expect(await step('--lift')).toEqual([2, 'some: id', 'whole: all but phone']);

  listing.PrincipalResourcePermissions.push({
    Principal: { DataLakePrincipalIdentifier: none },
    Resource: { Table: { DatabaseName: 'shop', Name: 'ALL_TABLES', TableWildcard: {} } },
    Permissions: ['SELECT'],
  });
  const open = await plan(rules, '--permissions', save('permissions.json', JSON.stringify(listing)));
  expect(open).toMatchObject({ code: 1, stderr: expect.stringContaining('through a grant on all tables of shop') });
  const empty = await plan(rules, '--permissions', save('permissions.json', '{"PrincipalResourcePermissions": []}'));
  expect(empty).toMatchObject({ code: 1, stderr: expect.stringContaining('no grant on shop.people') });
  const cut = await plan(
    rules,
    '--permissions',
    save('permissions.json', JSON.stringify({ ...listing, NextToken: 'more' })),
  );
  expect(cut).toMatchObject({ code: 1, lines: [], stderr: expect.stringContaining('--next-token') });
});
