// The shop's target folder on a server: alone, with dbt-ol's events, and as the project changes.
import { beforeAll, describe, expect, test } from '@jest/globals';
import { start } from '../../../cli/harness.js';
import { apiAt, atLastDot } from '../../../support/api.js';
import { shopEvents } from '../../../support/everything.js';
import { useServer } from '../../../support/server.js';
import { graphOf } from './graph.js';
import { ingest, PROJECT, SAMPLE, target, WAREHOUSE } from './target.js';

const EMAIL = 'shop.raw.customers.email';
const DIMENSION = 'model.shop.dim_customers';
const CUSTOMERS = 'source.shop.raw.customers';

const server = useServer();

const night = (number) =>
  shopEvents().filter(
    ({ job, eventTime }) => job.namespace === 'shop-dbt' && eventTime.startsWith(`2026-03-0${number + 1}`),
  );

/** The shop in namespaces of its own. */
function shop(name) {
  const [namespace, jobNamespace] = [`postgres://${name}:5432`, `${name}-dbt`];
  const api = apiAt(server.url, namespace, undefined, atLastDot);
  const moved = (events) =>
    JSON.stringify(events).replaceAll(WAREHOUSE, namespace).replaceAll('shop-dbt', jobNamespace);
  return {
    ...api,
    table: (table) => ({ dataset: { namespace, name: `shop.${table}` } }),
    dashboard: { dataset: { namespace: jobNamespace, name: 'exposure.shop.weekly_sales' } },
    ingest: (folder = SAMPLE) => ingest(server.url, folder, { namespace, jobNamespace }).then(server.parsed),
    send: (events) => api.sendBatch(JSON.parse(moved(events))).then(server.parsed),
    graph: () => graphOf(api, namespace, jobNamespace),
    runCount: async () => (await api.ask(`runs(filter: { namespace: "${jobNamespace}" }) { totalCount }`)).totalCount,
  };
}

/** The project as it was compiled again on a later day. */
const later = (day, edit) =>
  target((artifacts) => {
    artifacts.manifest.metadata.generated_at = `2026-03-${day}T01:00:00Z`;
    edit(artifacts);
  });

describe('alone', () => {
  let t;
  beforeAll(async () => {
    t = shop('alone');
    await t.ingest();
  });

  test('tables have their kinds, columns, descriptions and owners', async () => {
    expect((await t.graph()).datasets).toHaveLength(18);
    expect(await t.read(t.table('raw.customers'), 'kind description owners { name }')).toEqual({
      kind: 'TABLE',
      description: 'One row per account.',
      owners: [{ name: 'storefront-team' }],
    });
    expect(await t.read(t.table('staging.stg_orders'), 'kind')).toEqual({ kind: 'VIEW' });
    expect(await t.read(EMAIL, 'type description')).toEqual({
      type: 'text',
      description: 'The address the customer logs in with.',
    });
    expect(await t.tags(t.table('marts.fct_orders'))).toContain('core');
  });

  test("a column's tags follow the SQL through a star, and stop at a hash", async () => {
    expect(await t.list('columns', { tag: 'classification:confidential' })).toEqual([
      'shop.marts.dim_customers.contact_email',
      'shop.marts.fct_orders.receipt_title',
      'shop.marts.mailing_list.recipient',
      'shop.marts.vip_customers.vip_email',
      EMAIL,
      'shop.staging.stg_customers.email_address',
    ]);
  });

  test('an exposure is a dashboard at the end of the graph', async () => {
    expect(await t.read(t.dashboard, 'kind owners { name } facets')).toMatchObject({
      kind: 'DASHBOARD',
      owners: [{ name: 'finance-team' }],
      facets: { dbt_exposure: { url: 'https://dashboards.example.com/weekly-sales' } },
    });
    expect((await t.lineage(t.dashboard, 'UPSTREAM', { depth: 1 })).names).toEqual(
      ['campaign_conversion', 'fct_orders', 'product_sales'].map((name) => `shop.marts.${name}`),
    );
    expect((await t.impact('shop.raw.payments.amount_cents')).datasets).toContain('exposure.shop.weekly_sales?');
  });

  test("the results of dbt's tests are a facet of their table", async () => {
    const { facets } = await t.read(t.table('marts.fct_orders'), 'facets');
    expect(facets.dataQualityAssertions.assertions).toMatchObject([
      { assertion: 'unique', column: 'order_id', success: true },
    ]);
  });

  test.each([
    ['before', (both) => both.ingest().then(() => both.send(night(1)))],
    ['after', (both) => both.send(night(1)).then(() => both.ingest())],
  ])("and %s that run's dbt-ol events, it gives the same graph, and only their runs", async (name, sendBoth) => {
    const both = shop(name);
    await sendBoth(both);
    expect(await both.graph()).toEqual(await t.graph());
    expect(await both.list('columns', { tag: 'pii' })).toEqual(await t.list('columns', { tag: 'pii' }));
    expect([await t.runCount(), await both.runCount()]).toEqual([0, 17]);
    expect(await both.drift()).toEqual([]);
  });
});

test('a later night of dbt-ol alone, even with no catalog, keeps the tags and makes no drift', async () => {
  const t = shop('nightly');
  await t.ingest();
  const { cursor } = await t.changes();
  const events = JSON.parse(JSON.stringify(night(1)).replaceAll('2026-03-02T', '2026-03-03T'));
  // With no catalog, dbt-ol lists only the documented columns, typed where the project gives a type.
  for (const { facets } of events.flatMap(({ inputs, outputs }) => [...inputs, ...outputs])) {
    if (facets.schema) facets.schema.fields = facets.schema.fields.filter((field) => 'description' in field);
  }
  await t.send(events);
  expect((await t.changes(cursor, ['TAG_REMOVED', 'OWNER_REMOVED'])).entries).toEqual([]);
  expect(await t.tags(EMAIL)).toEqual(['classification:confidential', 'pii']);
  expect(await t.drift()).toEqual([]);
});

test("what the project no longer declares goes, and a steward's or another project's tags stay", async () => {
  const t = shop('changing');
  await t.send(night(1));
  await t.ingest();
  await t.tag(EMAIL, 'reviewed');
  const finance = ({ manifest, ...others }) => {
    const source = { ...manifest.sources[CUSTOMERS], schema: 'marts', name: 'fct_orders', identifier: 'fct_orders' };
    Object.assign(manifest, {
      nodes: {},
      exposures: {},
      sources: { source: { ...source, columns: {}, tags: ['sox'] } },
    });
    Object.assign(others.catalog, { nodes: {}, sources: {} });
    manifest.metadata.project_name = 'finance';
  };
  await t.ingest(later('03', finance));
  expect(await t.tags('shop.marts.fct_orders.status')).toEqual(['core', 'sox']);
  expect(await t.read(t.dashboard, 'removedAt')).toEqual({ removedAt: null });

  const bare = ({ manifest }) => {
    for (const node of Object.values<any>({ ...manifest.nodes, ...manifest.sources })) {
      Object.assign(node, { tags: [], meta: {}, columns: {}, config: { materialized: node.config.materialized } });
    }
    manifest.sources[CUSTOMERS].columns.email = { name: 'email', description: 'Reworded.' };
    manifest.exposures = {};
  };
  await t.ingest(later('04', bare));
  expect(await t.read(EMAIL, 'description tags { name }')).toEqual({
    description: 'Reworded.',
    tags: [{ name: 'reviewed' }],
  });
  expect(await t.tags('shop.marts.fct_orders.status')).toEqual(['sox']);
  expect(await t.list('columns', { tag: 'pii' })).toEqual([]);
  expect(await t.owners(t.table('staging.stg_customers'))).toEqual([]);
  expect(await t.owners(t.table('marts.fct_orders'))).toEqual(['storefront-team']);
  expect((await t.read(t.dashboard, 'removedAt')).removedAt).toMatch(/^2026-03-04/);
  expect(await t.drift()).toEqual([]);
});

test('a manifest alone gives tags, descriptions and edges, and a catalog that comes later is no drift', async () => {
  const t = shop('manifest');
  await t.ingest(target((artifacts) => Object.assign(artifacts, { catalog: undefined, run_results: undefined })));
  expect(await t.read('shop.marts.dim_customers.email_hash', 'type description')).toMatchObject({
    type: null,
    description: expect.stringContaining('MD5'),
  });
  expect(await t.tags('shop.marts.mailing_list.recipient')).toContain('pii');
  await t.ingest(
    later('03', ({ catalog }) => Object.assign(catalog.metadata, { generated_at: '2026-03-03T01:00:09Z' })),
  );
  expect(await t.drift()).toEqual([]);

  // Most models are not compiled after `dbt run --select`, and the table of one that failed is as it was.
  const before = await t.graph();
  const partial = ({ manifest, run_results }) => {
    for (const node of Object.values<any>(manifest.nodes)) delete node.compiled_code;
    manifest.nodes[DIMENSION].compiled_code = "select 'none' as contact_email";
    run_results.results = [{ unique_id: DIMENSION, status: 'error' }];
  };
  await t.ingest(later('04', partial));
  expect(await t.graph()).toEqual(before);
});

// Last, since the first key closes the server.
test("the command finds the namespaces, needs only a producer's key, and changes nothing a second time", async () => {
  const create = async (role, key?, name = role.toLowerCase()) =>
    (await apiAt(server.url, '', key).gql(`mutation { keyCreate(name: "${name}", roles: [${role}]) { secret } }`))
      .keyCreate.secret;
  const admin = await create('ADMIN');
  const environment = {
    HEADWATER_API_KEY: await create('PRODUCER', admin),
    OPENLINEAGE_NAMESPACE: 'shop-dbt',
    PGPORT: '5432',
  };
  const run = () =>
    start(['ingest', 'dbt', SAMPLE, '--project-dir', PROJECT, '--url', server.url], environment).finished();
  expect(await run()).toEqual({
    code: 0,
    stderr: expect.stringContaining(
      `Sending the project shop, with its tables in ${WAREHOUSE} and its jobs in shop-dbt.\n`,
    ),
    stdout: 'Ingested 18 events and 2 snapshots.\n',
  });
  expect((await run()).stdout).toBe('Ingested 18 events and 2 snapshots (20 already known).\n');
  expect(await apiAt(server.url, WAREHOUSE, admin, atLastDot).tags(EMAIL)).toContain('pii');

  const listing = (key) =>
    apiAt(server.url, '', key).ask(
      'jobListing(namespace: "shop-dbt", name: "dbt-run-shop", at: "2100-01-01T00:00:00Z") { jobs }',
    );
  const other = await create('PRODUCER', admin, 'other');
  expect((await listing(environment.HEADWATER_API_KEY)).jobs).not.toEqual([]);
  expect(await listing(other)).toBeNull();
});
