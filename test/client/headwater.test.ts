import { beforeAll, expect, test } from '@jest/globals';
import { Emitter, Headwater, InvalidInput } from '../../src/client/index.js';
import { startServer, useServer } from '../support/server.js';
import { PRODUCER } from './stub.js';

const server = useServer();
let headwater;

const schema = { fields: [{ name: 'email', type: 'text' }] };
const people = { namespace: 'db', name: 'people', facets: { schema } };
const email = { namespace: 'db', dataset: 'people', name: 'email' };
const inputFields = [{ namespace: 'db', name: 'people', field: 'email', transformations: [{ type: 'DIRECT' }] }];
const list = {
  namespace: 'db',
  name: 'list',
  facets: { schema, columnLineage: { fields: { email: { inputFields } } } },
};
const job = { namespace: 'jobs', name: 'copy' };

async function emit(...events) {
  const emitter = new Emitter({ url: server.url, producer: PRODUCER });
  await emitter.emitAll(events);
  await emitter.close();
}

const tag = (name) =>
  headwater.query(
    'mutation ($job: JobRef, $name: String!) { tagsAdd(assets: [{ job: $job }], tags: [$name]) { errors { code } } }',
    { job, name },
  );

async function all(items) {
  const found = [];
  for await (const item of items) found.push(item);
  return found;
}

beforeAll(async () => {
  headwater = new Headwater({ url: server.url });
  const emitter = new Emitter({ url: server.url, producer: PRODUCER });
  const facets = {
    tags: { tags: [{ key: 'pii', value: 'true', field: 'email' }] },
    ownership: { owners: [{ name: 'crm' }] },
  };
  emitter.emit({ dataset: { ...people, facets } });
  emitter.startRun({ job, inputs: [people] }).complete({ outputs: [list] });
  await emitter.close();
});

test('what was emitted can be read once the emitter has closed', async () => {
  const common = { id: expect.any(String), description: null, removedAt: null };
  const labels = { tags: [{ name: 'pii', inherited: true }], owners: [{ name: 'crm', inherited: true }] };
  expect(await headwater.column({ ...email, dataset: 'list' })).toEqual({
    ...common,
    ...labels,
    ...email,
    dataset: { name: 'list' },
    type: 'text',
    nullable: null,
    possibleTags: [],
  });
  expect(await headwater.dataset(list)).toEqual({
    ...common,
    ...labels,
    namespace: 'db',
    name: 'list',
    kind: null,
    possibleTags: [],
  });
  expect(await headwater.job(job)).toMatchObject({ inputs: [{ name: 'people' }], outputs: [{ name: 'list' }] });
  expect(await headwater.dataset(list, { asOf: new Date(0) })).toBeNull();
});

test('lineage and impact, of a name or of an earlier answer', async () => {
  const { edges, truncated } = await headwater.lineage(await headwater.column(email), { direction: 'DOWNSTREAM' });
  expect(truncated).toBe(false);
  expect(edges).toMatchObject([
    { from: { __typename: 'Column', dataset: { name: 'people' } }, to: { dataset: { name: 'list' } }, job },
  ]);
  expect(await headwater.impact({ dataset: people })).toMatchObject({
    columns: [{ column: { name: 'email', dataset: { name: 'list' } }, depth: 1 }],
    datasets: [{ dataset: { name: 'list' }, certain: true }],
    jobs: [job],
    owners: ['crm'],
  });
  expect(await headwater.impact({ column: { ...email, name: 'none' } })).toBeNull();
});

test('lists go past their first page', async () => {
  const fields = Array.from({ length: 520 }, (_, index) => ({ name: `c${index}` }));
  await emit({ dataset: { namespace: 'wide', name: 'table', facets: { schema: { fields } } } });
  expect(await all(headwater.columns({ namespace: 'wide' }))).toMatchObject(fields);
  expect(await all(headwater.datasets({ tag: 'pii' }))).toMatchObject([{ name: 'list' }, { name: 'people' }]);
  expect(await all(headwater.jobs())).toMatchObject([job]);
});

test("the server's refusals reach the caller", async () => {
  await expect(headwater.query('{ nothing }')).rejects.toThrow(InvalidInput);
  await expect(emit({ dataset: people, eventTime: '2150-01-01' })).rejects.toMatchObject({
    failures: [{ kind: 'refused' }],
  });
  await expect(headwater.changes({ after: 'nonsense' }).next()).rejects.toThrow(InvalidInput);
});

test('a subscription that could not resume is refused', async () => {
  await expect(headwater.subscribe('subscription { changes { cursor } }').next()).rejects.toThrow('after: $after');
  const after = await headwater.latestCursor();
  await tag('any');
  const document = 'subscription ($after: String) { tagChanged(after: $after) { tag } }';
  await expect(headwater.subscribe(document, {}, { after }).next()).rejects.toThrow('must select `cursor`');
});

test('changes resume from a cursor, outlast a restart, and end on a signal', async () => {
  const [after, stop, connections] = [await headwater.latestCursor(), new AbortController(), []];
  const filter = { kinds: ['TAG_ADDED'], asset: { job } };
  await tag('one');
  const changes = headwater.changes({ filter, after, signal: stop.signal, onConnection: (is) => connections.push(is) });
  const { value: first } = await changes.next();
  expect(first).toMatchObject({ kind: 'TAG_ADDED', tag: 'one', asset: { __typename: 'Job', ...job } });

  const second = changes.next();
  await server.stop();
  await startServer({ fresh: false, port: Number(new URL(server.url).port) });
  await tag('two');
  expect((await second).value.tag).toBe('two');
  const waiting = changes.next();
  stop.abort();
  expect([(await waiting).done, connections]).toEqual([true, [false, true]]);

  const resumed = headwater.changes({ filter, after: first.cursor });
  expect((await resumed.next()).value.tag).toBe('two');
  await resumed.return();
});
