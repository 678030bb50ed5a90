// One story, in order: Marquez changes, and the import is run again.
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { MarquezImport } from '../../../../src/cli/import/marquez.js';
import { Client } from '../../../../src/client/client.js';
import { gatedParser } from '../../../apply/parsing/support.js';
import { commandsFor, save, scratch } from '../../../cli/harness.js';
import { apiAt } from '../../../support/api.js';
import { shopEvents } from '../../../support/everything.js';
import { startServer } from '../../../support/server.js';
import { directGraph, graphOf, importWith } from './graph.js';
import { useMarquez } from './recording.js';
import { at, BY_HAND, CONTACTS, DB, EVENTS, event, facet, post, run, SYNC, schema } from './shop.js';

const marquez = useMarquez();
const stateFile = join(scratch, 'marquez-import.json');
const NOTHING = { tags: 0, owners: 0, descriptions: 0, removed: 0 };
let server;
let t;
let direct;

async function emptyStore(options = {}) {
  await server?.stop();
  server = await startServer(options);
  t = apiAt(server.url);
}

const importAgain = (options = {}) => importWith(server, { url: marquez.url, stateFile, ...options });
const journalSize = async () => (await t.ask('journal { size }')).size;
const factsOf = async (wanted) =>
  (await t.ask('journal { facts(first: 1000) { nodes { kind actor } } }')).facts.nodes.filter(
    ({ kind, actor }) => kind === wanted && actor !== 'headwater',
  ).length;
const ask = (kind, { namespace, name }, selection) =>
  t.ask(`${kind}(namespace: "${namespace}", name: "${name}") { ${selection} }`);
const names = (items) => items.map(({ name }) => name);

beforeAll(async () => {
  await marquez.change([...EVENTS.map(post), ...BY_HAND]);
  await emptyStore();
  direct = await directGraph(server);
});

// No recording can stand in for the database. test/interop/marquez.test.ts has one of its own.
const databases = process.env.MARQUEZ_URL && process.env.MARQUEZ_POSTGRES_URL ? [process.env.MARQUEZ_POSTGRES_URL] : [];
for (const database of databases) {
  test("with Marquez's database, the graph is that of ingesting the same events, and none is rebuilt", async () => {
    await emptyStore();
    const { totals, problems } = await importAgain({ database, stateFile: join(scratch, 'database.json') });
    expect([totals.events, problems]).toEqual([EVENTS.length, []]);
    expect(await graphOf(server)).toEqual(direct);
  });
}

test('an import that is stopped at each step and run again gives the graph of ingesting the same events', async () => {
  const parser = gatedParser();
  await emptyStore({ parser });
  parser.hold();
  for (const step of ['/namespaces?', '/versions?']) {
    marquez.intercept = (path) => path.includes(step) && [401, ''];
    await expect(importAgain()).rejects.toThrow('answered HTTP 401');
  }
  marquez.intercept = undefined;
  // The answer to the second command is lost after the command was applied.
  let commands = 0;
  class Failing extends Client {
    async graphql(query, ...rest) {
      const answer = await super.graphql(query, ...rest);
      if (query.startsWith('mutation') && ++commands === 2) throw new Error('lost');
      return answer;
    }
  }
  let whileParsing;
  async function awaitParses() {
    whileParsing = { commands, isPending: (await t.ask('sqlParsing { pending }')).pending > 0 };
    parser.release();
    await server.parsed();
  }
  const failing = new MarquezImport(new Failing(server), { url: marquez.url, stateFile, awaitParses, onProblem() {} });
  await expect(failing.run().finally(parser.release)).rejects.toThrow('lost');
  expect(whileParsing).toEqual({ commands: 0, isPending: true });
  expect(failing.totals).toMatchObject({ events: 3, duplicates: 0, warnings: 1 });

  expect((await importAgain()).problems).toEqual([]);
  expect(await graphOf(server)).toEqual(direct);
  // A command for each of four tags, two owners and one description.
  expect([await factsOf('EVENT'), await factsOf('COMMAND')]).toEqual([EVENTS.length, 7]);
  expect(
    (await t.ask('column(namespace: "crm", dataset: "lists/contacts", name: "email") { tags { name } }')).tags,
  ).toEqual([{ name: 'marketing' }, { name: 'pii' }]);
});

test('another import journals nothing, with its state or without', async () => {
  const size = await journalSize();
  expect(await importAgain()).toMatchObject({ moved: NOTHING, totals: { events: 0 }, problems: [] });
  rmSync(stateFile);
  expect(await commandsFor(() => server.url).transcript(`import marquez ${marquez.url}`)).toBe(`
$ import marquez URL
! URL: warning: The API leaves out 3 job or dataset events. Rebuilt 3 from the versions that it shows, which lack repeats and earlier states of jobs. --database moves them exactly.
Ingested 163 events (163 already known), with 1 warning.
`);
  expect(await journalSize()).toBe(size);
});

const OLD = { namespace: 'old', name: 'export' };
const OLD_FILE = { namespace: 'old', name: 'file' };
const PRICES = { namespace: 'old', name: 'prices' };
const table = (description) => ({
  type: 'DB_TABLE',
  physicalName: 'prices',
  sourceName: 'default',
  description,
  fields: [{ name: 'amount', type: 'int', tags: ['money'] }],
});

test('a later import picks up what is new, however it is dated, and leaves what a steward has done', async () => {
  const steward = [
    `tagsRemove(assets: [{ dataset: { namespace: "${DB}", name: "shop.marts.fct_orders" } }], tags: ["finance"])`,
    'tagDefine(tag: { name: "pii", description: "Names a person", crossesMasking: true })',
    'tagDefine(tag: { name: "ml", description: "Ours" })',
  ];
  for (const mutation of steward) await t.mutate(mutation);
  const parent = facet({ run: { runId: run(1).run.runId }, job: OLD });
  await marquez.change([
    // Marquez keeps only the description that a namespace is made with.
    ['PUT', at('old'), { ownerName: 'team:old', description: 'What is left of 2020' }],
    post(run(1, '2020-01-01T00:00:00+09:00', OLD, { outputs: [{ ...OLD_FILE, facets: { schema: schema('x') } }] })),
    post(run(2, '2020-01-01T00:00:00+09:00', { ...OLD, name: 'step' }, { run: { ...run(2).run, facets: { parent } } })),
    post(event('Job', '2026-03-06T00:00:00Z', { job: SYNC, inputs: [OLD_FILE], outputs: [CONTACTS] })),
    ['PUT', at('old', 'datasets', 'prices'), table('By hand')],
    ['PUT', 'tags/PII', { description: 'Identifies a person' }],
    ['PUT', 'tags/ml', { description: 'Theirs' }],
  ]);
  const { moved, problems } = await importAgain();
  expect(moved).toEqual({ tags: 1, owners: 4, descriptions: 2, removed: 0 });
  expect(problems).toEqual([
    expect.stringContaining('The API leaves out 1 job or dataset event.'),
    "old: A namespace's description is not moved: Headwater keeps none.",
    "tag ml: It has a description in Headwater, which stays in place of Marquez's.",
  ]);
  expect((await ask('job', OLD, 'runs { nodes { startedAt } }')).runs.nodes).toEqual([
    { startedAt: '2019-12-31T15:00:00.000Z' },
  ]);
  // Marquez calls it export.step.
  expect(names((await ask('job', { ...OLD, name: 'step' }, 'owners { name }')).owners)).toEqual(['team:old']);
  expect(names((await ask('job', SYNC, 'inputs { name }')).inputs)).toEqual(['file']);
  expect(await ask('dataset', PRICES, 'description columns { nodes { name type tags { name } } }')).toEqual({
    description: 'By hand',
    columns: { nodes: [{ name: 'amount', type: 'int', tags: [{ name: 'money' }] }] },
  });
  const tags = await t.ask('tags { name description crossesMasking }');
  expect(names(tags)).not.toContain('finance');
  expect(tags).toContainEqual({ name: 'pii', description: 'Identifies a person', crossesMasking: true });
  expect(tags).toContainEqual({ name: 'ml', description: 'Ours', crossesMasking: false });
});

test('what was deleted in Marquez is reported, and removed on request', async () => {
  await marquez.change([
    ['DELETE', at('old', 'datasets', 'file')],
    ['DELETE', at('old', 'datasets', 'prices')],
    ['DELETE', at('old', 'jobs', 'export.step')],
  ]);
  const removed = async () =>
    (
      await Promise.all([
        ask('dataset', OLD_FILE, 'removedAt'),
        ask('dataset', PRICES, 'removedAt'),
        ask('job', { ...OLD, name: 'step' }, 'removedAt'),
      ])
    ).map(({ removedAt }) => removedAt !== null);
  const { problems } = await importAgain();
  expect(problems.filter((text) => text.includes('--remove-deleted')).map((text) => text.split(':')[0])).toEqual([
    'dataset file in old',
    'dataset prices in old',
    'job step in old',
  ]);
  expect(await removed()).toEqual([false, false, false]);
  expect((await importAgain({ removeDeleted: true })).moved).toEqual({ ...NOTHING, removed: 3 });
  expect(await removed()).toEqual([true, true, true]);
  expect(await importAgain({ removeDeleted: true })).toMatchObject({ moved: NOTHING, totals: { events: 0 } });
});

test('an event that Headwater refuses is reported every time, and a namespace that breaks a list stops nothing', async () => {
  const topic = { namespace: 'kafka://a:9092,b:9092', name: 'clicks' };
  const job = { namespace: 'my jobs', name: 'stream' };
  const neighbour = { ...job, name: 'batch' };
  await marquez.change([
    post(run(3, '0001-01-01T00:00:00Z', { namespace: 'old', name: 'clockless' })),
    // Marquez keeps the event, and then fails.
    [...post(run(4, '2026-03-07T00:00:00Z', job, { outputs: [topic] })), 400],
    post(run(5, '2026-03-06T12:00:00Z', neighbour)),
    ['POST', at('my_jobs', 'jobs', neighbour.name, 'tags', 'live')],
  ]);
  for (let round = 0; round < 2; round++) {
    const { totals, problems } = await importAgain();
    expect(totals.errors).toBe(1);
    expect(problems[0]).toMatch(/^job clockless in old at 0001-01-01T00:00:00Z: eventTime/);
    expect(problems).toContainEqual(expect.stringContaining('Marquez has 1 namespace that it fails to list.'));
    expect(problems).toContainEqual(expect.stringContaining('my_jobs: Marquez has 1 job that it fails to list.'));
  }
  expect((await ask('job', job, 'outputs { namespace name }')).outputs).toEqual([topic]);
  expect(names((await ask('job', neighbour, 'tags { name }')).tags)).toEqual(['live']);
});

test('a wrong address or state file is named as the cause', async () => {
  const notState = join(scratch, save('notes.json', '{"notes":[]}'));
  await expect(importAgain({ stateFile: notState })).rejects.toThrow('notes.json is not the state of an import');
  expect(readFileSync(notState, 'utf8')).toBe('{"notes":[]}');
  await expect(importAgain({ url: 'ftp://marquez' })).rejects.toThrow('must be an http or https URL');
  await expect(importAgain({ url: server.url })).rejects.toThrow("does not look like Marquez's API");
  marquez.intercept = () => [200, '<!doctype html>'];
  await expect(importAgain()).rejects.toThrow("does not look like Marquez's API: an unexpected body");
});

test('the state of an import into another store is not believed', async () => {
  await emptyStore();
  marquez.intercept = (path) => path.includes('/namespaces?') && [401, ''];
  await expect(importAgain()).rejects.toThrow('answered HTTP 401');
  // The shop's run events, and four of the five since.
  expect(await factsOf('EVENT')).toBe(shopEvents().length + 4);
});
