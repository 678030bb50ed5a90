// A read that meets a commit halfway fails at a statement. Here the statement is made to fail.
import { beforeAll, beforeEach, expect, test } from '@jest/globals';
import { apiAt, subscribe } from '../../support/api.js';
import { useServer } from '../../support/server.js';

let [failures, logged] = [0, []];
const server = useServer({
  log: { error: (error) => logged.push(error), info() {}, warn() {}, debug() {} },
  onStatement({ name }) {
    if (!['store/journal/read-head', 'store/inbox/totals'].includes(name) && failures-- > 0) {
      throw new Error('It has just been deleted.');
    }
  },
});
const QUERY = '{ dataset(namespace: "db", name: "a") { name } }';
const ANSWER = { dataset: { name: 'a' } };
let t;

beforeAll(async () => {
  t = apiAt(server.url, 'db');
  await t.send(t.snapshot(1, { a: 'x:int' }));
});
beforeEach(() => {
  [failures, logged] = [0, []];
});

async function overSocket(operation) {
  const socket = subscribe(server.url, operation);
  return socket.raw().finally(socket.close);
}

test.each([
  ['a query', () => t.gql(QUERY), ANSWER],
  ['a query over a socket', () => overSocket(QUERY), { data: ANSWER }],
  ['a report', async () => (await fetch(`${server.url}/api/v1/reports/access?namespace=db&dataset=a`)).status, 200],
])('%s is read again, and logs nothing', async (_, ask, answer) => {
  failures = 2;
  expect([await ask(), failures < 0, logged]).toEqual([answer, true, []]);
});

test('a fault that lasts is hidden from the client, and logged once', async () => {
  failures = 100;
  await expect(t.gql(QUERY)).rejects.toThrow('failed to answer');
  expect(logged).toHaveLength(1);
});

test.each([
  ['HTTP', async (query) => JSON.parse((await t.post('/graphql', { query })).text)],
  ['a socket', overSocket],
])('a mutation over %s is never run again', async (_, send) => {
  failures = 1;
  const { errors } = await send(`mutation { tagsAdd(assets: [${t.of('a.x')}], tags: ["pii"]) { errors { code } } }`);
  expect([errors[0].extensions.code, await t.tags('a.x'), logged.length]).toEqual(['INTERNAL_SERVER_ERROR', [], 1]);
});
