// A real `dbt-ol build` of the shop, on a real PostgreSQL, set up as examples/README.md says.
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { createClient } from 'graphql-ws';
import { WebSocket } from 'ws';
import { packagePath } from '../../src/package-root.js';
import { client } from '../support/client.js';
import { useServer } from '../support/server.js';
import { startPostgres } from './postgres.js';
import { requestsDuring, useProducers } from './producer.js';

const SOURCE = 'shop.raw.customers';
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

function columnsReachedFrom(start) {
  const edges = events
    .flatMap((event) => event.outputs ?? [])
    .flatMap((output) =>
      Object.entries<any>(output.facets?.columnLineage?.fields ?? {}).flatMap(([target, { inputFields }]) =>
        inputFields.map(({ name, field }) => [`${name}.${field}`, `${output.name}.${target}`]),
      ),
    );
  const reached = new Set<string>([start]);
  for (const name of reached) for (const [from, to] of edges) if (from === name) reached.add(to);
  return [...reached].toSorted();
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
  postgres.runFile(join(producers.home, 'setup', 'raw.sql'));
  await producers.run('dbt', ['run'], postgres.env);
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

test("a source's tag is on exactly the columns that the events' lineage reaches", async () => {
  expect(await api.list('columns', { tag: 'pii' })).toEqual(columnsReachedFrom(`${SOURCE}.email`));
  expect(await api.list('columns', { tag: 'pii', prefix: 'shop.marts.' })).toEqual([
    'shop.marts.dim_customers.contact_email',
    'shop.marts.dim_customers.email_hash',
    'shop.marts.fct_orders.receipt_title',
    'shop.marts.mailing_list.recipient',
  ]);
});

test('a subscriber hears of each of those columns once', () => {
  expect(heard.toSorted()).toEqual(columnsReachedFrom(`${SOURCE}.email`).map((name) => `TAG_ADDED pii ${name}`));
});

test('the tag is possible on a model for which dbt sends no column lineage', async () => {
  const vips = { dataset: { namespace, name: 'shop.marts.vip_customers' } };
  expect(await api.tags(vips)).toEqual([]);
  expect(await api.possibleTags(vips)).toContain('pii');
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
