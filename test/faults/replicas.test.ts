// Three replicas on one Neo4j, behind a round-robin proxy.
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, expect, test } from '@jest/globals';
import { apiAt, subscribe } from '../support/api.js';
import { connection, keyFolders, wipe } from '../support/server.js';
import { expectNothingLost, Load, post, ROUNDS, randomFrom } from './load.js';
import { boltProxy, roundRobin } from './proxies.js';
import { envFor, serving } from './servers.js';

const replicas = [];
let bolt;

beforeAll(async () => {
  await wipe();
  bolt = await boltProxy(connection().uri);
  const env = envFor({ ...connection(), uri: bolt.uri });
  replicas.push(await serving(['--key-dir', keyFolders], env));
  replicas.push(...(await Promise.all([1, 2].map(() => serving(['--key-dir', keyFolders], env)))));
});

test(
  'nothing is lost when replicas are killed or stopped, or cut off from Neo4j in a commit',
  async () => {
    const [load, random] = [new Load(await roundRobin(replicas.map(({ port }) => port))), randomFrom(100)];
    await load.begin();
    for (let round = 0; round < 3 * ROUNDS; round++) {
      const replica = replicas[round % 3];
      await sleep(random(300));
      await replica.process.stop('SIGKILL');
      await load.progress();
      await replica.start();
    }
    for (let round = 0; round < 4 * ROUNDS; round++) {
      await bolt.cutInCommit(round);
      await load.progress();
    }
    for (let round = 0; round < ROUNDS; round++) {
      await bolt.awayWhile(() => load.outage(replicas[0].url));
      await load.progress();
      const replica = replicas[random(3)];
      expect((await replica.process.stop('SIGTERM')).code).toBe(0);
      await replica.start();
    }
    await expectNothingLost(load, replicas[0].url, {
      killed: 3 * ROUNDS,
      cut: 4 * ROUNDS,
      away: ROUNDS,
      stopped: ROUNDS,
    });
  },
  400_000 * ROUNDS,
);

test('a write through one is read at once, and heard, through another', async () => {
  const [a, b, c] = replicas.map(({ url }) => apiAt(url, 'shared'));
  const changes = subscribe(
    c.url,
    `subscription { tagChanged(tags: ["pii"], after: "${await c.ask('latestCursor')}") { asset { name } } }`,
  );
  await a.send(a.done('ab', 1, 'a -> b', { cols: 'b.y <- a.x' }));
  await b.tag('a.x', 'pii');
  expect(await c.tags('b.y')).toEqual(['pii']);
  expect((await changes.take(4)).map(({ asset }) => String(asset.name)).sort((p, q) => p.localeCompare(q))).toEqual([
    'a',
    'b',
    'x',
    'y',
  ]);
  await changes.close();
});

test('SIGTERM answers all that it has begun', async () => {
  const [leaving, staying] = replicas;
  const t = apiAt(staying.url, 'drained');
  const events = Array.from({ length: 300 }, (_, index) => t.done(`job${index}`, 1, `a -> b${index}`));
  const answer = post(`${leaving.url}/api/v1/lineage/batch`, events);
  const queued = async () =>
    /^headwater_queued_bytes [1-9]/m.test(await (await fetch(`${leaving.url}/metrics`)).text());
  while (!(await queued()));
  expect((await leaving.process.stop('SIGTERM')).code).toBe(0);
  expect(JSON.parse((await answer).reply).summary).toMatchObject({ successful: 300 });
  expect(await t.ask(`jobs(filter: { namespace: ${t.ns} }) { totalCount }`)).toEqual({ totalCount: 300 });
});
