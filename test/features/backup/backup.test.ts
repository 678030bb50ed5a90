import { gzipSync } from 'node:zlib';
import { beforeAll, expect, test } from '@jest/globals';
import { apiAt, eventually, subscribe } from '../../support/api.js';
import { everything, shopEvents } from '../../support/everything.js';
import { prove } from '../../support/proofs.js';
import { cypher, parsedAt, startServer, stopServers } from '../../support/server.js';
import { exported, imported, problemsIn } from './exports.js';

let backup;
let before;
let key;

async function stateOf(t) {
  const selection =
    '{ cursor kind why recordedAt endsCommit actor reason tag summary asset { id } fact { envelope erasedBy { position } } }';
  return {
    answers: await everything(t),
    feed: await t.pages((paged, nodes) => `audit(${paged}) ${nodes}`, selection, 1000),
    filtered: await t.ask(`audit(filter: { asset: ${t.of('b')}, tags: ["pii"] }) { nodes { cursor } }`),
    ...(await t.gql(
      '{ journal { origin size root } latestCursor namingRules apiKeys { name roles active createdAt } ingestWarnings { nodes { message } } }',
    )),
  };
}

async function emptyServer() {
  await stopServers();
  return apiAt((await startServer()).url, 'db');
}

beforeAll(async () => {
  const { url } = await startServer({ naming: { namespaceAliases: { old: 'db' } } });
  key = (await apiAt(url).mutate('keyCreate(name: "root", roles: [ADMIN])', 'secret')).secret;
  const t = apiAt(url, 'db', key);
  await t.sendBatch(shopEvents());
  const note = { facets: { b: { note: { text: 'for jane@example.com' }, schema: { fields: 1 } } } };
  await t.send(
    t.snapshot(1, { a: 'x:int' }),
    apiAt(url, 'old').done('ab', 2, 'a -> b', { cols: 'b.x <- a.x', ...note }),
  );
  await t.tag(['a.x', ...(await t.ask('lookup(name: "email") { matches { id } }')).matches], 'pii');
  await t.mutate('keyCreate(name: "gone", roles: [READER])');
  await t.mutate('keyRevoke(name: "gone")');
  await t.mutate('textErase(texts: ["jane@example.com"], reason: "asked")');
  // More than an import writes at once.
  await t.sendBatch(Array.from({ length: 1000 }, (_, i) => t.datasetEvent('busy', i)));
  await parsedAt(url, key);
  before = await stateOf(t);
  backup = await exported(url, key);
});

test('a restored server gives the same answers, cursors and root, and goes on from there', async () => {
  const { url } = await emptyServer();
  const { size: facts, root } = before.journal;
  expect(await imported(url, gzipSync(backup))).toMatchObject({ status: 200, facts, root });
  await expect(apiAt(url).ask('latestCursor')).rejects.toThrow('needs a credential');
  const t = apiAt(url, 'db', key);
  expect(await stateOf(t)).toEqual(before);

  await t.sendBatch(shopEvents());
  const changes = subscribe(
    url,
    `subscription { changes(after: "${before.latestCursor}") { summary fact { position } } }`,
    key,
  );
  await t.own('a', 'team:red');
  expect(await changes.take(1)).toEqual([{ summary: 'ownersAdd team:red on a', fact: { position: facts + 1 } }]);
  await changes.close();
  expect((await prove(t, 'b.x', { direction: 'UPSTREAM' })).edges).toEqual(['a.x>b.x']);
  expect(await problemsIn(await exported(url, key))).toEqual([]);
});

test('a damaged export is refused with the reason, and leaves the store empty', async () => {
  const t = await emptyServer();
  const lines = backup.trimEnd().split('\n');
  const damaged = [
    [lines.slice(0, -1), 'cut short'],
    [lines.toSpliced(5, 1), 'Fact 6 stands where fact 5 should'],
    [lines.with(9, lines[9].replace('"eventTime":"2026', '"eventTime":"2025')), 'Fact 9 was edited'],
    [lines.with(lines.length - 2, lines.at(-2).replace('key:root', 'key:other')), 'the feed was edited'],
    [lines.with(3, lines[3].slice(0, 90)), 'A line after fact 2 is damaged'],
    [lines.with(0, lines[0].replace('"version":1', '"version":2')), 'A newer release'],
    [lines.with(1, lines[1].replace('graphRebuild', 'fromTheFuture')), 'a command that this release does not know'],
    [lines.slice(1), 'no header'],
    [[], 'empty'],
  ];
  for (const [some, reason] of damaged) {
    expect(await imported(t.url, some.join('\n'))).toEqual({ status: 400, error: expect.stringContaining(reason) });
    expect(await cypher('MATCH (node) RETURN labels(node) AS labels')).toEqual([{ labels: ['Head'] }]);
  }
  await t.send(t.done('ab', 1, 'a -> b'));
  expect(await imported(t.url, backup)).toEqual({
    status: 409,
    error: expect.stringContaining('needs an empty store'),
  });
  expect([await t.up('b'), await problemsIn(await exported(t.url))]).toEqual([['a'], []]);
});

test('an import whose server died is discarded by the next one', async () => {
  const t = await emptyServer();
  await cypher(
    `MATCH (head:Head) SET head.rebuild = '{"phase":"import","done":1}' CREATE (:Fact {position: 1, key: 'left'})`,
  );
  await eventually(async () => (await cypher('MATCH (head:Head) RETURN head.rebuild IS NULL AS done'))[0].done);
  await eventually(async () => (await fetch(`${t.url}/readyz`)).ok);
  await t.send(t.done('ab', 1, 'a -> b'));
  expect(await problemsIn(await exported(t.url))).toEqual([]);
});
