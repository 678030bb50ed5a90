// Secrets in a whole server: one that is new, and one on a store that the release wrote.
import { describe, expect, test } from '@jest/globals';
import { start } from '../../cli/harness.js';
import { dumpStore } from '../../promises/store.js';
import { everything } from '../../support/everything.js';
import { facet, withSql } from '../../support/facts.js';
import { governed } from '../../support/governance.js';
import { prove } from '../../support/proofs.js';
import { cypher, startServer, stopServers } from '../../support/server.js';
import { exported, problemsIn } from '../backup/exports.js';
import { ADMIN_KEY, openReleased, reopened } from './released.js';

const SECRETS = /plum-Kettle|fern-Lantern|jane\.doe|4111111111111111/g;
const OWNER = 'ann@example.com';
const sqlFor = (column) => `insert into list (a) select ${column} from people where mail <> 'jane.doe@example.com'`;

const copy = (t, minute, column = 'mail') =>
  withSql({ ...t.done('copy', minute, 'people -> list'), run: { runId: `copy-${minute}` } }, sqlFor(column));
const facts = (t) => [
  {
    ...t.snapshot(1, { people: 'id:int mail:text' }),
    datasets: [{ name: 'people', fields: [{ name: 'id' }, { name: 'mail', description: 'api_key: fern-Lantern-1' }] }],
  },
  copy(t, 2),
  {
    ...t.done('token=nightly', 3, 'list -> out', {
      cols: 'out.a <- list.a',
      facets: {
        out: { ownership: { owners: [{ name: OWNER }] }, documentation: { description: 'pwd=fern-Lantern-2' } },
      },
    }),
    run: {
      runId: 'connector',
      facets: {
        debezium_config: facet({ configs: ['database.user=reader', 'database.password=plum-Kettle-41'] }),
        errorMessage: facet({ message: 'Duplicate card 4111111111111111' }),
        odd: 'DB_PASSWORD=plum-Kettle-42',
      },
    },
  },
  // The release took the column for a secret.
  withSql(
    { ...t.done('hash', 4, 'people -> logins'), run: { runId: 'hash' } },
    'update logins set password=p.mail from people p',
  ),
];

async function fill(t) {
  await t.send(...facts(t));
  await t.parsed();
  await t.mutate(
    `tagsAdd(assets: [${t.of('people.mail')}], tags: ["pii"], reason: "seen with DB_PASSWORD=plum-Kettle-43")`,
  );
  await t.apply({
    terms: { login: 'Use token: fern-Lantern-3' },
    rules: [{ name: 'certified', match: { job: 'copy' }, certifiedFor: 'production' }],
  });
  const approver = governed(t.url, (await t.mutate('keyCreate(name: "approver", roles: [APPROVER])', 'secret')).secret);
  // The second has been approved, and has not run yet.
  for (const [index, column] of ['mail', 'id'].entries()) {
    await t.gql(
      `mutation($record: JSON!) { checkRun(records: [{ record: $record }], unread: [{ message: "Near 'jane.doe@example.com'" }]) { errors { code } } }`,
      { record: copy(t, 5, column) },
    );
    await approver.mutate(`checkApprove(check: ${index + 1}, environment: "production", reason: "known")`);
  }
}

const leaks = async () => [...new Set((await dumpStore()).match(SECRETS))];
const approvals = async (t) =>
  (await t.job('copy', 'certification(environment: "production") { approvals { actor } }')).certification.approvals
    .length;
const size = async (t) => (await t.ask('journal { size }')).size;
const cli = (t, command, key = ADMIN_KEY) =>
  start([...command.split(' '), '--url', t.url], { HEADWATER_API_KEY: key }).finished();
const lineage = async (t) => [
  await t.tags('out.a'),
  await t.owners('out'),
  (await prove(t, 'out.a', { direction: 'UPSTREAM' })).edges,
  (await t.job('token=nightly', 'name'))?.name,
  await approvals(t),
];
const LINEAGE = [['pii'], [OWNER], ['list.a>out.a', 'people.mail>list.a'], 'token=nightly', 1];

test('a new store gets none of them, and has the same lineage', async () => {
  await stopServers();
  const t = governed((await startServer({ adminKey: ADMIN_KEY })).url, ADMIN_KEY);
  await fill(t);
  expect([await leaks(), await lineage(t), await t.tags('logins.password')]).toEqual([[], LINEAGE, ['pii']]);
  expect((await cli(t, 'doctor')).stdout).toContain('No stored secret was found.');
  expect((await t.mutate('secretsErase(reason: "none")')).errors[0].code).toBe('NOT_FOUND');
});

describe("the release's store", () => {
  test('knows its facts again, and keeps its names, parses and proofs through a rebuild and an import', async () => {
    let t = await openReleased('secrets', fill);
    const before = await size(t);
    await t.send(...facts(t));
    await t.sendBatch(facts(t).slice(1));
    await t.mutate('graphRebuild');
    expect([await size(t), await lineage(t)]).toEqual([before + 1, LINEAGE]);
    t = await reopened(await exported(t.url, ADMIN_KEY));
    const imported = await size(t);
    await t.send(...facts(t));
    expect([await size(t), await lineage(t)]).toEqual([imported, LINEAGE]);
  });

  test('keeps its approvals for SQL that is now redacted, and for no other', async () => {
    const t = await openReleased('secrets', fill);
    const standing = async () => [
      await approvals(t),
      (await t.open()).filter((text) => text.includes('not certified')).length,
    ];
    for (const [minute, column] of [
      [10, 'mail'],
      [11, 'mail'],
      [12, 'id'],
    ]) {
      await t.send(copy(t, minute, column));
      expect(await standing()).toEqual([1, 0]);
    }
    await t.mutate('graphRebuild');
    expect(await standing()).toEqual([1, 0]);
    expect((await exported(t.url, ADMIN_KEY)).match(/"command":"checksCarryOver"/g)).toHaveLength(2);
    await t.send(copy(t, 13, 'id + 1'));
    expect(await standing()).toEqual([0, 1]);
  });

  test('lists its secrets to an admin without showing them, and one command erases them', async () => {
    let t = await openReleased('secrets', fill);
    await cypher(
      `CREATE (:SetAside {key: 'k', order: '1', reason: 'No time.', text: '{"a":"db.pwd=plum-Kettle-44"}'})`,
    );
    const reader = (await t.mutate('keyCreate(name: "reader", roles: [READER])', 'secret')).secret;
    expect(await cli(t, 'doctor', reader)).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('that takes an admin'),
    });
    const { stdout } = await cli(t, 'doctor --limit 20');
    const section = stdout.slice(stdout.indexOf('Facts that hold secrets'));
    expect(section).toMatch(/^Facts that hold secrets or personal values: 7\n[^]*And 1 set-aside/);
    expect(section).toMatch(/ run\.facets\.debezium_config\.configs +1 fact/);
    expect([stdout.match(SECRETS), (await cli(t, 'doctor --json')).stdout.match(SECRETS)]).toEqual([null, null]);

    expect((await cli(t, 'journal erase-secrets --reason Audit --dry-run')).stdout).toContain(
      'from 7 facts and 1 set-aside',
    );
    expect(await leaks()).toHaveLength(4);
    expect((await cli(t, 'journal erase-secrets --reason Audit')).code).toBe(0);
    expect([await leaks(), await lineage(t)]).toEqual([[], LINEAGE]);
    expect((await t.ask('journal { fact(position: 1) { erasedBy { payload } } }')).fact.erasedBy.payload.reason).toBe(
      'Audit',
    );
    expect(await t.ask('storedSecrets { facts unsearched }')).toEqual({ facts: 0, unsearched: 0 });

    const before = await size(t);
    await t.send(...facts(t));
    const [answers, backup] = [await everything(t), await exported(t.url, ADMIN_KEY)];
    expect([await size(t), await problemsIn(backup)]).toEqual([before, []]);
    t = await reopened(backup);
    expect([await everything(t), await lineage(t)]).toEqual([answers, LINEAGE]);
  });
});
