// A commit is sent while the one before is still being written. Whatever becomes of the two, each event is stored once.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, test } from '@jest/globals';
import { apiAt, eventually } from '../support/api.js';
import { connection, cypher, keyFolders, wipe } from '../support/server.js';

const { pino } = await importBuilt('pino');
const { Database } = await importBuilt('src/store/neo4j/database.js');
const { start } = await importBuilt('src/api/http/start.js');

const EVENTS = 700;

/** Holds back the next commit until the one after it has been sent, and lets `meddle` decide what then happens. */
class MeddlingDatabase extends Database {
  commits = [];
  meddle;

  run(statement, parameters) {
    const send = () => super.run(statement, parameters);
    if (!this.meddle || !statement.name.includes('journal/add')) return send();
    const commit = { position: parameters.facts[0][0], send };
    if (this.commits.push(commit) > 2) return send();
    const answer = new Promise((resolve, reject) => Object.assign(commit, { resolve, reject }));
    if (this.commits.length === 2) void this.meddle(...this.commits);
    return answer;
  }
}

let stop;
afterEach(() => stop());

async function serveOn(database) {
  await wipe();
  const settings = { host: '127.0.0.1', port: 0, keyDir: keyFolders, clockSeconds: 86_400 };
  const server = await start(database, { ...settings, log: pino({ level: 'silent' }) });
  stop = () => server.close().then(() => database.close());
  return apiAt(server.url);
}

/** Sends several groups of one job's runs, so each commit extends logs that the last has written. Gives where each began. */
async function sendWith(meddle) {
  const database = new MeddlingDatabase(connection());
  const t = await serveOn(database);
  const run = (job, minute, from) => t.done(job, minute, `${from} -> ${job}`, { cols: `${job}.x <- ${from}.x` });
  await t.sendBatch([run('b', 0, 'a'), run('c', 0, 'a')]);
  for (let minute = 1; minute < 8; minute++) await t.sendOne(run('b', minute, 'a'));
  database.meddle = meddle;
  await t.sendBatch(Array.from({ length: EVENTS }, (_, i) => run('b', 10 + i, 'a')));
  await t.sendOne(run('b', 900, 'c'));

  expect(await cypher('MATCH (fact:Fact) RETURN count(*) AS count, max(fact.position) AS last')).toEqual([
    { count: EVENTS + 10, last: EVENTS + 10 },
  ]);
  expect((await t.ask('runs { totalCount }')).totalCount).toBe(EVENTS + 10);
  expect([await t.up('b.x', 800), await t.up('b.x')]).toEqual([['a.x'], ['a.x', 'c.x']]);
  return database.commits.map(({ position }) => position);
}

test('one that gets the lock too early is sent again, and nothing is worked out twice', async () => {
  const sent = await sendWith(async (first, second) => {
    second.resolve(await second.send());
    first.resolve(await first.send());
  });
  expect(sent.filter((position, index) => sent.indexOf(position) < index)).toEqual([sent[1]]);
});

test('the events that wait are split, so that the server and Neo4j each have about half', async () => {
  const database = new MeddlingDatabase(connection());
  const t = await serveOn(database);
  const run = (minute) => t.done('load', minute, 'a -> b');
  for (let minute = 1; minute <= 8; minute++) await t.sendOne(run(minute));
  database.meddle = async (...commits) => {
    for (const { send, resolve } of commits) resolve(await send());
  };
  const first = t.sendOne(run(9));
  await eventually(() => database.commits.length === 1);
  await Promise.all([first, t.sendBatch([10, 11, 12, 13, 14, 15, 16].map(run))]);
  expect(database.commits.map(({ position }) => position)).toEqual([9, 10, 14]);
});

test('one that was sent after a commit that failed stores nothing of it', async () => {
  let rows;
  await sendWith(async (first, second) => {
    first.reject(new Error('Lost on the way there.'));
    rows = await second.send();
    second.resolve(rows);
  });
  expect(rows).toEqual([]);
});

test('both hold though the answer to the first is lost', async () => {
  let rows;
  await sendWith(async (first, second) => {
    await first.send();
    rows = await second.send();
    first.reject(new Error('Lost on the way back.'));
    second.resolve(rows);
  });
  expect(rows).toEqual([{ held: true }]);
});

test('the first holds though the second fails before it is answered', async () => {
  const sent = await sendWith(async (first, second) => {
    second.reject(new Error('Lost on the way there.'));
    first.resolve(await first.send());
  });
  expect(sent.filter((position) => position === sent[0])).toHaveLength(1);
});

test('none is sent while the parts of a failed commit are tried again', async () => {
  const sent = [];
  const database = new Database(connection(), ({ name }, parameters) => {
    if (!name.includes('journal/add')) return;
    sent.push(JSON.stringify(parameters.facts));
    if (sent.at(-1).includes('poison')) throw new Error('Poison');
  });
  const t = await serveOn(database);
  const load = (job) => t.done(job, 1, `a -> ${job}`);
  for (let job = 0; job < 8; job++) await t.sendOne(load(`warm${job}`));

  const late = [];
  const run = database.run.bind(database);
  database.run = async (statement, parameters) => {
    if (late.length === 0 && statement.name.includes('journal/add') && !JSON.stringify(parameters).includes('poison')) {
      late.push(t.sendOne(load('late')));
      await sleep(500);
    }
    return run(statement, parameters);
  };
  await t.post('/api/v1/lineage/batch', ['poison', ...Array.from({ length: 63 }, (_, i) => `job${i}`)].map(load));
  await Promise.all(late);
  expect(sent.findIndex((facts) => facts.includes('late'))).toBeGreaterThan(
    sent.findLastIndex((facts) => facts.includes('job62')),
  );
  expect(await cypher('MATCH (fact:Fact) RETURN count(*) AS count')).toEqual([{ count: 8 + 63 + 1 }]);
});
