import { expect, jest, test } from '@jest/globals';
import { readSheets } from '../../../../ingestors/formats/sheet/rows.js';
import { csvOf } from '../../../../src/base/documents/csv.js';
import { applySheets } from '../../../../src/cli/ingest/sheet/apply.js';
import { Client } from '../../../../src/client/client.js';
import { commandsFor, save } from '../../../cli/harness.js';
import { apiAt } from '../../../support/api.js';
import { startServer, useServer } from '../../../support/server.js';
import { linesOf, saved } from './saved.js';

const server = useServer();

/** `people` and `orders` from a snapshot, and `copy.email`, which a job makes from `people.email` and tags. */
async function estate(t = apiAt(server.url), more = []) {
  const { namespace } = t;
  const fields = ['id', 'email', '-delta', ...more].map((name) => ({ name }));
  const datasets = ['people', 'orders'].map((name) => ({ name, fields, description: 'From the database' }));
  const facets = {
    tags: { tags: [{ key: 'gdpr', field: 'email' }] },
    ownership: { owners: [{ name: 'ann' }] },
    columnLineage: { fields: { email: { inputFields: [{ namespace, name: 'people', field: 'email' }] } } },
  };
  await t.send(
    { source: 'scan', takenAt: '2026-01-01T00:00:00Z', namespace, datasets },
    { ...t.done('load', 1), outputs: [{ namespace, name: 'copy', facets }] },
  );
  return t;
}

async function apply(t, text, options = {}, client = new Client({ url: t.url })) {
  const outcome = await applySheets(client, [saved(text)], { namespace: t.namespace, ...options });
  const declared = outcome.declared.map(({ kind, name, assets }) => [kind, name, assets].filter(Boolean).join(' '));
  return { ...outcome, declared: declared.sort(), problems: linesOf(outcome.problems) };
}

const newestChange = (t) => t.ask('latestCursor');

const SHEET = `Table,Column,Job,Tags,Owner,Steward,Description
people,,,,team:crm,"bob; eve",Who buys
PEOPLE,Email,,#PII #gdpr,,,"Log in with password=hunter2"
people,id,,-,n/a,,
copy,,,,,ann,
,,load,nightly,,,
`;

test('a sheet is applied, with its reason, and applying it again journals nothing', async () => {
  const t = await estate();
  const before = await newestChange(t);
  const declared = [
    'description 2',
    'owner team:crm 1',
    'steward ann 1',
    'steward bob 1',
    'steward eve 1',
    'tag gdpr 1',
    'tag nightly 1',
    'tag pii 1',
  ];
  expect(await apply(t, SHEET, { dryRun: true })).toEqual({ declared, unchanged: 0, problems: [] });
  expect(await newestChange(t)).toBe(before);

  expect(await apply(t, SHEET, { reason: 'Review' })).toEqual({ declared, unchanged: 0, problems: [] });
  expect(await t.tags('copy.email')).toEqual(['gdpr', 'pii']);
  expect(await t.job('load', 'tags { name }')).toEqual({ tags: [{ name: 'nightly' }] });
  const declarations = [{ reason: 'Review' }];
  expect(await t.read('people', 'description owners { name role declarations { reason } }')).toEqual({
    description: 'Who buys',
    owners: [
      { name: 'bob', role: 'STEWARD', declarations },
      { name: 'eve', role: 'STEWARD', declarations },
      { name: 'team:crm', role: 'OWNER', declarations },
    ],
  });

  const { size } = await t.ask('journal { size }');
  expect(await apply(t, SHEET)).toEqual({ declared: [], unchanged: 9, problems: [] });
  expect(await t.ask('journal { size }')).toEqual({ size });
  expect((await apply(t, 'table,owner\npeople,bob')).declared).toEqual(['owner bob 1']);
});

test('a tag that an asset has only from upstream, its table, its column or a job is declared on it too', async () => {
  const t = await estate();
  await t.tag(['people.email', 'orders'], 'pii');
  const sheet = 'asset,tags\ncopy.email,"pii,gdpr"\norders.email,pii\npeople,pii\npeople.email,pii';
  expect(await apply(t, sheet)).toEqual({ declared: ['tag gdpr 1', 'tag pii 3'], unchanged: 1, problems: [] });
  expect(await apply(t, sheet)).toEqual({ declared: [], unchanged: 5, problems: [] });
});

test('bad rows are named by line, with suggestions, and cost no good row', async () => {
  const t = await estate();
  const { declared, problems } = await apply(
    t,
    `dataset,column,tags,description,Reviewed
     poeple,email,pii,,
     people,emial,pii,,
     people,email,pii,Login,
     ,id,pii,,
     people,email,gdpr,Address,
     orders,id,#N/A,,
     orders,id,${'x'.repeat(1001)},,
     orders,email,pii,,yes
     Last changed in March`,
  );
  expect(problems).toEqual([
    'a.csv: warning: these columns are not read: Reviewed',
    `a.csv:2: error: no dataset in ${t.namespace} is named "poeple". Did you mean people?`,
    'a.csv:3: error: people has no column "emial". Did you mean email?',
    'a.csv:5: error: it names a column and no dataset. If cells were merged, repeat the dataset in each row',
    'a.csv:6: error: a.csv:4 gives this asset another description, which stands',
    'a.csv:7: error: the tags cell holds #N/A, which a formula leaves when it fails',
    'a.csv:8: error: a tag or owner is longer than 1000 characters',
  ]);
  expect(declared).toEqual(['description 1', 'tag gdpr 1', 'tag pii 2']);
  expect(await t.list('columns', { tag: 'pii' })).toEqual(['copy.email', 'orders.email', 'people.email']);
  expect((await apply(t, 'column,tag\nid,key')).problems).toEqual([
    expect.stringMatching(/"id" could mean orders.id in .*, people.id in/),
  ]);
});

test("what Headwater's own exports escape is read back as it was", async () => {
  const t = await estate();
  const row = {
    namespace: t.namespace,
    dataset: 'people',
    column: '-delta',
    owners: '@crm, @web',
    description: "=a-b, 'größe'",
  };
  expect((await apply(t, csvOf(Object.keys(row), [row]), { namespace: 'other' })).problems).toEqual([]);
  expect(await t.read('people.-delta', 'description owners { name }')).toEqual({
    description: row.description,
    owners: [{ name: '@crm' }, { name: '@web' }],
  });
});

test('labels that only look the same are one', async () => {
  const { rows } = await readSheets([saved('table,tag,owner\nt,pii\u200b,"Zoe\u0308\u00a0M, Zoë M"')]);
  expect(rows).toMatchObject([{ tags: ['pii'], owners: ['Zoë M'] }]);
});

test('hundreds of rows take a few requests', async () => {
  const names = Array.from({ length: 300 }, (_, index) => `c${index}`);
  const t = await estate(undefined, names);
  const client = new Client({ url: server.url });
  const post = jest.spyOn(client, 'post');
  const sheet = ['table,column,tag 1,tag 2', ...names.map((name, index) => `orders,${name},pii,t${index % 2}`)].join(
    '\n',
  );
  expect((await apply(t, sheet, {}, client)).declared).toEqual(['tag pii 300', 'tag t0 150', 'tag t1 150']);
  expect(post).toHaveBeenCalledTimes(4);
});

test('from the command line, an export and then a sheet', async () => {
  const { transcript } = commandsFor(() => server.url);
  save('columns.csv', 'table_catalog;table_schema;table_name;column_name\r\nshop;raw;buyers;email\r\n');
  save('tags.csv', 'table,column,tags,owners\nraw.buyers,email,pii,team:crm\nraw.buyers,fax,pii,\n');
  const ingest = 'ingest columns columns.csv -n bigquery';
  expect(await transcript(ingest, ingest, 'ingest sheet tags.csv --dry-run')).toBe(`
$ ingest columns columns.csv -n bigquery
Ingested 1 snapshot.
$ ingest columns columns.csv -n bigquery
Ingested 1 snapshot (1 already known).
$ ingest sheet tags.csv --dry-run
! tags.csv:3: error: shop.raw.buyers has no column "fax"
Dry run: would make 2 declarations, with 1 error.
  tag    pii       1 asset
  owner  team:crm  1 asset
exit 1
`);
});

test('a key that is confined to a namespace applies the rows of that one', async () => {
  const adminKey = 'k'.repeat(40);
  const { url, stop } = await startServer({ fresh: false, adminKey });
  const [mine, theirs] = [await estate(apiAt(url, 'mine', adminKey)), await estate(apiAt(url, 'theirs', adminKey))];
  const { secret } = await mine.mutate('keyCreate(name: "ann", roles: [STEWARD], namespaces: ["mine"])', 'secret');
  const sheet = 'namespace,table,tags\ntheirs,orders,pii\nmine,orders,pii';
  const { problems } = await apply(mine, sheet, {}, new Client({ url, apiKey: secret }));
  expect(problems).toEqual([expect.stringMatching(/^a.csv:2: error: .* may write only in mine/)]);
  expect([await mine.tags('orders'), await theirs.tags('orders')]).toEqual([['pii'], []]);
  await stop();
});
