import { afterEach, expect, test } from '@jest/globals';
import { apiAt, namesOf } from '../support/api.js';
import { startServer } from '../support/server.js';

let server;
let t;
async function restart(options) {
  await server?.stop();
  server = await startServer(options);
  t = apiAt(server.url, 'db');
}
afterEach(async () => {
  await server.stop();
  server = undefined;
});

test('namespaces are aliased, case is folded and names are rewritten', async () => {
  const rewrite = [
    { kind: 'dataset', namespace: 'db', pattern: '/dt=[0-9-]+', replacement: '' },
    { kind: 'job', pattern: '_\\d{8}$', replacement: '' },
  ];
  await restart({ naming: { namespaceAliases: { 'db:5432': 'db' }, foldCase: ['db'], rewrite } });
  const other = apiAt(server.url, 'db:5432');
  await t.send(
    t.done('load_20250101', 1, 'old -> logs/dt=2025-01-01'),
    t.done('load_20250102', 2, 'RAW -> logs/dt=2025-01-02'),
    other.done('read', 3, 'Logs/dt=2025-01-02 -> out'),
  );
  expect([await t.up('out'), await t.list('jobs'), await other.list('datasets')]).toEqual([
    ['logs', 'raw'],
    ['load', 'read'],
    ['logs', 'old', 'out', 'raw'],
  ]);
  expect(await other.read('LOGS/dt=2031-01-01', 'namespace name')).toEqual({ namespace: 'db', name: 'logs' });
});

test('new rules apply to all that is stored, reach the feed, and can be taken back', async () => {
  await restart();
  const other = apiAt(server.url, 'replica');
  await t.send(
    t.done('ab', 1, 'a -> b', { cols: 'b.x <- a.x' }),
    other.done('bc', 2, 'b -> c', { cols: 'c.x <- b.x' }),
  );
  await t.tag('a.x', 'pii');
  await other.own('c', 'team:red');
  const [{ id }, cursor] = [await other.read('c.x', 'id'), await t.ask('latestCursor')];

  await restart({ fresh: false, naming: { namespaceAliases: { replica: 'db' } } });
  expect([await t.tags('c.x'), await t.owners('c.x'), await t.up({ id })]).toEqual([
    ['pii'],
    ['team:red'],
    ['a.x', 'b.x'],
  ]);
  const tagged = ['b', 'b.x', 'c', 'c.x'].map((name) => `TAG_ADDED ${name} pii`);
  expect((await t.changes(cursor)).entries).toEqual(
    ['OWNER_ADDED c team:red', 'OWNER_ADDED c.x team:red', ...tagged].toSorted(),
  );
  const { nodes } = await t.ask(
    `audit(filter: { asset: ${t.of('c')}, kinds: [OWNER_ADDED] }) { nodes { asset { name } } }`,
  );
  expect(namesOf(nodes.map(({ asset }) => asset))).toEqual(['c', 'x', 'c', 'x']);

  const settled = await t.ask('latestCursor');
  await restart({ fresh: false });
  expect([(await t.ask('namingRules')).namespaceAliases, await t.ask('latestCursor')]).toEqual([
    { replica: 'db' },
    settled,
  ]);

  await restart({ fresh: false, naming: {} });
  const apart = apiAt(server.url, 'replica');
  expect([await t.list('datasets'), await apart.tags('c.x'), await apart.owners('c')]).toEqual([
    ['a', 'b'],
    [],
    ['team:red'],
  ]);
  const untagged = ['b', 'b.x', 'c', 'c.x'].map((name) => `TAG_REMOVED ${name} pii`);
  expect((await apart.changes(settled, ['TAG_ADDED', 'TAG_REMOVED'])).entries).toEqual(untagged.toSorted());
});

test('keepApart gives each shard a dataset of its own', async () => {
  await restart({ naming: { keepApart: ['\\.backup_'] } });
  t = apiAt(server.url, 'bigquery');
  await t.send(t.done('copy', 1, 'p.d.visits_20260101 p.d.visits_20260102 -> p.d.backup_20260101 p.d.backup_20260102'));
  expect(await t.list('datasets')).toEqual(['p.d.backup_20260101', 'p.d.backup_20260102', 'p.d.visits_YYYYMMDD']);
});
