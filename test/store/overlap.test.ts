// A commit is sent while the one before is still being written. Whatever becomes of the two, each event is stored once.
import { afterEach, expect, test } from '@jest/globals';
import { apiAt } from '../support/api.js';
import { connection, cypher, keyFolders, wipe } from '../support/server.js';

const { pino } = await importBuilt('pino');
const { Database } = await importBuilt('src/neo4j/database.js');
const { start } = await importBuilt('src/server/start.js');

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

/** Sends several groups of one job's runs, so each commit extends logs that the last has written. Gives where each began. */
async function sendWith(meddle) {
  await wipe();
  const database = new MeddlingDatabase(connection());
  const settings = { host: '127.0.0.1', port: 0, keyDir: keyFolders, clockSeconds: 86_400 };
  const server = await start(database, { ...settings, log: pino({ level: 'error' }) });
  stop = () => server.close().then(() => database.close());
  const t = apiAt(server.url);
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
