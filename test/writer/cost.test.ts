// Guards speed by counting: statements for each request, and Neo4j's own count of database hits.
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { pino } from 'pino';
import { night } from '../../bench/estate/events.js';
import { statement } from '../../src/store/neo4j/statements.js';
import { ASSET, apiAt, EDGE, time } from '../support/api.js';
import { withSql } from '../support/facts.js';
import { bareDriver, cypher, keyFolders, parsedAt, wipe } from '../support/server.js';

const { start } = await importBuilt('src/api/http/start.js');

/** Stands in for the server's database, and runs each statement under PROFILE while `profiles` is set. */
class ProfilingDatabase {
  driver = bareDriver();
  profiles;

  async runOn(runner, { name, text }, parameters = {}) {
    // These are sent by the clock, not by a request.
    const profiles = ['store/journal/read-head', 'store/inbox/totals', 'apply/parsing/backlog'].includes(name)
      ? undefined
      : this.profiles;
    const { records, summary } = await runner.run(profiles ? `PROFILE ${text}` : text, parameters);
    profiles?.push({ name, text, parameters, operators: operatorsOf(summary.profile) });
    return records.map((record) => record.toObject());
  }

  async inSession(work) {
    const session = this.driver.session();
    return work(session).finally(() => session.close());
  }

  run(...call) {
    return this.inSession((session) => this.runOn(session, ...call));
  }

  begin() {
    const session = this.driver.session();
    const tx = session.beginTransaction();
    return { run: (...call) => this.runOn(tx, ...call), commit: () => tx.commit(), close: () => session.close() };
  }

  transaction(work) {
    return this.inSession((session) =>
      session.executeWrite((tx) => work({ run: (...call) => this.runOn(tx, ...call) })),
    );
  }
}

const operatorsOf = (plan) => [plan, ...plan.children.flatMap(operatorsOf)];
const LABELS = 'tags { name } owners { name }';
const wide = (count) => Array.from({ length: count }, (_, i) => `c${i}`);
const copy = (t, minute, from, to, count = 5) =>
  t.done(`make_${to}`, minute, `${from} -> ${to}`, {
    schema: { [to]: wide(count).join(' ') },
    cols: wide(count)
      .map((name) => `${to}.${name} <- ${from}.${name}`)
      .join(';'),
  });

const parsed = (t, minute) => withSql(t.done('query', minute, 'from -> to'), 'select * from "from"');

/** Each with the most statements that it may send. They run in this order, on a chain a > b > c > d. */
const REQUESTS = {
  'a new job': [2, (t) => t.send(copy(t, 2, 'c', 'd'))],
  'a repeated run': [2, (t) => t.send(copy(t, 3, 'c', 'd'))],
  'a first start': [2, (t) => t.send({ ...copy(t, 3.25, 'c', 'd'), eventType: 'START' })],
  'a repeated start': [1, (t) => t.send({ ...copy(t, 3.5, 'c', 'd'), eventType: 'START' })],
  'a batch of repeated runs': [2, (t) => t.sendBatch([4, 5, 6, 7].map((minute) => copy(t, minute, 'c', 'd')))],
  'a tag': [13, (t) => t.tag('a.c0', 'pii')],
  'a changed edge': [20, (t) => t.send(copy(t, 8, 'a', 'c'))],
  'a table': [2, (t) => t.read('d', `${LABELS} columns { nodes { type ${LABELS} } }`)],
  'a table in the past': [4, (t) => t.read('d', `${LABELS} columns { nodes { type ${LABELS} } }`, 5)],
  lineage: [
    2,
    (t) => t.ask(`lineage(of: ${t.of('d.c0')}, direction: UPSTREAM) { nodes { asset ${ASSET} } edges ${EDGE} }`),
  ],
  'lineage in the past': [
    3,
    (t) => t.ask(`lineage(of: ${t.of('d.c0')}, direction: UPSTREAM, asOf: ${time(5)}) { edges ${EDGE} }`),
  ],
  impact: [10, (t) => t.impact('a.c0')],
  "an impact's counts and owners": [
    3,
    (t) =>
      t.ask(
        `impact(of: ${t.of('a.c0')}) { columns { totalCount } datasets { totalCount } jobs { totalCount } owners }`,
      ),
  ],
  "a table's impact": [10, (t) => t.impact('a')],
  'a search': [1, (t) => t.ask(`search(text: "${t.namespace} make") { nodes { asset { name } } }`)],
  'a page of datasets': [2, (t) => t.list('datasets')],
  "a job's runs": [3, (t) => t.runs('make_d')],
  'a run whose SQL is known': [2, (t) => t.send(parsed(t, 9))],
  'a change of a schema that SQL is read against': [9, (t) => t.send(t.snapshot(10, { from: 'x:int y:int' }))],
  'an untag': [20, (t) => t.untag('a.c0', 'pii')],
};

const STARTS_FROM_KEYS = /^(?:UNWIND \$|FOREACH |MATCH \(head:Head)/;

/** Statements that start from keys too, and that those requests need not send. */
const RARE = [
  ...['consumers', 'delete-assets', 'load-labels', 'load-reads', 'load-views'].map((name) => `apply/graph/${name}`),
  ...['seed-forms', 'seed-possible'].map((name) => `apply/propagation/${name}`),
  'query/labels/doubt-reach',
  'apply/graph/prepare-doubts',
  ...'writer/rebuild/rekey apply/feed/subjects store/journal/load store/journal/read-head query/runs/children apply/parsing/waiting query/impact/walk+query/impact/jobs'.split(
    ' ',
  ),
  ...['hashes', 'by-digest', 'by-time', 'add'].map((name) => `store/journal/${name}`),
  ...['mark', 'rewrite-facts', 'rewrite-chunks', 'rewrite-warnings', 'rewrite-set-aside', 'delete-contents'].map(
    (name) => `features/erasure/${name}`,
  ),
  'store/set-aside',
  ...['edges-of-jobs', 'edges-from'].map((name) => `query/lineage/${name}+query/lineage/edge-rows`),
];

const database = new ProfilingDatabase();
const costs = { small: {}, large: {} };
let server;

async function profile(request) {
  database.profiles = [];
  await request();
  const { profiles } = database;
  database.profiles = undefined;
  const operators = profiles.flatMap(({ name, operators: own }) => own.map((operator) => ({ ...operator, name })));
  return {
    sent: profiles,
    statements: profiles.map(({ name }) => name),
    operators,
    hits: operators.reduce((sum, { dbHits }) => sum + dbHits, 0),
  };
}

beforeAll(async () => {
  await wipe();
  // As in a new store's first seconds, Neo4j then takes every index for empty, however it fills.
  await cypher('CALL db.prepareForReplanning()');
  const log = pino({ level: 'error' });
  // A look for stale datasets would be counted against whichever request it met.
  server = await start(database, {
    host: '127.0.0.1',
    port: 0,
    keyDir: keyFolders,
    log,
    clockSeconds: 86_400,
    applySeconds: 120,
  });
  for (const [size, tables] of Object.entries({ small: 60, large: 540 })) {
    const t = apiAt(server.url, size);
    await t.sendBatch([...night(tables, 0, { namespace: `estate${tables}` })].flat());
    await t.sendBatch([copy(t, 1, 'a', 'b'), copy(t, 1, 'b', 'c')]);
    await t.send(t.snapshot(0, { from: 'x:int' }), parsed(t, 1));
    await parsedAt(server.url);
    for (const [name, [, request]] of Object.entries(REQUESTS)) costs[size][name] = await profile(() => request(t));
  }
});

afterAll(async () => {
  await server.close();
  await database.driver.close();
});

test.each(Object.entries(REQUESTS))('%s costs the same in a graph ten times as large', (name, [most]) => {
  const [small, large] = [costs.small[name], costs.large[name]];
  expect(large.statements).toEqual(large.statements.slice(0, most));
  expect(small.hits).toBeGreaterThan(0);
  expect(large.hits).toBeLessThanOrEqual(small.hits * 1.1);
});

test('no hot statement scans, and every walk visits each node once', () => {
  const operators = Object.values(costs).flatMap((bySize) => Object.values(bySize).flatMap((cost) => cost.operators));
  const walks = operators.filter(
    ({ operatorType, arguments: { Details } }) =>
      /VarLength|Repeat|Shortest/.test(operatorType) && !Details.includes(':HAS*0..1'),
  );
  const namesWhere = (list, isWrong) => [
    ...new Set(list.filter(({ operatorType }) => isWrong(operatorType)).map(({ name }) => name)),
  ];
  expect(namesWhere(operators, (type) => type.includes('Scan'))).toEqual([]);
  expect(namesWhere(walks, (type) => !type.includes('Pruning,BFS'))).toEqual([]);
  expect(namesWhere(walks, () => true)).toEqual(
    expect.arrayContaining(['apply/propagation/spread', 'apply/propagation/strip']),
  );
});

test('a mutation reads back its assets only if they are asked for', async () => {
  const t = apiAt(server.url);
  await t.send(copy(t, 1, 'a', 'b'));
  const tag = (name, selection) => t.mutate(`tagsAdd(assets: [${t.of('a.c0')}], tags: ["${name}"])`, selection);
  const loadsOf = async (request) =>
    (await profile(request)).statements.filter((name) => name === 'query/reader/load-assets').length;
  let answer;
  const unasked = await loadsOf(() => tag('first'));
  const asked = await loadsOf(async () => (answer = await tag('second', 'assets { tags { name } }')));
  expect([unasked, asked]).toEqual([1, 2]);
  expect(answer.assets).toEqual([{ tags: [{ name: 'first' }, { name: 'second' }] }]);
});

test('each mutation of an operation answers with the assets as it left them', async () => {
  const t = apiAt(server.url);
  await t.send(copy(t, 1, 'a', 'b'));
  const call = (name) => `${name}(assets: [${t.of('a.c0')}], tags: ["pii"]) { assets { tags { name } } }`;
  expect(await t.gql(`mutation { ${call('tagsAdd')} ${call('tagsRemove')} }`)).toEqual({
    tagsAdd: { assets: [{ tags: [{ name: 'pii' }] }] },
    tagsRemove: { assets: [{ tags: [] }] },
  });
});

test('a repeated run costs the same with 5 columns as with 500', async () => {
  const t = apiAt(server.url);
  const repeat = async (to, count) => {
    await t.send(copy(t, 1, 'a', to, count), copy(t, 2, 'a', to, count));
    return (await profile(() => t.send(copy(t, 3, 'a', to, count)))).hits;
  };
  expect(await repeat('wide', 500)).toBe(await repeat('narrow', 5));
});

test('a repeated run rewrites no more documents with 50 inputs than with one', async () => {
  const t = apiAt(server.url);
  const repeat = async (job, count) => {
    const schema = Object.fromEntries(wide(count).map((name) => [name, 'x']));
    const run = (minute) => t.done(job, minute, `${wide(count).join(' ')} -> ${job}`, { schema });
    await t.send(run(1));
    return (await profile(() => t.send(run(2)))).sent.at(-1).parameters.records.length;
  };
  expect([await repeat('many', 50), await repeat('one', 1)]).toEqual([2, 2]);
});

test("the end of a job's first run rewrites no more documents with 50 inputs than with one", async () => {
  const t = apiAt(server.url);
  const end = async (job, count) => {
    const schema = Object.fromEntries([job, ...wide(count)].map((name) => [name, 'x']));
    const event = (type, minute) =>
      t.event(type, job, minute, `${wide(count).join(' ')} -> ${job}`, { schema, run: job });
    await t.send(event('START', 1));
    return (await profile(() => t.send(event('COMPLETE', 2)))).sent.at(-1).parameters.records.length;
  };
  expect(await end('many', 50)).toBe(await end('one', 1));
});

test('a statement that starts from keys gets a good plan in a large store, and in an empty one', async () => {
  const sent = [
    ...Object.values(costs.large).flatMap((cost) => cost.sent),
    ...RARE.map((names) => statement(...names.split('+'))),
  ];
  const once = new Map(sent.filter(({ text }) => STARTS_FROM_KEYS.test(text)).map((one) => [one.name, one]));
  const scanning = async () => {
    const names = [];
    for (const { name, text, parameters } of once.values()) {
      const forced = `CYPHER replan=force EXPLAIN ${text}`;
      const { summary } = await database.inSession((session) => Promise.resolve(session.run(forced, parameters)));
      if (operatorsOf(summary.plan).some(({ operatorType }) => /Scan|Repeat/.test(operatorType))) names.push(name);
    }
    return names;
  };
  expect(once.size).toBeGreaterThan(20);
  expect(await scanning()).toEqual([]);
  await server.close();
  await wipe();
  expect(await scanning()).toEqual([]);
});
