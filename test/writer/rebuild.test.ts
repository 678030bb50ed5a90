import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { apiAt, eventually } from '../support/api.js';
import { everything, shopEvents } from '../support/everything.js';
import { cypher, startServer, stopServers } from '../support/server.js';

let server;
let t;
let onStatement;

async function open(options = {}) {
  server = await startServer({ ...options, onStatement: (statement) => onStatement?.(statement) });
  t = apiAt(server.url, 'db');
}

beforeEach(async () => {
  onStatement = undefined;
  await open();
  const events = shopEvents();
  await t.sendBatch(events.slice(0, 60));
  await t.send(
    t.snapshot(1, { a: 'x:int phone:text' }),
    t.done('ab', 2, 'a -> b', { cols: 'b.x <- a.x' }),
    t.done('cd', 2, 'c -> d', { cols: 'd.x <- c.x' }),
  );
  const sources = (await t.ask('lookup(name: "email") { matches { id } }')).matches;
  await t.tag([...sources, 'a.x', 'a.phone'], 'pii');
  await t.own('a', 'team:red');
  await t.mutate(`datasetsMerge(dataset: ${t.named('b')}, into: ${t.named('c')})`);
  await t.block('d.x', 'pii');
  await t.define({ name: 'pii', crossesMasking: true });
  await t.sendBatch(events.slice(60));
  await t.send(t.snapshot(3, { a: 'x:int mobile:text' }));
  await t.mutate(`renameConfirm(column: ${t.of('a.mobile')})`);
  await t.mutate(`edgeDeclare(from: ${t.of('a.mobile')}, to: ${t.of('board.tile')}, create: true)`);
  await t.retire('cd');
  await server.parsed();
});
afterEach(() => server.stop());

const feed = async () => (await t.ask('audit(first: 10000) { nodes { cursor kind tag summary asset { id } } }')).nodes;

test('a rebuild gives the same answers, and keeps the feed', async () => {
  const [answers, changes] = [await everything(t), await feed()];
  expect(answers.tags[0].counts.columns).toBeGreaterThan(10);
  const { facts } = await t.mutate('graphRebuild(dryRun: true)', 'facts');
  // Damage that only a real rebuild mends.
  await cypher('MATCH ()-[edge:FEEDS]->() DELETE edge');

  expect(await t.mutate('graphRebuild', 'facts')).toEqual({ errors: [], facts });
  expect(await everything(t)).toEqual(answers);
  expect(await feed()).toEqual([...changes, expect.objectContaining({ kind: 'COMMAND', summary: 'graphRebuild' })]);
});

test('a rebuild that is cut short answers 503, and goes on at the next start', async () => {
  const answers = await everything(t);
  onStatement = ({ name }) => {
    if (name.startsWith('apply/propagation/spread')) throw new Error('The power failed.');
  };
  await server.stop();
  await open({ fresh: false, log: { error() {}, info() {}, warn() {}, debug() {} } });
  await expect(t.mutate('graphRebuild')).rejects.toThrow(/failed to answer/);
  const ready = async () => (await fetch(`${server.url}/readyz`)).status;
  expect([await ready(), (await t.post('/graphql', { query: '{ tags { name } }' })).status]).toEqual([503, 503]);

  await server.stop();
  onStatement = undefined;
  await open({ fresh: false });
  while ((await ready()) !== 200) await sleep(100);
  expect(await everything(t)).toEqual(answers);
});

test('replicas that start together with new naming rules all come up under them', async () => {
  await server.stop();
  const naming = { rewrite: [{ kind: 'dataset', pattern: '^a$', replacement: 'renamed' }] };
  const replicas = await Promise.all([1, 2, 3].map(() => startServer({ fresh: false, naming })));
  for (const { url } of replicas) {
    await eventually(async () => (await fetch(`${url}/readyz`)).ok);
    expect(await apiAt(url, 'db').list('datasets')).toContain('renamed');
  }
  await stopServers();
});
