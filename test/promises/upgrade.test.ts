// A store that format 1 really wrote, with answers that are now corrected.
import { createPublicKey } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { verifyProof } from '../../src/verifier/verify.js';
import { start } from '../cli/harness.js';
import { envFor } from '../faults/servers.js';
import { exported, problemsIn } from '../features/backup/exports.js';
import { ADMIN_KEY, loadReleased, reopened } from '../features/erasure/released.js';
import { withSql } from '../support/facts.js';
import { governed } from '../support/governance.js';
import { proofFile } from '../support/proofs.js';
import { connection, cypher, keyFolders, startServer } from '../support/server.js';

const NAME = '{ name ... on Column { dataset { name } } }';
const insert = (t, minute, column) =>
  withSql(t.done('visits', minute, 'people -> visits'), `insert into visits (who) select ${column} from people`);
const inBucket = (event, side, namespace, name) => ({ ...event, [side]: [{ ...event[side][0], namespace, name }] });

async function fill(t) {
  await t.send(
    t.snapshot(1, { people: 'id mail nick' }),
    t.done('merge', 2, 'people -> contacts', { cols: 'contacts.id <- people.id', schema: { contacts: 'id address' } }),
    t.done('dump', 2, 'people -> dump', { schema: { dump: 'id line' } }),
    t.done('count', 3, 'dump -> totals', { cols: 'totals.n <- dump.id:masked' }),
    insert(t, 2, 'mail'),
    insert(t, 3, 'nick'),
    inBucket(
      t.done('unload', 2, 'people -> f', { cols: 'f.mail <- people.mail' }),
      'outputs',
      's3a://lake',
      'people/dt=1',
    ),
    inBucket(t.done('load', 3, 'f -> partner'), 'inputs', 's3://lake', 'people'),
  );
  await t.parsed();
  // Enough that the replay takes several transactions.
  await t.sendBatch(Array.from({ length: 700 }, (_, i) => t.done('often', 10 + i, 'seed -> fresh')));
  await t.tag('people.mail', 'pii');
  await t.apply({ rules: [{ name: 'no-leaks', match: { dataset: 'contacts' }, forbidTags: 'pii' }] });
  return {
    secret: (await t.mutate('keyCreate(name: "reader", roles: [READER])', 'secret')).secret,
    proof: JSON.parse(await proofFile(t, 'people.mail', { direction: 'DOWNSTREAM' })),
    ...(await t.gql(
      '{ latestCursor journal { size root key { pem } } datasets { nodes { id columns { nodes { id } } } } }',
    )),
    backup: await exported(t.url, ADMIN_KEY),
  };
}

async function expectUpgraded(t, { latestCursor, journal, datasets, secret, proof }) {
  const { audit } = await t.gql(
    `query($after: String) { audit(after: $after, first: 100) { nodes { kind cause: why tag summary asset ${NAME} } } }`,
    { after: latestCursor },
  );
  const told = audit.nodes.map(({ kind, cause, asset }) =>
    [kind, asset?.dataset?.name, asset?.name, cause].filter(Boolean).join(' '),
  );
  expect(audit.nodes.filter(({ kind }) => kind === 'COMMAND')).toMatchObject([
    { summary: expect.stringContaining('upgrade') },
  ]);
  expect(told).toEqual(
    expect.arrayContaining([
      'TAG_ADDED visits who UPGRADED',
      'POSSIBLE_TAG_ADDED contacts address UPGRADED',
      'POSSIBLE_TAG_ADDED dump line UPGRADED',
      'POSSIBLE_TAG_ADDED partner UPGRADED',
      'POSSIBLE_TAG_REMOVED totals UPGRADED',
    ]),
  );
  expect(told.filter((line) => line.startsWith('TAG_REMOVED'))).toEqual([]);
  expect(await t.open()).toContain('pii may reach contacts.address.');

  const ids = datasets.nodes.flatMap(({ id, columns }) => [id, ...columns.nodes.map((column) => column.id)]);
  const reader = governed(t.url, secret);
  for (const id of ids) expect(await reader.ask(`node(id: "${id}") { id }`)).not.toBeNull();
  const { consistencyProof } = await t.ask(`journal { consistencyProof(from: ${journal.size}) { fromRoot } }`);
  expect([consistencyProof.fromRoot, await problemsIn(await exported(t.url, ADMIN_KEY))]).toEqual([journal.root, []]);
  expect(verifyProof(proof, [createPublicKey(journal.key.pem)]).proof.question.column).toBe('mail');
}

const opened = async (options?) =>
  governed((await startServer({ fresh: false, adminKey: ADMIN_KEY, ...options })).url, ADMIN_KEY);

test('it upgrades by itself at start, and the feed tells what it corrected', async () => {
  const release = await loadReleased('corrected', fill);
  const shares = [];
  await expectUpgraded(await opened({ onUpgrade: (share) => shares.push(share) }), release);
  expect([shares[0], shares.at(-1), shares.toSorted((a, b) => a - b)]).toEqual([0, 1, shares]);
  expect(new Set(shares).size).toBeGreaterThan(3);
});

test('it survives being killed, twice', async () => {
  const release = await loadReleased('corrected', fill);
  const env = { ...envFor(connection()), HEADWATER_ADMIN_KEY: ADMIN_KEY, HEADWATER_KEY_DIR: keyFolders };
  for (const sign of ['Upgrading the store', '%']) {
    const server = start(['serve', '--port', '0'], env);
    await server.printed('stderr', sign);
    await server.stop('SIGKILL');
    expect((await cypher('MATCH (head:Head) RETURN head.rebuild AS rebuild'))[0].rebuild).not.toBeNull();
  }
  await expectUpgraded(await opened(), release);
});

test('it starts again a rebuild that the release left half done', async () => {
  const release = await loadReleased('corrected', fill);
  const rebuild = JSON.stringify({ phase: 'replay', done: release.journal.size });
  await cypher('MATCH (head:Head) SET head.rebuild = $rebuild', { rebuild });
  await expectUpgraded(await opened(), release);
});

test("the release's export is upgraded as it is imported", async () => {
  const release = await loadReleased('corrected', fill);
  await expectUpgraded(await reopened(release.backup), release);
});
