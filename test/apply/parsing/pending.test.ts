// When a parse applies, and what holds until then.
import { afterEach, beforeEach, expect, jest, test } from '@jest/globals';
import { exported, imported, problemsIn } from '../../features/backup/exports.js';
import { apiAt } from '../../support/api.js';
import { everything } from '../../support/everything.js';
import { withSql } from '../../support/facts.js';
import { prove } from '../../support/proofs.js';
import { startServer, stopServers } from '../../support/server.js';
import { edgesInto, gatedParser, parseOf } from './support.js';

const { Database } = await importBuilt('src/store/neo4j/database.js');

const PARSED = ['a.email>b.copy identity parsed', 'a.email>b.h masked parsed', 'a>b'];
const sqlOn = (day) => `select md5(email) as h, email as copy from a where day = '${day}'`;
let parser;
let server;
let t;

async function serve(options = {}) {
  parser = gatedParser();
  server = await startServer({ parser, ...options });
  t = apiAt(server.url, 'db');
}

async function night(minute, sql = sqlOn(0)) {
  const options = { run: `n${minute}`, cols: 'b.h <- a.email:untyped' };
  await t.send(
    withSql(t.event('START', 'j', minute, 'a -> b', options), sql),
    withSql(t.done('j', minute + 1, 'a -> b', options), sql),
  );
}

const cursor = async () => (await t.gql('{ latestCursor }')).latestCursor;
const kinds = async () =>
  (await t.ask('journal { facts(first: 100) { nodes { kind } } }')).facts.nodes.map(({ kind }) => kind);

beforeEach(async () => {
  await serve();
  await t.send(t.snapshot(0, { a: 'email:text day:date', b: 'h:text copy:text' }));
  await t.tag('a.email', 'pii');
});
afterEach(async () => {
  parser.release();
  jest.restoreAllMocks();
  await stopServers();
});

test("a first parse lags, reads say so, and the producer's edges hold meanwhile", async () => {
  const pending = () =>
    t.gql(`{ sqlParsing { pending } dataset(namespace: "db", name: "b") { parsePending }
      lineage(of: ${t.of('b')}, direction: UPSTREAM) { parsePending } impact(of: ${t.of('a')}) { parsePending } }`);
  const all = (parsePending) => ({
    sqlParsing: { pending: Number(parsePending) },
    dataset: { parsePending },
    lineage: { parsePending },
    impact: { parsePending },
  });
  parser.hold();
  await night(10);
  expect([await pending(), await edgesInto(t, 'b')]).toEqual([all(true), ['a.email>b.h untyped', 'a>b']]);
  expect(await parseOf(t, 'j')).toMatchObject({ pending: true, fact: null });

  const before = await cursor();
  parser.release();
  await server.parsed();
  expect([await pending(), await edgesInto(t, 'b')]).toEqual([all(false), PARSED]);
  const { nodes } = await t.ask(
    `audit(after: "${before}", filter: { tags: ["pii"] }) { nodes { kind actor fact { kind } asset { name } } }`,
  );
  expect(nodes.toSorted((one, other) => one.kind.localeCompare(other.kind))).toEqual([
    { kind: 'POSSIBLE_TAG_REMOVED', asset: { name: 'copy' }, actor: 'headwater', fact: { kind: 'PARSE' } },
    { kind: 'TAG_ADDED', asset: { name: 'copy' }, actor: 'headwater', fact: { kind: 'PARSE' } },
    { kind: 'TAG_REMOVED', asset: { name: 'h' }, actor: 'headwater', fact: { kind: 'PARSE' } },
  ]);
});

test('tags from before a parse never come with word that no parse is pending', async () => {
  parser.hold();
  await night(10);
  // The parse is applied after the column, with its tags, was read, and before the pending parses are counted.
  const { run } = Database.prototype;
  const spy = jest.spyOn(Database.prototype, 'run').mockImplementation(async function (...call) {
    if (call[0].name === 'query/parsing/pending') {
      spy.mockRestore();
      parser.release();
      await server.parsed();
    }
    return run.apply(this, call);
  });
  const read = () => t.read('b.h', 'tags { name } dataset { parsePending }');
  expect(await t.read('b.h', 'tags { name }')).toEqual({ tags: [{ name: 'pii' }] });
  expect(await read()).toEqual({ tags: [], dataset: { parsePending: false } });
});

test("a known parse applies in the run's own commit, on any server", async () => {
  await night(10);
  await server.parsed();
  const before = await cursor();
  await serve({ fresh: false });
  parser.hold();
  await night(20);
  expect([await parseOf(t, 'j'), await edgesInto(t, 'b')]).toMatchObject([{ pending: false }, PARSED]);
  expect([await cursor(), (await kinds()).filter((kind) => kind === 'PARSE')]).toEqual([before, ['PARSE']]);
});

test('SQL that changes every night makes no tag flicker', async () => {
  await night(10);
  await server.parsed();
  const before = await cursor();
  parser.hold();
  await night(20, sqlOn(1));
  expect([await parseOf(t, 'j'), await edgesInto(t, 'b')]).toMatchObject([{ pending: true }, PARSED]);
  parser.release();
  await server.parsed();
  expect([await cursor(), parser.asked]).toEqual([before, [sqlOn(0), sqlOn(1)]]);
});

test('a server that stops leaves its backlog to the next', async () => {
  const first = parser;
  first.hold();
  await night(10);
  await serve({ fresh: false });
  await server.parsed();
  expect(await edgesInto(t, 'b')).toEqual(PARSED);
  first.release();
});

test('a proof waits for the parse, and encloses it with the event', async () => {
  parser.hold();
  await night(10);
  const proving = prove(t, 'b.h', { direction: 'UPSTREAM' });
  await t.ask('journal { size }');
  parser.release();
  const { proof } = await proving;
  const kindOf = (position) => proof.facts.find(({ envelope }) => envelope.position === position).envelope.kind;
  const [{ facts, parse }] = proof.witnesses;
  expect([facts.map(kindOf), kindOf(parse)]).toEqual([['EVENT'], 'PARSE']);
  expect(proof.edges).toMatchObject([{ parsed: true, carries: ['MASKED'] }]);
});

test('a rebuild and an import use the parses of the journal', async () => {
  await night(10);
  await server.parsed();
  const answers = await everything(t);
  await t.mutate('graphRebuild');
  expect([await everything(t), parser.asked.length]).toEqual([answers, 1]);

  const file = await exported(t.url);
  expect(await problemsIn(file)).toEqual([]);
  await stopServers();
  await serve();
  const { status } = await imported(t.url, file);
  expect([status, await everything(t), parser.asked]).toEqual([200, answers, []]);
});

test('new naming rules ask new questions, and the feed hears of no tag that went and came back', async () => {
  await t.send(withSql(t.done('k', 10, 'a -> C'), 'select email from a'));
  await server.parsed();
  const before = await cursor();
  await stopServers();
  await serve({ fresh: false, naming: { foldCase: ['db'] } });
  expect([await t.tags('c.email'), (await t.changes(before, ['TAG_REMOVED'])).entries]).toEqual([['pii'], []]);
});

test('a name that was erased can be sent and parsed again', async () => {
  const send = async (minute) => {
    await t.send(withSql(t.done('k', minute, 'a -> jane_doe'), 'select email from a'));
    await server.parsed();
  };
  await send(10);
  expect(await t.mutate('textErase(texts: ["jane_doe"], reason: "Asked")', 'facts')).toEqual({ errors: [], facts: 2 });
  await send(20);
  expect(await t.tags('jane_doe.email')).toEqual(['pii']);
});

test('the setting turns it off and on, for the past too', async () => {
  await night(10);
  await server.parsed();
  await stopServers();
  await serve({ fresh: false, ignoreSql: true });
  await night(20, sqlOn(1));
  expect([await edgesInto(t, 'b'), await t.ask('sqlParsing { enabled pending }'), parser.asked]).toEqual([
    ['a.email>b.h untyped', 'a>b'],
    { enabled: false, pending: 0 },
    [],
  ]);
  await stopServers();
  await serve({ fresh: false });
  expect([await edgesInto(t, 'b'), parser.asked]).toEqual([PARSED, [sqlOn(1)]]);
  expect((await t.ask('audit(filter: { kinds: [COMMAND] }) { nodes { summary } }')).nodes.slice(1)).toEqual([
    { summary: 'graphRebuild without lineage from SQL' },
    { summary: 'graphRebuild with lineage from SQL' },
  ]);
});

test('a run is parsed though the head of its commit was seen before the rest', async () => {
  // Only the lock waits for all of a commit.
  const { run, transaction } = Database.prototype;
  let [wasHidden, isWhole] = [false, false];
  jest.spyOn(Database.prototype, 'run').mockImplementation(function (...call) {
    if (call[0].name !== 'apply/parsing/backlog' || isWhole) return run.apply(this, call);
    wasHidden = true;
    return Promise.resolve([]);
  });
  jest.spyOn(Database.prototype, 'transaction').mockImplementation(function (work) {
    isWhole ||= wasHidden;
    return transaction.call(this, work);
  });
  await t.send(withSql(t.done('j', 10, 'a -> b', { cols: 'b.h <- a.email:untyped' }), sqlOn(0)));
  await server.parsed();
  expect([wasHidden, await edgesInto(t, 'b')]).toEqual([true, PARSED]);
});
