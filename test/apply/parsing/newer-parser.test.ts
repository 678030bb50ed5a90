// What an older parser answered is asked again, and stands until then.
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { exported, imported } from '../../features/backup/exports.js';
import { apiAt } from '../../support/api.js';
import { everything } from '../../support/everything.js';
import { withSql } from '../../support/facts.js';
import { prove } from '../../support/proofs.js';
import { startServer, stopServers } from '../../support/server.js';
import { gatedParser, tagsIn } from './support.js';

const SQL = 'select email as kept, email as missed from a';
let parser;
let server;
let t;

/** It misses a column without a word. */
function olderParser() {
  const real = gatedParser();
  const parse = async (question) => {
    const answer = await real.parse(question);
    for (const { columns } of answer.outputs) columns.find(({ name }) => name === 'missed').inputs = [];
    return answer;
  };
  return { ...real, version: 'headwater-sql/3', parse };
}

async function serve(own, fresh) {
  await stopServers();
  parser = own;
  server = await startServer({ parser, fresh });
  t = apiAt(server.url, 'db');
}

beforeEach(async () => {
  await serve(olderParser(), true);
  await t.send(
    t.snapshot(0, { a: 'email:text' }),
    ...[1, 2].map((minute) => withSql(t.done('j', minute, 'a -> b'), `${SQL} where email > '${minute}'`)),
  );
  await t.tag('a.email', 'pii');
  await server.parsed();
  await serve(gatedParser(), false);
});
afterEach(async () => {
  parser.release();
  await stopServers();
});

test('the rebuild of an upgrade leaves old parses to the backlog, and no tag goes meanwhile', async () => {
  const { latestCursor } = await t.gql('{ latestCursor }');
  parser.hold();
  await t.mutate('graphRebuild');
  expect([await tagsIn(t, 'b'), await t.ask('sqlParsing { pending }')]).toEqual([
    { kept: 'certain', missed: 'none' },
    { pending: 2 },
  ]);
  parser.release();
  await server.parsed();
  expect([await tagsIn(t, 'b'), (await t.changes(latestCursor, ['TAG_ADDED', 'TAG_REMOVED'])).entries]).toEqual([
    { kept: 'certain', missed: 'certain' },
    ['TAG_ADDED b.missed pii'],
  ]);
  expect((await prove(t, 'b.missed', { direction: 'UPSTREAM' })).edges).toEqual(['a.email>b.missed']);
});

test('a rebuild and an import then use the newer answers of the journal', async () => {
  await t.mutate('graphRebuild');
  await server.parsed();
  const [answers, file] = [await everything(t), await exported(t.url)];
  await t.mutate('graphRebuild');
  expect([await everything(t), await t.ask('sqlParsing { pending }'), parser.asked.length]).toEqual([
    answers,
    { pending: 0 },
    2,
  ]);
  await serve(gatedParser(), true);
  await imported(t.url, file);
  await server.parsed();
  expect([await tagsIn(t, 'b'), parser.asked]).toEqual([{ kept: 'certain', missed: 'certain' }, []]);
});

test('a new run does not make do with an old answer', async () => {
  await t.send(withSql(t.done('j', 3, 'a -> b'), `${SQL} where email > '2'`));
  await server.parsed();
  expect(await tagsIn(t, 'b')).toEqual({ kept: 'certain', missed: 'certain' });
});
