import { createHash } from 'node:crypto';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import canonicalize from 'canonicalize';
import { chunks } from '../../src/base/collections.js';
import { Contents } from '../../src/store/documents/contents.js';
import { loadFacts, payloadOfFact } from '../../src/store/journal/facts.js';
import { readHead } from '../../src/store/journal/head.js';
import { Database } from '../../src/store/neo4j/database.js';
import { client } from '../support/client.js';
import { prove } from '../support/proofs.js';
import { connection, parsedAt, startServer } from '../support/server.js';
import { CAPTURED, FACET_EXAMPLES } from './events.js';
import { readAll, readGraph, whole } from './read-everything.js';

// No captured event tags a column, and the comparison should cover inherited tags too.
const TAGGING = {
  eventTime: '2026-03-01T00:00:00Z',
  dataset: {
    namespace: 'postgres://localhost:5432',
    name: 'shop.raw.customers',
    facets: { tags: { tags: ['email', 'phone'].map((field) => ({ key: 'pii', value: 'true', field })) } },
  },
};
const BODIES = [...CAPTURED, ...[...FACET_EXAMPLES, TAGGING].map((event) => JSON.stringify(event))];

const digestOf = (payload) =>
  createHash('sha256')
    .update(canonicalize(payload) as string)
    .digest('hex');

/** The API shows only the facts that caused a change or a warning. */
async function readJournal() {
  const database = new Database(connection());
  try {
    const positions = Array.from({ length: (await readHead(database)).facts }, (_, index) => index + 1);
    const contents = new Contents(database);
    const facts = await loadFacts(database, positions);
    return await Promise.all(facts.map(async (fact) => ({ ...fact, payload: await payloadOfFact(contents, fact) })));
  } finally {
    await database.close();
  }
}

async function deliver(url, path, bodies) {
  const refusals: string[] = [];
  for (const body of bodies) {
    const response = await fetch(url + path, { method: 'POST', headers: { 'content-type': 'application/json' }, body });
    const reply = await response.text();
    if (!response.ok || reply.includes('partial_success')) refusals.push(`${reply} ${body.slice(0, 200)}`);
  }
  await parsedAt(url);
  return { refusals, graph: await readGraph(client(url, '')) };
}

let server;
let api;
let forward;
let reversed;

beforeAll(async () => {
  const first = await startServer();
  const batches = chunks(BODIES.toReversed(), 7).map((bodies) => `[${bodies.join(',')}]`);
  reversed = await deliver(first.url, '/api/v1/lineage/batch', batches).finally(() => first.stop());

  server = await startServer();
  api = client(server.url, '');
  forward = await deliver(server.url, '/api/v1/lineage', BODIES);
  forward.journal = await readJournal();
  forward.warnings = await readAll(api, 'ingestWarnings', whole('IngestWarning'));
  forward.changes = await readAll(api, 'audit', whole('Change'));
}, 600_000);

afterAll(() => server?.stop());

test('every event is accepted, and journalled once', () => {
  expect([forward.refusals, reversed.refusals]).toEqual([[], []]);
  const events = forward.journal.filter(({ kind }) => kind === 'EVENT');
  expect(events).toHaveLength(new Set(BODIES.map((body) => digestOf(JSON.parse(body)))).size);
});

test('the one event that is malformed gives the one warning', () => {
  expect(forward.warnings.map(({ message }) => message)).toEqual([expect.stringMatching(/^Skipped dataset:/)]);
});

test('each payload hashes to its digest under another RFC 8785, in the journal and in the API', () => {
  const shown = [...forward.changes, ...forward.warnings].map(({ fact }) => fact);
  expect(shown.length).toBeGreaterThan(100);
  for (const facts of [forward.journal, shown]) {
    expect(facts.filter(({ payload, digest }) => digestOf(payload) !== digest)).toEqual([]);
  }
});

test('payloads are as they were sent, but for the password in some URLs and an address in SQL', () => {
  const journalled = new Set(forward.journal.map(({ digest }) => digest));
  const redacted = CAPTURED.map((body) =>
    body.replaceAll(':food_delivery@', ':[redacted]@').replaceAll("'test@example.com'", "'[redacted]'"),
  );
  expect(redacted.filter((body, index) => body !== CAPTURED[index])).not.toHaveLength(0);
  expect(redacted.filter((body) => !journalled.has(digestOf(JSON.parse(body))))).toEqual([]);
});

test('every column edge that an event states is in the history of the graph, unless its SQL replaced it', async () => {
  const stated = new Map<string, object>();
  for (const { namespace, name, facets } of CAPTURED.flatMap((body) => JSON.parse(body).outputs ?? [])) {
    for (const [target, { inputFields }] of Object.entries<any>(facets?.columnLineage?.fields ?? {})) {
      for (const input of inputFields) {
        const from = { namespace: input.namespace, dataset: input.name, name: input.field };
        const edge = { from, to: { namespace, dataset: name, name: target } };
        stated.set(JSON.stringify(edge), edge);
      }
    }
  }
  const query = `query($of: AssetRef!) {
    lineage(of: $of, direction: UPSTREAM, depth: 1, since: "2000-01-01") { edges { from { id } } } }`;
  const tableAndColumn = ({ dataset, name, column }) => (dataset ? [dataset, name] : [name, column]).join(' ');
  const idOf = ({ from, to }) => `${tableAndColumn(from)} > ${tableAndColumn(to)}`;
  const disagreements = forward.graph.runs.flatMap(({ parse }) => parse?.disagreements ?? []);
  const replaced = new Set(disagreements.filter((one) => one.replaced).map(idOf));
  const standing = [...(stated.values() as Iterable<any>)].filter((edge) => !replaced.has(idOf(edge)));
  const missing: object[] = [];
  for (const edge of standing) {
    const { id } = await api.read({ column: edge.from }, 'id');
    const { lineage } = await api.gql(query, { of: { column: edge.to } });
    if (!lineage.edges.some(({ from }) => from.id === id)) missing.push(edge);
  }
  expect(standing.length).toBeGreaterThan(100);
  expect(missing).toEqual([]);
});

test('partial schemas, other spellings of a type and tables that Spark recreates are no drift', () => {
  expect(forward.graph.drift).toMatchObject([
    { kind: 'RENAME_SUSPECTED', before: 'phone', after: 'phone_number' },
    { kind: 'DATASET_REMOVED', source: { name: 'LifecycleStateChangeDatasetFacet/1.json' } },
  ]);
});

test("a Hive table's path and both its symlinks find one dataset, which a drop within the application leaves", async () => {
  const host = 'dataproc-producer-test-m';
  for (const [namespace, name] of [
    [`hdfs://${host}`, '/user/hive/warehouse/t1'],
    [`hdfs://${host}/user/hive/warehouse`, 'default.t1'],
    [`hive://${host}:9083`, 'default.t1'],
  ]) {
    expect(await api.read({ dataset: { namespace, name } }, 'namespace name removedAt')).toEqual({
      namespace: `hive://${host}:9083`,
      name: 'default.t1',
      removedAt: null,
    });
  }
});

test.each(['datasets', 'columns', 'jobs', 'runs', 'drift', 'aroundDatasets', 'aroundTaggedColumns', 'catalog'])(
  'reversed delivery in batches gives the same %s',
  (part) => {
    expect(forward.graph[part]).not.toHaveLength(0);
    expect(reversed.graph[part]).toHaveLength(forward.graph[part].length);
    // One by one, so that a difference is short enough to read.
    for (const [index, item] of forward.graph[part].entries()) expect(reversed.graph[part][index]).toEqual(item);
  },
);

test("every dataset's whole history has a proof that verifies, with the edges that lineage gives", async () => {
  const { nodes } = (await api.gql('{ datasets(first: 1000) { nodes { id } } }')).datasets;
  const question = { direction: 'UPSTREAM', depth: 1, since: '2000-01-01' };
  const query = `query($of: AssetRef!) {
    lineage(of: $of, direction: UPSTREAM, depth: 1, since: "2000-01-01") { edges { from { name } to { id name } } } }`;
  let proved = 0;
  for (const { id } of nodes) {
    const { edges } = await prove(api, { asset: { id } }, question);
    const inflows = (await api.gql(query, { of: { id } })).lineage.edges.filter(({ to }) => to.id === id);
    expect(edges.map((edge) => edge.replace(/ blind$/, ''))).toEqual(
      expect.arrayContaining(inflows.map(({ from, to }) => `${from.name}>${to.name}`)),
    );
    proved += edges.length;
  }
  expect(proved).toBeGreaterThan(300);
});
