// Whatever becomes of a commit on its way to Neo4j and back, each event is stored once.
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, jest, test } from '@jest/globals';
import { apiAt } from '../support/api.js';
import { connection, cypher, keyFolders, wipe } from '../support/server.js';

const { pino } = await importBuilt('pino');
const { Database } = await importBuilt('src/store/neo4j/database.js');
const { start } = await importBuilt('src/api/http/start.js');

/** A small group is committed by its one statement, and a large one by the end of its transaction. */
const SIZES = [10, 700];

/** Lets `meddle` decide what becomes of the next commit. */
class MeddlingDatabase extends Database {
  meddle;

  run(statement, parameters) {
    const send = () => super.run(statement, parameters);
    return statement.name.includes('store/journal/add') ? this.commitBy(send) : send();
  }

  begin() {
    const transaction = super.begin();
    return { ...transaction, commit: () => this.commitBy(transaction.commit) };
  }

  commitBy(send) {
    const { meddle } = this;
    this.meddle = undefined;
    return meddle ? meddle(send) : send();
  }
}

let stop;
afterEach(() => stop());

async function serveOn(database) {
  await wipe();
  const settings = { host: '127.0.0.1', port: 0, keyDir: keyFolders, clockSeconds: 86_400, applySeconds: 120 };
  const server = await start(database, { ...settings, log: pino({ level: 'silent' }) });
  stop = () => server.close().then(() => database.close());
  return apiAt(server.url);
}

/** Sends several groups of one job's runs, so each commit extends logs that the last has written. */
async function sendWith(events, meddle) {
  const database = new MeddlingDatabase(connection());
  const t = await serveOn(database);
  const run = (job, minute, from) => t.done(job, minute, `${from} -> ${job}`, { cols: `${job}.x <- ${from}.x` });
  await t.sendBatch([run('b', 0, 'a'), run('c', 0, 'a')]);
  for (let minute = 1; minute < 8; minute++) await t.sendOne(run('b', minute, 'a'));
  database.meddle = meddle;
  await t.sendBatch(Array.from({ length: events }, (_, i) => run('b', 10 + i, 'a')));
  await t.sendOne(run('b', 900, 'c'));

  expect(await cypher('MATCH (fact:Fact) RETURN count(*) AS count, max(fact.position) AS last')).toEqual([
    { count: events + 10, last: events + 10 },
  ]);
  expect((await t.ask('runs { totalCount }')).totalCount).toBe(events + 10);
  expect([await t.up('b.x', 800), await t.up('b.x')]).toEqual([['a.x'], ['a.x', 'c.x']]);
}

test.each(SIZES)('a commit that is lost on the way there is made again: %d events', async (events) => {
  const meddle = jest.fn(() => Promise.reject(new Error('Lost on the way there.')));
  await sendWith(events, meddle);
  expect(meddle).toHaveBeenCalledTimes(1);
});

test.each(SIZES)('a commit holds, and only once, though its answer is lost: %d events', async (events) => {
  const stored = [];
  await sendWith(events, async (send) => {
    await send();
    stored.push(...(await cypher('MATCH (fact:Fact) RETURN count(*) > 9 AS hasGrown')));
    throw new Error('Lost on the way back.');
  });
  expect(stored).toEqual([{ hasGrown: true }]);
});

test('none is sent while the parts of a failed commit are tried again', async () => {
  const sent = [];
  const database = new Database(connection(), ({ name }, parameters) => {
    if (!name.includes('store/journal/add')) return;
    sent.push(JSON.stringify(parameters.facts));
    if (sent.at(-1).includes('poison')) throw new Error('Poison');
  });
  const t = await serveOn(database);
  const load = (job) => t.done(job, 1, `a -> ${job}`);
  for (let job = 0; job < 8; job++) await t.sendOne(load(`warm${job}`));

  const late = [];
  const transaction = database.transaction.bind(database);
  database.transaction = async (...args) => {
    if (late.length === 0) {
      late.push(t.sendOne(load('late')));
      await sleep(500);
    }
    return transaction(...args);
  };
  await t.post('/api/v1/lineage/batch', ['poison', ...Array.from({ length: 63 }, (_, i) => `job${i}`)].map(load));
  await Promise.all(late);
  expect(sent.findIndex((facts) => facts.includes('late'))).toBeGreaterThan(
    sent.findLastIndex((facts) => facts.includes('job62')),
  );
  expect(await cypher('MATCH (fact:Fact) RETURN count(*) AS count')).toEqual([{ count: 8 + 63 + 1 }]);
});
