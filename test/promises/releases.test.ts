// What a release stored still opens, and what was written against it still works.
// HEADWATER_RECORD_BASELINE=NAME records today's as a new folder here. A recorded one is never changed.
import { createPublicKey } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { describe, expect, test } from '@jest/globals';
import { buildSchema, findBreakingChanges } from 'graphql';
import { schema } from '../../src/api/graphql/schema.js';
import { packagePath } from '../../src/base/package-root.js';
import { STORE_FORMAT } from '../../src/store/neo4j/migrations.js';
import { verifyProof } from '../../src/verifier/verify.js';
import { exported, problemsIn } from '../features/backup/exports.js';
import { governed } from '../support/governance.js';
import { parsedAt, startServer, wipe } from '../support/server.js';
import { ADMIN_KEY, record } from './record.js';
import { loadStore } from './store.js';
import { routes, surface } from './surface.js';

const FOLDER = packagePath('test', 'promises', 'baselines');
if (process.env.HEADWATER_RECORD_BASELINE) await record(`${FOLDER}/${process.env.HEADWATER_RECORD_BASELINE}`);
const BASELINES = readdirSync(FOLDER);

test('the current format has a baseline', () => {
  expect(BASELINES.map((name) => name.split('.')[0])).toContain(`format-${STORE_FORMAT}`);
});

describe.each(BASELINES)('%s', (name) => {
  const read = (file) => gunzipSync(readFileSync(`${FOLDER}/${name}/${file}.json.gz`)).toString();
  const release = JSON.parse(read('release'));

  /** An upgrade adds one command to the journal and the feed, and parses SQL again. All else must be as it was. */
  async function expectSameAnswers(t) {
    await parsedAt(t.url, ADMIN_KEY);
    const { audit, journal, ...graph } = await t.gql(release.question);
    const { audit: feed, journal: older, ...before } = release.answer;
    const upgrade = expect.objectContaining({ kind: 'COMMAND' });
    const upgrades = name.startsWith(`format-${STORE_FORMAT}`) ? [] : [upgrade];
    const { facts } = await t.ask(`journal { facts(first: ${journal.size}) { nodes { kind } } }`);
    const added = facts.nodes.slice(older.size).filter(({ kind }) => kind !== 'PARSE');
    expect([graph, audit.nodes, added]).toEqual([before, [...feed.nodes, ...upgrades], upgrades]);
    const { consistencyProof } = await t.ask(`journal { consistencyProof(from: ${older.size}) { fromRoot } }`);
    expect(consistencyProof.fromRoot).toBe(older.root);
  }

  test('its schema, commands, flags, settings and metrics are all still there', () => {
    expect(findBreakingChanges(buildSchema(release.schema), schema)).toEqual([]);
    const today = new Set(surface());
    // The paths in a recorded surface have no method, and the next test checks them properly.
    expect(release.surface.filter((item) => !item.startsWith('/') && !today.has(item))).toEqual([]);
  });

  test('a running server has each of its routes', async () => {
    const released = JSON.parse(readFileSync(`${FOLDER}/${name}/routes.json`, 'utf8'));
    const today = await routes();
    expect(released).toContain('POST /api/v1/lineage');
    expect(released.filter((route) => !today.includes(route))).toEqual([]);
  });

  test('its proof verifies', () => {
    expect(verifyProof(release.proof, [createPublicKey(release.key)]).proof.question.column).toBe('a');
  });

  test('its store opens whole, takes new facts, and rebuilds', async () => {
    // A baseline has no indexes, and a server makes them only in an empty store.
    await (await startServer()).stop();
    await wipe();
    await loadStore(read('store'));
    const server = await startServer({ fresh: false, adminKey: ADMIN_KEY });
    const t = governed(server.url, ADMIN_KEY);
    await expectSameAnswers(t);
    await t.send(
      t.done('later', 9, 'people -> later', { cols: 'later.x <- people.mail' }),
      t.done('often', 0.1025, 'people -> fresh'),
    );
    expect(await t.tags('later.x')).toEqual(['pii']);
    const graph = async () => ({ ...(await t.gql(release.question)), audit: undefined, journal: undefined });
    const before = await graph();
    await t.mutate('graphRebuild');
    expect([await graph(), await problemsIn(await exported(server.url, ADMIN_KEY))]).toEqual([before, []]);
    await server.stop();
  });

  test('its export imports', async () => {
    const server = await startServer({ adminKey: ADMIN_KEY });
    const headers = { authorization: `Bearer ${ADMIN_KEY}` };
    expect(
      (await fetch(`${server.url}/api/v1/journal`, { method: 'POST', headers, body: release.backup })).status,
    ).toBe(200);
    await expectSameAnswers(governed(server.url, ADMIN_KEY));
    await server.stop();
  });
});
