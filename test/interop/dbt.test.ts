// A real `dbt-ol build` of the shop, on a real PostgreSQL, with the models of `dbt/` added; then its target folder.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { createClient } from 'graphql-ws';
import { WebSocket } from 'ws';
import { packagePath } from '../../src/base/package-root.js';
import { CONNECTIONS } from '../ingestors/formats/dbt/connections.js';
import { graphOf } from '../ingestors/formats/dbt/graph.js';
import { ingest } from '../ingestors/formats/dbt/target.js';
import { client } from '../support/client.js';
import { useServer } from '../support/server.js';
import { startPostgres } from './postgres.js';
import { requestsDuring, useProducers } from './producer.js';

const SOURCE = 'shop.raw.customers';
// dbt-ol's own lineage misses `vip_email`, and takes `email_hash` for a copy.
const COPIES_OF_EMAIL = [
  'shop.marts.dim_customers.contact_email',
  'shop.marts.fct_orders.receipt_title',
  'shop.marts.mailing_list.recipient',
  'shop.marts.vip_customers.vip_email',
  'shop.raw.customers.email',
  'shop.staging.stg_customers.email_address',
];
const WATCH = `subscription($after: String) {
  tagChanged(after: $after) { kind tag asset { name ... on Column { dataset { name } } } } }`;

const server = useServer();
const producers = useProducers();
let postgres;
let api;
let namespace;
let requests;
let events;
const heard: string[] = [];

const column = (dataset, name) => ({ column: { namespace, dataset, name } });

/** The lineage that dbt-ol finds in the build's artifacts, taken from a file and so without Headwater. */
async function eventsOfLastBuild() {
  const path = join(producers.home, 'events.ndjson');
  await producers.run('dbt-ol', ['send-events'], {
    ...postgres.env,
    OPENLINEAGE__TRANSPORT: JSON.stringify({ type: 'file', append: true, log_file_path: path }),
  });
  return readFileSync(path, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

async function listenUntil(lastTag, changes) {
  for await (const { data } of changes) {
    const { kind, tag, asset } = data.tagChanged;
    if (tag === lastTag) return;
    if (asset.dataset) heard.push(`${kind} ${tag} ${asset.dataset.name}.${asset.name}`);
  }
}

beforeAll(async () => {
  postgres = await startPostgres('analytics', 'shop');
  namespace = `postgres://localhost:${postgres.env.PGPORT}`;
  api = client(server.url, namespace);
  cpSync(packagePath('examples', 'shop', 'dbt'), producers.home, { recursive: true });
  cpSync(packagePath('test', 'interop', 'dbt'), producers.home, { recursive: true });
  postgres.runFile(join(producers.home, 'setup', 'raw.sql'));
  await producers.run('dbt', ['build'], postgres.env);
  await producers.run('dbt', ['docs', 'generate'], postgres.env);

  // The tag is there before any lineage, so it is dbt's events that spread it.
  const datasets = [{ name: SOURCE, fields: [{ name: 'email' }] }];
  await api.sendOne({ source: 'scan', takenAt: new Date().toISOString(), namespace, datasets });
  const { latestCursor } = await api.gql('{ latestCursor }');
  const socket = createClient({ url: `${server.url.replace('http', 'ws')}/graphql`, webSocketImpl: WebSocket });
  const build = async () => {
    await api.tag(column(SOURCE, 'email'), 'pii');
    const settings = { ...postgres.env, OPENLINEAGE_URL: server.url, OPENLINEAGE_NAMESPACE: 'shop-dbt' };
    requests = await requestsDuring(() => producers.run('dbt-ol', ['build'], settings));
    await server.parsed();
    await api.tag(column(SOURCE, 'email'), 'built');
  };
  const changes = socket.iterate({ query: WATCH, variables: { after: latestCursor } });
  await Promise.all([listenUntil('built', changes), build()]).finally(() => socket.dispose());
  events = await eventsOfLastBuild();
}, 400_000);

afterAll(() => postgres?.stop());

test('every event is accepted, with no warning', async () => {
  expect(requests).toEqual(events.map(() => ({ path: '/api/v1/lineage', status: 201 })));
  expect((await api.gql('{ ingestWarnings { nodes { message } } }')).ingestWarnings.nodes).toEqual([]);
});

test("a source's tag is on exactly the columns that the SQL copies it to", async () => {
  expect(await api.list('columns', { tag: 'pii' })).toEqual(COPIES_OF_EMAIL);
});

test('a subscriber hears of each of those columns once', () => {
  const HASH = 'pii shop.marts.dim_customers.email_hash';
  const [ofHash, others] = [true, false].map((is) => heard.filter((line) => line.endsWith(HASH) === is));
  expect(others.toSorted()).toEqual(COPIES_OF_EMAIL.map((name) => `TAG_ADDED pii ${name}`));
  // The events call the hash a copy, and a first parse may land after them.
  expect([[], [`TAG_ADDED ${HASH}`, `TAG_REMOVED ${HASH}`]]).toContainEqual(ofHash);
});

test('types, descriptions and owners come from the project', async () => {
  expect(await api.read(column('shop.marts.dim_customers', 'email_hash'), 'type description owners { name }')).toEqual({
    type: 'text',
    description: 'MD5 of the lower-cased address, for matching with partners.',
    owners: [{ name: 'data-team' }],
  });
});

test('every run completed, under the run of the dbt command', async () => {
  const { runs } = await api.gql('{ runs(first: 100) { nodes { state parent { job { name } } } } }');
  const models = runs.nodes.filter((run) => run.parent);
  expect(runs.nodes).toHaveLength(new Set(events.map((event) => event.run.runId)).size);
  expect(runs.nodes.filter((run) => !run.parent)).toEqual([{ state: 'COMPLETED', parent: null }]);
  expect(models).toEqual(models.map(() => ({ state: 'COMPLETED', parent: { job: { name: 'dbt-run-shop' } } })));
});

test('dbt-ol gives each adapter the namespace that `ingest dbt` gives it', async () => {
  const script = `
import json, sys
from openlineage.common.provider.dbt.processor import Adapter, DbtArtifactProcessor
processor = DbtArtifactProcessor('test', 'test')
def namespace(output):
    processor.extract_adapter_type(output)
    return processor.extract_namespace(output)
print(json.dumps([sorted(adapter.value for adapter in Adapter), list(map(namespace, json.loads(sys.argv[1])))]))`;
  const outputs = CONNECTIONS.map(([output]) => output);
  expect(JSON.parse(String(await producers.run('python', ['-c', script, JSON.stringify(outputs)])))).toEqual([
    [...new Set(outputs.map(({ type }) => type))],
    CONNECTIONS.map(([, expected]) => expected),
  ]);
});

describe("the build's target folder", () => {
  const ALONE = 'postgres://alone:5432';
  const table = (name, inNamespace = ALONE) => ({ dataset: { namespace: inNamespace, name: `shop.${name}` } });
  const send = (options) => ingest(server.url, join(producers.home, 'target'), options).then(server.parsed);
  let alone;
  let graph: Record<string, string[]>;

  beforeAll(async () => {
    await send({ namespace: ALONE, jobNamespace: 'alone' });
    alone = client(server.url, ALONE);
    graph = await graphOf(alone, ALONE, 'alone');
  });

  test('carries tags from a seed through an ephemeral model, and from a source through a snapshot', async () => {
    expect(await alone.list('columns', { tag: 'vat' })).toEqual([
      'shop.marts.customer_rates.rate',
      'shop.public.vat_rates.rate',
    ]);
    expect(await alone.list('columns', { tag: 'pricing' })).toEqual(
      expect.arrayContaining(['shop.history.price_history.price_cents', 'shop.marts.launch_prices.price_cents']),
    );
    expect(
      await alone.up({ column: { namespace: ALONE, dataset: 'shop.history.price_history', name: 'dbt_scd_id' } }),
    ).toEqual(['shop.raw.products.id']);
    expect(await alone.up(table('marts.customer_rates'))).toEqual(['shop.public.vat_rates', SOURCE]);
    expect(await alone.read(table('public.int_rates'), 'name')).toBeNull();
  });

  test("gives a group's owner, and the result of a test that warned", async () => {
    expect(await alone.read(table('marts.customer_rates'), 'owners { name } facets')).toMatchObject({
      owners: [{ name: 'tax-team' }],
      facets: {
        dataQualityAssertions: { assertions: [{ assertion: 'accepted_values', success: false, severity: 'warn' }] },
      },
    });
  });

  /** All but the dataset that dbt-ol makes of the ephemeral model is as it was alone. */
  async function expectOneGraph(inNamespace, jobNamespace) {
    const both = await graphOf(api, inNamespace, jobNamespace);
    expect(both).toEqual({
      ...graph,
      datasets: [...graph.datasets, 'shop.public.int_rates'].toSorted(),
      edges: [
        ...graph.edges,
        'shop.public.int_rates > shop.marts.customer_rates by shop.marts.shop.customer_rates.build.run',
      ].toSorted(),
    });
    const { runs } = await api.gql(`{ runs(filter: { namespace: "${jobNamespace}" }) { totalCount } }`);
    expect(runs.totalCount).toBe(new Set(events.map((event) => event.run.runId)).size);
    expect(await api.read(table('raw.catalogue', inNamespace), 'name')).toEqual({ name: 'shop.raw.products' });
    expect(await client(server.url, inNamespace).drift()).toEqual([]);
  }

  test("after dbt-ol's events, finds their namespace in the profile and joins their graph", async () => {
    await send({ namespace: undefined, environment: { ...postgres.env, OPENLINEAGE_NAMESPACE: 'shop-dbt' } });
    await expectOneGraph(namespace, 'shop-dbt');
  });

  test("before dbt-ol's events, gives the same graph", async () => {
    const first = 'postgres://first:5432';
    await send({ namespace: first, jobNamespace: 'dbt' });
    await api.sendBatch(JSON.parse(JSON.stringify(events).replaceAll(namespace, first)));
    await server.parsed();
    await expectOneGraph(first, 'dbt');
  });
});
